import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { recordDuplicates } from '../../../core/data/datasets/duplicates.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { samplesOf } from '../../support/datasets.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { blotches, coarseCopy, halfSizeCopy, jpegOf, rectangles } from '../../support/photos.ts';
import { realData } from '../../support/prerequisites.ts';
import { datasetOver, scan, scanFiles, turns } from './scanned.ts';

/** The copies come first, so that order cannot be what picks the original. */
async function expectCopiesFound(originals) {
  const [files, expected] = [{}, {}];
  for (const [name, bytes] of Object.entries(originals)) {
    Object.assign(files, { [`half ${name}`]: await halfSizeCopy(bytes), [`coarse ${name}`]: await coarseCopy(bytes) });
    Object.assign(files, { [`photo ${name}`]: bytes, [`exact ${name}`]: bytes });
    for (const copy of ['half', 'coarse', 'exact']) expected[`${copy} ${name}`] = `photo ${name}`;
  }
  const { field, problems, duplicateGroups } = await scanFiles(files);
  expect(field('duplicate_of')).toEqual(expected);
  expect([problems, duplicateGroups]).toEqual([0, Object.keys(originals).length]);
}

test('among real photos, every copy is found and no two photos are joined', async (context) => {
  const originals = [];
  for (const source of ['coco-val2017-tiny/images', 'rosita-coco8/images', 'webdataset-shards/cc12m']) {
    const out = join(tempFolder(), 'dataset');
    await runOperation('dataset create', { sources: [realData(context, source)], out });
    const reader = await withDataset(out, 'read', (dataset) => dataset.memberReader());
    for (const { photos } of await samplesOf(out)) originals.push(await reader.read(photos[0]));
    reader.close();
  }
  await expectCopiesFound(originals);
}, 120_000);

test('copies of tiny, grey, padded, transparent, plain and large pictures are found', () =>
  Promise.all([
    blotches(1, 32, 32).png().toBuffer(),
    blotches(2).toColourspace('b-w').jpeg({ quality: 90 }).toBuffer(),
    ...[3, 4].map((seed) =>
      blotches(seed, 256, 40).extend({ top: 108, bottom: 108, background: 'white' }).png().toBuffer(),
    ),
    blotches(5).ensureAlpha(0.6).png().toBuffer(),
    rectangles([], { background: [240, 240, 240, 255] })
      .png()
      .toBuffer(),
    rectangles([]).png().toBuffer(),
    blotches(6, 500, 333).resize(2001).jpeg({ quality: 90 }).toBuffer(),
  ]).then(expectCopiesFound));

test('a copy that was halved by dropping pixels is found, whichever it dropped', async () => {
  const { data, info } = await blotches(7, 320, 240).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  // A fine grain, which averaging would smooth away.
  const grainy = data.map((level, at) => level * 0.7 + (Math.imul(Math.floor(at / 3) ** 2, 0x9e3779b1) >>> 26));
  const jpeg = (pixels, width, height) =>
    sharp(pixels, { raw: { width, height, channels: 3 } })
      .jpeg()
      .toBuffer();
  const halved = (phase) =>
    jpeg(
      grainy.filter((_, at) => Math.floor(at / 3) % 2 === phase && Math.floor(at / 3 / info.width) % 2 === phase),
      160,
      120,
    );
  const { field } = await scanFiles({
    'even.jpg': await halved(0),
    'odd.jpg': await halved(1),
    'photo.jpg': await jpeg(grainy, 320, 240),
  });
  expect(field('duplicate_of')).toEqual({ 'even.jpg': 'photo.jpg', 'odd.jpg': 'photo.jpg' });
});

test('pictures that differ in a detail, in colour or only in opacity are not joined', async () => {
  const bars = (height, colour) =>
    [100, height, 180].map((tall, bar) => ({ x: 50 + 100 * bar, y: 350 - tall, width: 60, height: tall, colour }));
  const page = (gap) =>
    Array.from({ length: 600 }, (_, letter) => ({
      x: 20 + 12 * (letter % 30),
      y: 20 + 18 * Math.floor(letter / 30),
      width: letter === gap ? 2 : 6,
      height: 9,
    }));
  const speck = (x) => [{ x, y: 200, width: 9, height: 9, colour: [230, 230, 230, 255] }];
  const white = (x) =>
    rectangles([{ x, y: 90, width: 99, height: 99, colour: [255, 255, 255, 255] }], { background: [0, 0, 0, 0] });
  const pictures = [
    ...[bars(140), bars(142), bars(140, [200, 0, 0, 255]), bars(140, [0, 102, 0, 255])].map((each) => rectangles(each)),
    ...[page(77), page(78), speck(100), speck(300), []].map((each) => rectangles(each)),
    blotches(1),
    blotches(1).greyscale(),
    blotches(1).flop(),
  ];
  for (const format of ['png', 'jpeg']) {
    const all = format === 'png' ? [...pictures, white(10), white(200)] : pictures;
    const files = Object.fromEntries(all.map((picture, id) => [id, picture.clone().toFormat(format).toBuffer()]));
    expect((await scanFiles(files)).field('duplicate_of'), format).toEqual({});
  }
});

test('a chain of small changes does not join its ends', async () => {
  const frame = (step) => blotches(1).linear(1, step).jpeg({ quality: 90 }).toBuffer();
  const { field } = await scanFiles(Object.fromEntries(Array.from({ length: 30 }, (_, step) => [step, frame(step)])));
  const gaps = Object.entries(field('duplicate_of')).map(([copy, kept]) => Math.abs(copy - kept));
  expect(gaps.length).toBeGreaterThan(10);
  expect(Math.max(...gaps)).toBeLessThan(5);
});

