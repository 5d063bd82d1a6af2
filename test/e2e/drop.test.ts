import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/files.ts';
import { jpegOf, writeFiles } from '../support/photos.ts';
import { realData } from '../support/prerequisites.ts';
import { drop, openWindow } from './window.ts';

test('a drop shows photos with no click, says what was chosen, and can be corrected', async (context) => {
  const folder = tempFolder();
  const set = join(folder, 'pets');
  const rows = ['pic,what_it_says,note', 'a.jpg,A red dog runs,first', 'b.jpg,A cat sleeps in the sun,second'];
  await writeFiles(set, { 'images/a.jpg': jpegOf(1), 'images/b.jpg': jpegOf(2), 'pets.csv': rows.join('\n') });
  await writeFiles(folder, { 'torn/a.jpg': jpegOf(1), 'torn/b.jpg': jpegOf(2), 'torn/b.json': '{"cut' });
  const { page, button, heading, options, region, review } = await openWindow(context, folder);
  const tiles = options('Samples');

  await drop(page, set);
  await tiles.getByText('A red dog runs').waitFor();
  await region('Reading').getByText('Texts from “what_it_says”').waitFor();
  await button('Change…').click();
  await page.getByLabel('Texts from').selectOption('note');
  await review('drop-choices');
  await button('Read again').click();
  await tiles.getByText('second').waitFor();

  writeFileSync(join(set, 'pets.csv'), rows.slice(0, 2).join('\n'));
  await drop(page, set);
  await button('Read it again').click();
  await expect.poll(() => tiles.allInnerTexts(), { timeout: 30_000 }).toEqual([expect.stringContaining('first')]);
  await heading('pets').waitFor();

  await drop(page, join(folder, 'torn'));
  await page.getByRole('alert').getByText('b.json').waitFor();
  expect(await options('Preview').count()).toBe(1);
  await review('drop-failed');
  await button('Read it without the bad items').click();
  await tiles.first().waitFor();

  await drop(page, realData(context, 'coco-val2017-tiny'));
  await heading('coco-val2017-tiny').waitFor();
  if (process.env.BOXWOOD_SCREENSHOTS) await page.screenshot({ path: '/tmp/shots-drop/early.png' });
  await region('Reading').getByText('40 photos').waitFor();
  await tiles.first().waitFor();
  await review('drop-coco');
});
