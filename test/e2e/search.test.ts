import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { closing } from '../../core/base/closing.ts';
import { formatBytes, formatShare } from '../../core/base/wording.ts';
import { StoreWriter } from '../../core/data/vectors/store/write-store.ts';
import { toFloat16 } from '../../core/formats/arrays/array-values.ts';
import { ndarray } from '../../core/formats/arrays/ndarray.ts';
import { encodeNpy } from '../../core/formats/arrays/npy.ts';
import { encodePng } from '../../core/formats/photos/png.ts';
import { runOperation } from '../../core/operations/run.ts';
import { ensureTransformers } from '../../core/setup/transformers.js';
import { needFaiss } from '../support/faiss.ts';
import { tempFolder } from '../support/files.ts';
import { realData } from '../support/prerequisites.ts';
import { writeTinyClip } from '../support/tiny-clip.ts';
import { copiedCommand, expectHits, hitsIn } from './hits.ts';
import { buildSample } from './sample.ts';
import { drop, openWindow } from './window.ts';

const SOON = { timeout: 30_000 };

/** To the nearest 50, since the preview is a JPEG. */
function expectQueryColour(query, colour) {
  const colourOf = (image) => {
    const canvas = new OffscreenCanvas(1, 1).getContext('2d');
    canvas.drawImage(image, 0, 0);
    return Array.from(canvas.getImageData(0, 0, 1, 1).data.slice(0, 3), (value) => Math.round(value / 50) * 50);
  };
  return expect.poll(() => query.getByRole('img').evaluate(colourOf), SOON).toEqual(colour);
}

/** What the command finds, without a query that the index holds. */
async function searched(index, query) {
  const [hits] = (await runOperation('index search', { index, k: 25, ...query })).results;
  return hits
    .map(({ id }) => id)
    .filter((id) => id !== query.id)
    .slice(0, 24);
}

async function embedAndIndex(source, model, out) {
  await runOperation('vectors embed', { source, model, out: `${out}-store` });
  await runOperation('index build', { sources: [`${out}-store`], out, metric: 'cosine' });
  return [out, `${out}-store`];
}

test('a new user reaches the hits of a search on the sample in three clicks', async (context) => {
  const { page, button, field, options, region, review } = await openWindow(context, tempFolder());
  await page.evaluate(() => addEventListener('click', () => (window.clicks = (window.clicks ?? 0) + 1), true));
  await button('Open the sample').click();
  await options('Images').nth(1).click();
  await button('See more').click();
  await hitsIn(region('Hits of index')).nth(3).locator('img').waitFor();
  expect(await field('Id').inputValue()).toBe('shapes_000000000002.npz');
  expect(await page.evaluate('clicks')).toBe(3);
  await page.getByText(/cosine, higher is closer · .* ms on \w+/).waitFor();
  await region('Search by text or photo').getByRole('button', { name: 'Embed texts or photos…' }).waitFor();
  await review('hits');
});

test('S searches from a box and from a selected hit, and without an index leads to the form for one', async (context) => {
  const folder = tempFolder();
  const { images, texts } = await buildSample(folder);
  const { page, field, heading, options, region, submit } = await openWindow(context, folder, [texts, images]);
  const openImages = () => region('Files').getByTitle(images).click();

  await options('Texts').first().click();
  await field('Search the texts').press('s');
  expect(await field('Search the texts').inputValue()).toBe('s');
  await options('Texts').first().click();
  await page.keyboard.press('s');
  expect(await field('Texts or photos').inputValue()).toBe(texts);

  await openImages();
  await options('Images').first().waitFor();
  await page.keyboard.press('s');
  await options('Images').nth(1).click();
  await page.keyboard.press('s');
  await heading('Build index').waitFor();
  const index = join(folder, 'regions');
  await page.getByRole('radio', { name: 'Region', exact: true }).check();
  await field('Output folder').fill(index);
  await submit();
  await heading('regions').waitFor();

  await openImages();
  await options('Boxes').nth(3).click();
  await page.keyboard.press('s');
  const nearest = await searched(index, { id: 'shapes_000000000002.npz#3', skipOwn: true });
  await expectHits(region('Hits of regions'), nearest);
  await hitsIn(page).nth(4).click();
  await page.keyboard.press('s');
  await expectHits(region('Hits of regions'), await searched(index, { id: nearest[4], skipOwn: true }));
});

