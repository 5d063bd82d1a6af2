import { copyFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from '../support/files.ts';
import { jpegOf, writeFiles } from '../support/photos.ts';
import { realData } from '../support/prerequisites.ts';
import { numbered } from '../support/records.ts';
import { clusteredMatrix, writeNpy } from '../support/vectors.ts';
import { drop, openWindow } from './window.ts';

test('a drop shows photos with no click, says what was chosen, and can be corrected', async (context) => {
  const folder = tempFolder();
  const set = join(folder, 'pets');
  const rows = ['pic,what_it_says,note', 'a.jpg,A red dog runs,first', 'b.jpg,A cat sleeps in the sun,second'];
  await writeFiles(set, { 'images/a.jpg': jpegOf(1), 'images/b.jpg': jpegOf(2), 'pets.csv': rows.join('\n') });
  await writeFiles(folder, { 'torn/a.jpg': jpegOf(1), 'torn/b.jpg': jpegOf(2), 'torn/b.json': '{"cut' });
  const { page, button, heading, options, region, review, row } = await openWindow(context, folder);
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
  await expect.poll(() => options('Preview').count()).toBe(1);
  await page.getByRole('navigation', { name: 'Catalog' }).getByText('! Unread').waitFor();
  expect(await button('Export dataset').count()).toBe(0);
  await review('drop-failed');
  await button('Read it without the bad items').click();
  await tiles.first().waitFor();
  await region('Reading').getByText('Left out 1 bad item').waitFor();
  await button('Export').click();
  expect(await page.getByRole('radio', { name: 'Conversations' }).isDisabled()).toBe(true);
  expect(await region('Reading').count()).toBe(0);

  const shards = join(folder, 'out/shards');
  await page.evaluate((input) => window.boxwood.call('jobs.submit', { operation: 'dataset export', input }), {
    dataset: join(folder, 'out/datasets/pets'),
    format: 'webdataset',
    out: shards,
  });
  await row(shards).click();
  await options('Preview').getByText('first').waitFor();
  expect(readdirSync(join(folder, 'out/datasets')).sort()).toEqual(['pets', 'torn']);
  await review('drop-exported');
  await button('Open as a dataset').click();
  await tiles.getByText('first').waitFor();

  await drop(page, realData(context, 'coco-val2017-tiny'));
  await heading('coco-val2017-tiny').waitFor();
  await region('Reading').getByText('40 photos').waitFor();
  await tiles.first().waitFor();
  await review('drop-coco');
});

test('vectors and bare indexes are given names, boxes their photos, and a package is unpacked', async (context) => {
  const folder = tempFolder();
  const at = (name) => join(folder, name);
  const names = numbered(30, (row) => `photo_${row}.jpg`);
  const rows = names.map((name, row) => `${name},The blotches of number ${row},${1990 + row}`);
  const boxes = { images: [{ id: 1, file_name: names[1] }], categories: [{ id: 1, name: 'blot' }] };
  await writeFiles(folder, {
    ...Object.fromEntries(names.map((name, row) => [`set/images/${name}`, jpegOf(row, 64, 48)])),
    'set/table.csv': ['file,caption,year', ...rows].join('\n'),
    'short.txt': 'one\ntwo\n',
    'far/off/instances.json': JSON.stringify({
      ...boxes,
      annotations: [{ id: 5, image_id: 1, category_id: 1, bbox: [4, 4, 20, 20] }],
    }),
  });
  const vectors = writeNpy(at('features.npy'), clusteredMatrix(30, 64));
  await runOperation('index build', { sources: [vectors], out: at('ours') });
  copyFileSync(at('ours/index.faiss'), at('bare.index'));
  const { app, page, button, heading, options, region, review, answerDialog } = await openWindow(context, folder, [
    vectors,
  ]);

  await options('Vectors').nth(2).click();
  await region('Inspector').getByText('The first 32 of 64 values').waitFor();
  await review('vectors');
  await answerDialog(at('short.txt'));
  await button('Names from a file…').click();
  await page.getByRole('alert').getByText('2 names for 30 vectors').waitFor();
  await answerDialog(at('set/table.csv'));
  await button('Choose another file…').click();
  const third = options('Vectors').nth(2).getByText('The blotches of number 2');
  await third.click();
  await page.keyboard.press('ControlOrMeta+Z');
  await third.waitFor({ state: 'detached' });
  await page.keyboard.press('ControlOrMeta+Shift+Z');
  await third.waitFor();
  await review('vectors-named');

  await drop(page, at('bare.index'));
  await heading('bare.index').waitFor();
  await button('Show vectors').click();
  await options('Vectors').first().waitFor();
  await review('index-vectors');
  await button('Close').click();
  await button('Names from a dataset').click();
  await page.getByRole('menuitem', { name: 'features, 30 samples' }).click();
  await heading('features').waitFor();

  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setSize(900, 560));
  await drop(page, at('far/off/instances.json'));
  await answerDialog(at('set/images'));
  await button('Open without photos').waitFor();
  await review('boxes-alone');
  await button('Choose photos…').click();
  await options('Samples').locator('img').waitFor();

  await runOperation('export', { paths: [at('out/datasets/instances'), at('ours')], out: at('release.tar') });
  await drop(page, at('release.tar'));
  await page.getByRole('row', { name: /instances Dataset 1 sample/ }).waitFor();
  await review('package-contents');
  await button('Unpack and open').click();
  await options('Samples').locator('img').waitFor();
  expect(readdirSync(at('out/unpacked/release'))).toContain('instances');
  await drop(page, vectors);
  await third.waitFor();
  await review('vectors-small');
});
