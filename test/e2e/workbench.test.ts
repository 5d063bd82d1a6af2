import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../core/base/random.ts';
import { drawScene } from '../../core/tools/sample/draw.ts';
import { composeScene } from '../../core/tools/sample/scene.ts';
import { boxwood } from '../support/cli.ts';
import { makeImageDb } from '../support/features.ts';
import { snapshot, tempFolder } from '../support/files.ts';
import { needWindow, openWindow } from './window.ts';

test('the sample gives neighbours in two clicks, and the catalog is there after a restart', async (context) => {
  const folder = tempFolder();
  const { app, page, button, options, region, review } = await openWindow(context, folder);
  await review('home');
  await button('Open the sample').click();
  await options('Images').nth(1).click();
  const hits = region('Nearest neighbours').getByRole('listitem');
  await hits.nth(5).waitFor();
  await review('sample');
  const neighbour = await hits.first().getByRole('button').getAttribute('title');
  await hits.first().click();
  await region('Inspector').getByText(neighbour).waitFor();

  expect(await options('Images').count()).toBeLessThan(60);
  await page.getByRole('listbox', { name: 'Images' }).press('End');
  await region('Inspector').getByText('shapes_000000000200.npz').waitFor();
  await page.keyboard.press('ControlOrMeta+K');
  await review('palette');
  await page.keyboard.type('go to captions');
  await page.keyboard.press('Enter');
  await options('Texts').first().waitFor();
  const catalog = await page.getByRole('navigation').innerText();
  await app.close();

  const again = await openWindow(context, folder);
  expect(await again.page.getByRole('navigation').innerText()).toBe(catalog);
  await again.region('Sample').getByRole('button', { name: '200 images' }).click();
  await again.options('Images').first().locator('img').waitFor();
});

test('a job can be cancelled, killed or interrupted, and the window goes on', async (context) => {
  const folder = tempFolder();
  const { app, page, button, field, region, submit, command, review } = await openWindow(context, folder);
  await command('write the sample');
  await field('Scenes').fill('200000');
  await button('Jobs').click();
  const startJob = () => submit().then(() => region('Outcome').getByText('Drawing').waitFor());

  await startJob();
  await region('Jobs')
    .getByText(/of 200,000 scenes, [\d,.]+\/s, .+ left/)
    .waitFor();
  await region('Outcome').getByRole('button', { name: 'Cancel' }).click();
  await region('Outcome').getByText('Cancelled').waitFor();

  await startJob();
  process.kill(Number(await page.locator('[data-engine-pid]').getAttribute('data-engine-pid')), 'SIGKILL');
  await page.getByRole('alert').getByText('The engine stopped with SIGKILL').waitFor();

  await button('Details').first().click();
  expect(await region('Log').innerText()).toMatch(/Started[^]*Drawing[^]*Failed after .* SIGKILL/);
  await review('job-failed');
  await page.getByRole('main').getByRole('button', { name: 'Retry' }).click();
  await region('Outcome').getByText('Drawing').waitFor();
  await app.close();
  const again = await openWindow(context, folder);
  const rows = await again.region('Jobs').getByRole('listitem').allInnerTexts();
  expect(rows.map((row) => /\w+/.exec(row)[0])).toEqual(['Interrupted', 'Failed', 'Cancelled']);
  expect(rows.map((row) => row.includes('Retry'))).toEqual([true, false, true]);
  expect(existsSync(join(folder, 'out/sample'))).toBe(false);
});

test('an output is replaced only after asking, and a deleted one says so', async (context) => {
  const folder = tempFolder();
  const { path, root } = await makeImageDb(folder);
  const before = snapshot(root);
  const { page, button, field, options, submit, review } = await openWindow(context, folder, [join(folder, 'npz')]);
  await button('Options…').click();
  await field('Output folder').fill(root);
  await submit();
  expect(await page.getByRole('dialog').innerText()).toContain(root);
  await review('replace');
  await button('Keep it').click();
  expect(snapshot(root)).toEqual(before);
  await submit();
  await button('Replace').click();
  await options('Images').nth(4).waitFor();

  rmSync(root, { recursive: true });
  await page.getByRole('navigation').getByTitle(path, { exact: true }).click();
  await page.getByRole('alert').getByText('no such file or folder').waitFor();
  await button('Remove from catalog').click();
  await page.getByRole('navigation').getByTitle(path, { exact: true }).waitFor({ state: 'detached' });
});

test('the page shows names as text, and sees photos only once their folder is attached', async (context) => {
  const folder = tempFolder();
  const { path, keys } = await makeImageDb(folder, { prefix: '<b>"x"&$(y)' });
  const photo = join(folder, 'photos', keys[0].replace('npz', 'png'));
  mkdirSync(join(folder, 'photos'));
  writeFileSync(photo, drawScene(composeScene(new Random(1))));
  const { page, button, options, answerDialog } = await openWindow(context, folder, [path]);
  expect(await options('Images').first().textContent()).toContain(keys[0]);

  const loads = () =>
    page.evaluate(
      async (path) => 'value' in (await window.boxwood.call('photo.file', { ticket: '', path, size: 0 })),
      photo,
    );
  expect(await loads()).toBe(false);
  await answerDialog(join(folder, 'photos'));
  await button('Attach photos…').click();
  await options('Images').first().locator('img').waitFor();
  expect(await loads()).toBe(true);

  expect(await page.evaluate('typeof require + typeof process')).toBe('undefinedundefined');
  expect(await page.evaluate(`boxwood.call('catalog.remove', { paths: 3 })`)).toMatchObject({
    error: { code: 'usage' },
  });
});

test('open --screenshot saves the view, and replaces a file only with --force', async (context) => {
  needWindow(context);
  const folder = tempFolder();
  const { root } = await makeImageDb(folder);
  const args = ['open', root, '--screenshot', join(folder, 'view.png')];
  expect(boxwood(args).status).toBe(0);
  expect(readFileSync(join(folder, 'view.png')).toString('latin1', 1, 4)).toBe('PNG');
  expect(boxwood(args)).toMatchObject({ status: 1, stderr: expect.stringContaining('--force') });
});

test.runIf(process.platform === 'linux')('with no display, boxwood says so and runs the sample', () => {
  const env = { DISPLAY: '', WAYLAND_DISPLAY: '', BOXWOOD_DATA: tempFolder() };
  const { status, stdout, stderr } = boxwood([], { env });
  expect(status).toBe(0);
  expect(stderr).toContain('There is no display');
  expect(stdout).toMatch(/verify +done/);
});

test('a list of numbers can be typed into one field', async (context) => {
  const { page, field, command } = await openWindow(context, tempFolder());
  await command('Split into parts');
  await field('Fractions').fill(' 0.8, 0.1  0.1');
  await page.getByText('Command', { exact: true }).click();
  await page.getByText('--fractions 0.8 0.1 0.1').waitFor();
});