test('images and regions are searched, compared, tagged and saved', async (context) => {
  needFaiss(context);
  const folder = tempFolder();
  const { images, texts } = await buildSample(folder);
  const means = join(folder, 'means');
  await runOperation('index build', { sources: [images], out: means, metric: 'cosine' });
  const ui = await openWindow(context, folder, [images, texts, means]);
  const { page, button, field, options, region, submit, answerSave, command, review } = ui;
  const [key, found] = ['shapes_000000000003.npz', region('Hits of means')];

  await options('Images').nth(2).click();
  await page.keyboard.press('s');
  const nearest = await searched(means, { id: key });
  await expectHits(found, nearest);
  await hitsIn(found).nth(1).click();
  await button('Find similar').click();
  await expectHits(found, await searched(means, { id: nearest[1] }));
  await page.keyboard.press('ControlOrMeta+[');
  await expectHits(found, nearest);

  await expect.poll(() => copiedCommand(ui), SOON).toBe(`boxwood index search ${means} --id ${key} -k 25`);
  await answerSave(join(folder, 'hits.json'));
  await button('Hits').click();
  await page.getByRole('menuitem', { name: 'Save hits…' }).click();
  await page.getByText('Saved 24 hits').waitFor();
  expect(JSON.parse(readFileSync(join(folder, 'hits.json'), 'utf8')).hits.map(({ id }) => id)).toEqual(nearest);

  await hitsIn(found).first().click();
  await page.keyboard.press('t');
  await page.getByLabel('New tag').fill('alike');
  await page.keyboard.press('Enter');
  await found.getByText('alike').waitFor();
  await region('Selection').getByText('1 image selected').waitFor();
  await review('hit-selected');
  await button('Clear').click();

  // An index of whole images is asked with the region's own vector.
  await button('Regions…').click();
  const { x, y, width, height } = await page.locator('dialog [data-box="0"]').boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await expect.poll(() => field('Id').inputValue(), SOON).toMatch(/3\.npz#\d+$/);
  await options('Boxes').nth(2).click();
  const regions = join(folder, 'regions');
  await runOperation('index build', { sources: [images], out: regions, pool: 'regions' });
  const { record } = await runOperation('inspect', { path: regions, key: `${key}#2` });
  const queries = join(folder, 'region.npy');
  writeFileSync(
    queries,
    encodeNpy(ndarray('float32', [1, record.vector.data.length], Float32Array.from(record.vector.data))),
  );
  await expectHits(found, await searched(means, { queries }));
  await review('hits-region');
  await button('Done').click();

  await field('Id').fill('<b>nobody</b>');
  await button('Search').click();
  expect(await page.getByRole('alert').innerText()).toContain('<b>nobody</b>');

  await command('build index');
  await field('Vectors').fill(images);
  await page.getByRole('radio', { name: 'Region', exact: true }).check();
  await field('Metric').selectOption('cosine');
  await page.getByRole('radio', { name: 'FAISS type' }).check();
  await field('Factory string').fill('IVF16,SQ8');
  await field('Target recall').fill('0.9');
  const tuned = join(folder, 'tuned');
  await field('Output folder').fill(tuned);
  const { bytes } = await runOperation('index estimate', { sources: [images], pool: 'regions', factory: 'IVF16,SQ8' });
  await region('Preview')
    .getByText(`≈ ${formatBytes(bytes)}`, { exact: true })
    .waitFor();
  await region('Preview').getByText('IVF16,SQ8 (approximate)').waitFor();
  await review('index-form');
  await submit();
  const curve = region('Recall and latency');
  await curve.waitFor();
  const { tuning } = await runOperation('inspect', { path: tuned });
  expect(await curve.locator('circle').count()).toBe(tuning.curve.length);
  expect(await curve.getByRole('row', { name: /saved/ }).innerText()).toContain(formatShare(tuning.recall));

  const id = `${key}#2`;
  await field('Id').fill(id);
  await button('Search').click();
  await field('Other photos only').uncheck();
  await curve.getByRole('radio').last().check();
  const { nprobe } = tuning.curve.at(-1).parameters;
  await expect.poll(() => copiedCommand(ui), SOON).toContain(`--nprobe ${nprobe}`);
  const boxes = await searched(tuned, { id, nprobe });
  await expectHits(region('Hits of tuned'), boxes);
  expect(await hitsIn(region('Hits of tuned')).first().locator('[data-crop]').getAttribute('data-crop')).toBe(
    boxes[0].split('#')[1],
  );
  await field('Compare with').selectOption({ label: 'Against means' });
  const wholes = await searched(means, { queries });
  await expectHits(found, wholes);
  const shared = boxes.filter((box) => wholes.includes(box.split('#')[0])).length;
  await page.getByText(`${shared} of 24 in both`).waitFor();
  const inSight = async (place, ids) => ids.slice(0, await hitsIn(place).count());
  const sharedInSight = (await inSight(region('Hits of tuned'), boxes)).filter((box) =>
    wholes.includes(box.split('#')[0]),
  );
  expect(await region('Hits of tuned').getByText('in the other').count()).toBe(sharedInSight.length);
  const inBoth = (await inSight(found, wholes)).filter((whole) => boxes.some((box) => box.startsWith(whole)));
  expect(await found.getByText('in the other').count()).toBe(inBoth.length);
  await review('hits-compared');
});

test('photos are found by a text and by a photo, and plain vectors show their metadata', async (context) => {
  const folder = tempFolder();
  const at = (name) => join(folder, name);
  ensureTransformers();
  mkdirSync(at('photos'));
  const paint = (name, colour) =>
    writeFileSync(at(name), encodePng(4, 4, Uint8Array.from(Array(16).fill(colour).flat())));
  paint('photos/red.png', [250, 40, 9]);
  paint('photos/green.png', [9, 250, 40]);
  paint('photos/blue.png', [40, 9, 250]);
  paint('picked.png', [0, 200, 0]);
  paint('dropped.png', [200, 0, 0]);
  const paths = await embedAndIndex(at('photos'), writeTinyClip(at('model')), at('colours'));
  mkdirSync(at('trees-store'));
  await closing(new StoreWriter(at('trees-store'), 2), (writer) => {
    const vectors = toFloat16(ndarray('float32', [3, 2], Float32Array.of(0, 1, 1, 1, 2, 1)));
    writer.add({ vectors, ids: ['t0', 't1', 't2'], metadata: ['ash', '<i>elm</i>', 'oak'].map((tree) => ({ tree })) });
    return writer.finish([], {}, { signal: new AbortController().signal });
  });
  await runOperation('index build', { sources: [at('trees-store')], out: at('trees'), metric: 'l2' });
  const { app, page, button, field, options, region, review, row } = await openWindow(context, folder, [
    ...paths,
    at('trees'),
  ]);
  const found = region('Hits of colours');

  await row(at('colours-store')).waitFor();
  expect(await region('Names').count()).toBe(0);
  await review('search-empty');
  await field('Text').fill('something blue');
  await button('Search').click();
  await expectHits(found, ['blue.png', 'green.png', 'red.png']);
  await expect.poll(() => found.locator('img').count(), SOON).toBe(3);
  const chooser = page.waitForEvent('filechooser');
  await button('By photo…').click();
  await (await chooser).setFiles(at('picked.png'));
  await expectHits(found, ['green.png', 'red.png', 'blue.png']);
  await drop(page, at('dropped.png'));
  await expectHits(found, ['red.png', 'blue.png', 'green.png']);
  await review('hits-photo');
  await expectQueryColour(region('Query'), [200, 0, 0]);
  await page.keyboard.press('ControlOrMeta+[');
  await expectQueryColour(region('Query'), [0, 200, 0]);
  expect(await page.getByRole('alert').count()).toBe(0);

  await row(at('trees')).click();
  await options('Start from').first().dblclick();
  await expectHits(region('Hits of trees'), ['t1', 't2']);
  expect(await region('Hits of trees').innerText()).toMatch(/tree <i>elm<\/i>/);
  await page.getByText('lower is closer ·').waitFor();
  expect([await button('By photo…').count(), await field('Compare with').count()]).toEqual([0, 0]);
  await review('hits-plain');

  await row(at('colours')).click();
  await found.waitFor();
  await app.close();
  const again = await openWindow(context, folder);
  await expectHits(again.region('Hits of colours'), ['green.png', 'red.png', 'blue.png']);
  await expectQueryColour(again.region('Query'), [0, 200, 0]);
});

test('captions answer a typed query with their photos, through MiniLM', { timeout: 300_000 }, async (context) => {
  // The model is a download, so this runs only where the other tests on real data do.
  realData(context, 'flickr30k-captions/test_ann.jsonl');
  const folder = tempFolder();
  const { images, texts } = await buildSample(folder);
  const [index, store] = await embedAndIndex(texts, 'Xenova/all-MiniLM-L6-v2', join(folder, 'words'));
  const { page, button, field, options, region, review } = await openWindow(context, folder, [
    texts,
    images,
    index,
    store,
  ]);
  const found = region('Hits of words');

  await options('Texts').first().click();
  await page.keyboard.press('s');
  await hitsIn(found).nth(3).waitFor();
  expect(await button('By photo…').count()).toBe(0);
  const text = 'a triangle that is red';
  await field('Text').fill(text);
  await button('Search').click();
  await expectHits(found, await searched(index, { text }));
  expect(await hitsIn(found).first().innerText()).toMatch(/red triangle/);
  await hitsIn(found).first().locator('img').waitFor();
  await review('hits-text');
});
