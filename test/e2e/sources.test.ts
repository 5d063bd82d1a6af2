import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatBytes } from '../../core/base/wording.ts';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from '../support/files.ts';
import { writeVocabulary } from '../support/texts.ts';
import { openWindow } from './window.ts';

test('sliders move the boxes and the estimate, two settings are compared, and one click builds', async (context) => {
  const folder = tempFolder();
  const [source, photos] = ['features', 'photos'].map((name) => join(folder, 'sample', name));
  await runOperation('sample', { out: join(folder, 'sample'), count: 24, threads: 1 });
  const { path, root } = await runOperation('images build', {
    sources: [source],
    photos,
    out: join(folder, 'shapes'),
    threads: 1,
  });
  const { page, button, field, region, options, review } = await openWindow(context, folder, [path]);
  const estimate = () => page.getByLabel('Estimate').locator('dd').allInnerTexts();
  const kept = () => page.locator('[data-kept]').evaluateAll((all) => all.map(({ dataset }) => Number(dataset.kept)));
  const firstTile = page.getByRole('list', { name: 'Previews' }).getByRole('listitem').first();
  await page.getByRole('radio', { name: 'Thresholds' }).check();
  await page.getByText('From all 24 images.').waitFor();
  const before = await kept();
  await button('Pin').click();

  const { x, y, width, height } = await field('Confidence').boundingBox();
  await page.mouse.move(x + width * 0.22, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.9, y + height / 2);
  expect(await kept()).toEqual([10, 10, 10, 10, 10, 10]);
  await page.mouse.up();
  await field('Confidence, typed').fill('0.1');
  await field('Maximum, typed').fill('27');
  await page.keyboard.press('Enter');
  const flags = { confTh: 0.1, minBb: 10, maxBb: 27 };
  const expected = await runOperation('images thresholds', { source, ...flags, threads: 1 });
  const [mean, , atMaximum, , plain] = await estimate();
  expect([mean, atMaximum, plain]).toEqual([
    expected.meanBoxes.toFixed(1),
    `${(expected.shareAtMax * 100).toFixed(1)}%`,
    `≈ ${formatBytes(expected.plainBytes)}`,
  ]);
  const after = await kept();
  expect(after[0]).toBeGreaterThan(before[0]);
  expect(await firstTile.locator('[data-box]').count()).toBe(after[0]);
  expect(await firstTile.locator('[data-dropped]').getAttribute('data-dropped')).toBe(String(36 - after[0]));

  await button('Pin').click();
  const confidences = page.getByRole('row', { name: 'Confidence ≠' }).getByRole('cell');
  expect(await confidences.allInnerTexts()).toEqual(['0.2', '0.1']);
  await button('Measure on a sample').click();
  await page.getByText(/Compressed takes \d+\.\d% of the space.*From 24 images/s).waitFor();
  await button('Build this variant').click();
  await button('Open it').waitFor();
  await review('thresholds');
  await page.getByRole('radio', { name: 'Images' }).check();
  await page.keyboard.press('ControlOrMeta+[');
  await page.getByText(/Compressed takes/).waitFor();
  await firstTile.getByRole('button', { name: /^Enlarge/ }).click();
  await expect.poll(kept).toEqual([after[0]]);
  await page.keyboard.press('Escape');
  await button('Options…').click();
  await page.getByText('confidence above 0.1, 10 to 27 boxes each').waitFor();
  await page.keyboard.press('ControlOrMeta+[');
  await button('Use A').click();
  expect(await kept()).toEqual(before);
  await button('Open it').click();
  await options('Images').first().waitFor();
  const built = await runOperation('inspect', { path: join(root, 'feat_th0.1_max27_min10') });
  expect(built.boxes).toEqual(expected.histogram);

  await page.getByText('Files and history').click();
  await region('Made from').getByRole('button').click();
  await page.getByRole('radio', { name: 'Fixed count' }).check();
  await field('Boxes').press('Shift+ArrowLeft');
  expect(await kept()).toEqual([26, 26, 26, 26, 26, 26]);
  await review('features');
  await page.keyboard.press('ControlOrMeta+Z');
  await expect.poll(kept).not.toEqual([26, 26, 26, 26, 26, 26]);
});

test('a table is previewed, and the chosen columns are the ones that are built', async (context) => {
  const folder = tempFolder();
  const file = join(folder, `it's <b>"mine" $(x).csv`);
  writeFileSync(file, 'file,caption,<i>note</i>\na.jpg,A red dog,"<img src=x>, a ""cat"""\nb.jpg,A tree,A bird\n');
  const { page, button, field, heading, options, region, submit, review } = await openWindow(context, folder, [file]);
  const headers = () => region('First rows').getByRole('columnheader').allInnerTexts();
  await heading(`it's <b>"mine" $(x).csv`).waitFor();
  await expect.poll(headers).toEqual(['file Image', 'caption Text', '<i>note</i>']);
  await field('Text column').selectOption('<i>note</i>');
  await expect.poll(headers).toEqual(['file Image', 'caption', '<i>note</i> Text']);
  await review('annotations');

  await button('Build text DB').click();
  await field('Id column').selectOption('file');
  await expect.poll(headers).toEqual(['file ImageId', 'caption', '<i>note</i> Text']);
  await field('Tokenizer').fill(writeVocabulary(join(folder, 'vocab.txt')));
  await review('import');
  await submit();
  await expect.poll(() => page.locator('[data-text]').allInnerTexts()).toEqual(['<img src=x>, a "cat"', 'A bird']);
  expect(await options('Texts').last().textContent()).toContain('b.jpg');
});
