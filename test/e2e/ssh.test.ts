// The ways into a window over SSH. main-job.test.ts works in one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launcher } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { jpegOf, writeFiles } from '../support/photos.ts';
import { startSshd } from '../support/sshd.ts';
import { drivePage } from './page.ts';
import { openWindow } from './window.ts';

test('the dialog and "boxwood open HOST:PATH" lead to one window on the host, through a jump host', async (context) => {
  const [home, laptop] = [tempFolder(), tempFolder()];
  const odd = `it's $(x) "two"`;
  await writeFiles(home, { 'one/a.jpg': jpegOf(1), [`${odd}/b.jpg`]: jpegOf(2), [`${odd}/c.jpg`]: jpegOf(3) });
  const sshd = await startSshd(context, home, { jumps: true });
  const local = await openWindow(context, laptop, [], sshd.env);
  const dialog = local.page.getByRole('dialog');
  await local.command('Connect over SSH');
  await dialog.getByLabel('Host').fill('-oProxyCommand=x');
  await local.page.keyboard.press('Enter');
  await dialog.getByText('is no host name').waitFor();
  await local.review('connect');
  await dialog.getByLabel('Host').fill('lab');
  await dialog.getByLabel(/^Path/).fill('one');
  const [page] = await Promise.all([local.app.waitForEvent('window'), local.page.keyboard.press('Enter')]);
  const { options, review } = drivePage(page, () => {});
  await expect.poll(() => options('Samples').locator('img').count()).toBe(1);
  expect([await page.title(), await local.page.title(), sshd.logins()]).toEqual(['one – Boxwood on lab', 'Boxwood', 2]);
  await review('over-ssh');

  const env = { ...process.env, ...(await local.app.evaluate(() => ({ DISPLAY: process.env.DISPLAY }))) };
  const second = spawn(process.execPath, [launcher, 'open', `lab:~/${odd}`], {
    env: { ...env, BOXWOOD_DATA: join(laptop, 'data') },
  });
  expect(await once(second, 'close')).toEqual([0, null]);
  await expect.poll(() => options('Samples').locator('img').count()).toBe(2);
  expect([await page.title(), local.app.windows().length]).toEqual([`${odd} – Boxwood on lab`, 2]);
});