test('photos are compared upright, and measured as they are stored', async () => {
  const upright = await jpegOf(1);
  const turned = sharp(upright).rotate(270).withMetadata({ orientation: 6 }).jpeg().toBuffer();
  const { field } = await scanFiles({ turned, upright });
  expect([field('duplicate_of'), field('width')]).toEqual([{ turned: 'upright' }, { turned: 180, upright: 240 }]);
});

test('a CMYK photo and its copies are one group', async () => {
  const cmyk = await blotches(1).toColourspace('cmyk').jpeg({ quality: 95 }).toBuffer();
  const { field, problems } = await scanFiles({ cmyk, half: halfSizeCopy(cmyk), other: jpegOf(2) });
  expect([field('duplicate_of'), problems]).toEqual([{ half: 'cmyk' }, 0]);
});

test('10,000 copies of a placeholder are one group', async () => {
  const placeholder = await jpegOf(1, 40, 30);
  const files = Object.fromEntries(Array.from({ length: 10_000 }, (_, id) => [id, placeholder]));
  const samples = Object.keys(files).map((id) => ({ id, photos: [id], texts: [`caption ${id}`] }));
  const { field, duplicates, duplicateGroups } = await scanFiles(files, samples);
  expect([duplicates, duplicateGroups, new Set(Object.values(field('duplicate_of')))]).toEqual([9999, 1, new Set('0')]);
}, 120_000);

test('a sample without a problem is kept before a larger one, and broken files are no copies', async () => {
  const photo = await jpegOf(1);
  const files = { 'large.png': photo, 'small.jpg': halfSizeCopy(photo), a: '', b: '' };
  expect((await scanFiles(files)).field('duplicate_of')).toEqual({ 'large.png': 'small.jpg' });
});

test("one file's several captions all stay", async () => {
  const photo = await jpegOf(1);
  const pairs = ['copy dog', 'best dog', 'best cat', 'copy cat', 'copy bird', 'best cat'];
  const samples = pairs.map((pair) => pair.split(' ')).map(([name, text]) => ({ photos: [name], texts: [text] }));
  const { field, read } = await scanFiles({ best: photo, copy: coarseCopy(photo) }, samples);
  expect(field('duplicate_of')).toEqual({ 0: '1', 3: '2', 4: '1', 5: '2' });
  expect([Object.values(field('photo_group')), read]).toEqual([Array(6).fill('0'), 2]);
});

test('conversations are copies only if their turns are equal too', async () => {
  const photo = await jpegOf(1);
  const { field } = await scanFiles({ a: photo, copy: coarseCopy(photo), b: jpegOf(2) }, [
    { id: 'first', photos: ['a'], texts: turns('<image> What?', 'A dog.') },
    { id: 'other turns', photos: ['copy'], texts: turns('<image> Where?', 'Here.') },
    { id: 'again', photos: ['copy'], texts: turns('<image> What?', 'A dog.') },
    { id: 'other photo', photos: ['b'], texts: turns('<image> What?', 'A dog.') },
    { id: 'words', texts: turns('Hello', 'Hi') },
    { id: 'words again', texts: turns('Hello', 'Hi') },
    { id: 'other words', texts: turns('Hello', 'Bye') },
  ]);
  expect(field('duplicate_of')).toEqual({ again: 'first', 'words again': 'words' });
  expect(field('photo_group')).toMatchObject({ first: 'first', 'other turns': 'first', again: 'first' });
  expect(field('photo_group')).not.toHaveProperty('other photo');
});

test('a scan keeps the groups that were found by vectors', async () => {
  const { dataset } = await datasetOver({ a: jpegOf(1), b: jpegOf(1), c: jpegOf(2), d: jpegOf(3, 400, 300) });
  await withDataset(dataset, 'write', (open) => recordDuplicates(open, [[2, 3]], () => {}));
  expect((await scan(dataset)).field('duplicate_of')).toEqual({ b: 'a', c: 'd' });
});

test('leaks are found whichever side has the better copy, and the other dataset is left as it is', async () => {
  const [a, b, c] = await Promise.all([1, 2, 3].map((seed) => jpegOf(seed)));
  const samples = (prefix, files) => [
    ...Object.keys(files).map((name) => ({ id: prefix + name, photos: [name], texts: [prefix] })),
    { id: `${prefix}words`, texts: turns('Hello', 'Hi') },
  ];
  const over = async (prefix, files) => (await datasetOver(files, samples(prefix, files))).dataset;
  const against = await over('test ', { a, b: halfSizeCopy(b), c, e: jpegOf(5), empty: '' });
  const dataset = await over('', { a, b, c: coarseCopy(c), d: jpegOf(4), empty: '' });
  const before = snapshot(against);
  const { field, leaks, duplicates, warnings } = await scan(dataset, { against });
  expect(field('leak')).toEqual({ a: 'test a', b: 'test b', c: 'test c', words: 'test words' });
  expect([leaks, duplicates, snapshot(against)]).toEqual([4, 0, before]);
  expect(warnings).toEqual([expect.stringContaining('1 photo missing or broken')]);
  expect(await scan(dataset)).toMatchObject({ leaks: 4, warnings: [] });
  await expect(scan(dataset, { against: dataset })).rejects.toMatchObject({ code: 'usage' });
});
