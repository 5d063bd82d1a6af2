import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../core/base/random.ts';
import { ImageDb } from '../../core/data/images/image-db.ts';
import { toNumbers } from '../../core/formats/arrays/array-values.ts';
import { ndarray } from '../../core/formats/arrays/ndarray.ts';
import { decodeNpy } from '../../core/formats/arrays/npy.ts';
import { encodePng } from '../../core/formats/photos/png.ts';
import { runOperation } from '../../core/operations/run.ts';
import { CLASS_NAMES } from '../../core/tools/sample/detect.ts';
import { featureArrays, writeNpz } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { buildSample } from './sample.ts';
import { openWindow } from './window.ts';

test('images are filtered, cut into regions, inspected and compared', async (context) => {
  const folder = tempFolder();
  const { images, texts } = await buildSample(folder);
  using db = new ImageDb(images);
  const classesOf = (key) => toNumbers(db.read(key).get('objects_id')).map((id) => CLASS_NAMES[id]);
  const { app, page, button, field, options, region, review } = await openWindow(context, folder, [images, texts]);
  const count = () => page.locator('[data-count]').innerText();
  await options('Images').nth(5).locator('img').waitFor();
  await review('images-grid');

  await field('Label').selectOption('ring');
  const withRings = db.keys().filter((key) => classesOf(key).includes('ring'));
  await expect.poll(count).toBe(`${withRings.length} of 60 images`);
  await button('Display').click();
  await field('Chart of boxes per image').check();
  await page.keyboard.press('Escape');
  await page.locator('[data-from="14"]').hover();
  await page.mouse.down();
  await page.locator('[data-from="18"]').hover();
  await page.mouse.up();
  const brushed = withRings.filter((key) => db.nbb(key) >= 14 && db.nbb(key) <= 18);
  await expect.poll(count).toBe(`${brushed.length} of 60 images`);
  await options('Images').first().locator(`[data-key="${brushed[0]}"]`).waitFor();
  await review('images-filtered');

  await page.getByRole('radio', { name: 'Regions' }).check();
  const rings = brushed.flatMap(classesOf).filter((name) => name === 'ring');
  await expect.poll(count).toBe(`${rings.length} regions in ${brushed.length} of 60 images`);
  await options('Regions').first().click();
  const firstRing = classesOf(brushed[0]).indexOf('ring');
  await region('Inspector').locator(`[data-lit="${firstRing}"]`).waitFor({ state: 'attached' });
  await review('regions');
  await page.keyboard.press('ControlOrMeta+[');

  await field('Find a key').fill('no such key');
  await page.getByText('Nothing matches: key has “no such key”, ring, 14 to 18 boxes.').waitFor();
  await review('images-none');
  await button('Clear filters').click();
  await expect.poll(count).toBe('60 images');

  const [key] = db.keys();
  await options('Images').first().click();
  await region('Inspector').getByText(key).waitFor();
  const record = db.read(key);
  await options('Boxes').nth(1).hover();
  expect(await options('Boxes').nth(1).innerText()).toContain(toNumbers(record.get('conf'))[1].toFixed(3));
  await region('Inspector').locator('[data-lit="1"]').waitFor({ state: 'attached' });
  expect(await page.locator('[data-bin].lit').count()).toBe(1);
  expect(await region('Captions').locator('p').count()).toBe(5);
  await review('image-detail');

  await page.getByRole('listbox', { name: 'Images' }).press('Enter');
  const firstBox = region('Large image').locator('[data-box="0"]');
  const { x, y, width, height } = await firstBox.boundingBox();
  await review('image-large');
  expect((await page.getByRole('listbox', { name: 'Boxes' }).boundingBox()).height).toBeGreaterThan(10 * 24);
  await page.mouse.move(x + width / 2, y + height / 2);
  const lit = Number(await region('Large image').locator('[data-lit]').getAttribute('data-lit'));
  expect(classesOf(key)[lit]).toBe(classesOf(key)[0]);
  expect(await options('Boxes').nth(lit).getAttribute('class')).toContain('lit');
  await page.keyboard.down('h');
  await firstBox.waitFor({ state: 'detached' });
  await page.keyboard.up('h');
  await firstBox.waitFor({ state: 'attached' });

  const saved = join(folder, 'boxes.npy');
  await app.evaluate(({ dialog }, filePath) => void (dialog.showSaveDialog = async () => ({ filePath })), saved);
  const array = page.getByRole('group', { name: 'norm_bb' });
  await array.getByRole('button', { name: 'Save as .npy…' }).click();
  await page.getByText(`Saved norm_bb to ${saved}`).waitFor();
  expect(toNumbers(decodeNpy(readFileSync(saved)))).toEqual(toNumbers(record.get('norm_bb')));
  await array.getByRole('button', { name: 'Copy' }).click();
  await page.getByText('Copied norm_bb').waitFor();
  const copied = await app.evaluate(({ clipboard }) => clipboard.readText());
  expect(JSON.parse(copied).flat()).toEqual(toNumbers(record.get('norm_bb')));

  await button('Next').click();
  await region('Inspector').getByText(db.keys()[1]).waitFor();
  await page.keyboard.press('Escape');
  await options('Images')
    .nth(3)
    .click({ modifiers: ['Shift'] });
  const keyRow = page.getByRole('table', { name: 'Marked images' }).getByRole('row', { name: 'Key ≠' });
  await keyRow.waitFor();
  expect(await keyRow.getByRole('cell').allInnerTexts()).toEqual(db.keys().slice(1, 4));
  await region('Selection').getByText('3 images selected').waitFor();
  await review('images-compared');
});

test('class names are attached and remembered, odd names stay text, and a large photo is shrunk', async (context) => {
  const folder = tempFolder();
  const [features, photos] = ['npz', 'photos'].map((name) => join(folder, name));
  for (const each of [features, photos]) mkdirSync(each);
  const stem = `<img src=x> "a" 'b' $(c) & #1%`;
  const classes = ndarray('int32', [20], new Int32Array(20).fill(1));
  writeNpz(join(features, `${stem}.npz`), { ...featureArrays(), objects_id: classes });
  const random = new Random(1);
  const noise = Buffer.from(Uint8Array.from({ length: 800 * 400 * 3 }, () => random.below(256)));
  writeFileSync(join(photos, `${stem}.png`), encodePng(800, 400, noise));
  const vocabulary = join(folder, 'names.txt');
  writeFileSync(vocabulary, 'yolk\r\n<b>tv</b>,television\r\n');
  const { path } = await runOperation('images build', { sources: [features], photos, out: join(folder, 'db') });

  const { app, page, button, options, answerDialog, review } = await openWindow(context, folder, [path]);
  const thumbnail = options('Images').locator('img');
  await expect.poll(() => thumbnail.evaluate(({ naturalWidth }) => naturalWidth)).toBe(512);
  expect(await options('Images').textContent()).toContain(`${stem}.npz`);
  await answerDialog(join(photos, `${stem}.png`));
  await button('Attach class names…').click();
  await page.getByRole('alert').getByText(`${stem}.png`).waitFor();
  await review('class-names-error');
  await button('Dismiss').click();
  await answerDialog(vocabulary);
  await button('Attach class names…').click();
  await page.getByText('2 names from').waitFor();
  await options('Images').click();
  await options('Boxes').first().getByText('<b>tv</b>', { exact: true }).waitFor();
  await app.close();

  const again = await openWindow(context, folder, [path]);
  await again.options('Boxes').first().getByText('<b>tv</b>', { exact: true }).waitFor();
});
