import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { readDetector } from '../../../core/data/images/detector-file.ts';
import { encodeZip } from '../../../core/formats/archives/zip.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { shareOut } from '../../../core/tools/extraction/extract-blocks.ts';
import { findPhoto } from '../../../core/workbench/photo-access.ts';
import { samplesOf } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { extractionWorkspace, levelsIn, redPng } from '../../support/extraction.ts';
import { jpegOf, rectangles, writeFiles } from '../../support/photos.ts';
import { writeVocabulary } from '../../support/texts.ts';
import { TINY_CLASSES, writeTinyDetr, writeTinyFasterRcnn } from '../../support/tiny-detectors.ts';

const UNTIDY = {
  'a.jpg': 10,
  'a.png': 20,
  'x/1.jpg': 30,
  'y/1.jpg': 40,
  '1.jpg': 50,
  'deep/er/Été 2.JPG': 60,
  'COCO_val2014_000000000042.jpg': 70,
  'no extension': 80,
};
const SIX = Object.fromEntries([1, 2, 3, 4, 5, 6].map((number) => [`p${number}.png`, 10 * number]));
const SIX_KEYS = Object.fromEntries(Object.entries(SIX).map(([name, level]) => [name.replace('png', 'npz'), level]));

/** How red the image of each text is, by the text's id. */
async function levelsOfTexts({ at, run }, input, ids) {
  const tokenizer = writeVocabulary(at('vocab.txt'));
  const { path, images } = await run('text build', { tokenizer, out: at('texts'), force: true, ...input });
  const levels = levelsIn(images);
  const entries = ids.map(async (key) => [key, levels[(await run('inspect', { path, key })).record.img_fname]]);
  return Object.fromEntries(await Promise.all(entries));
}

function writeCaptions(path, names) {
  writeFileSync(path, JSON.stringify(names.map((name) => ({ id: name, image: name, caption: 'a dog' }))));
  return path;
}

test.for([undefined, 'mine'])(
  'each text finds its own photo among untidy names, with the prefix %s',
  async (prefix) => {
    const space = await extractionWorkspace(UNTIDY);
    const { at, run, extract, photos } = space;
    const names = Object.keys(UNTIDY);
    const extracted = await extract({ prefix });
    expect(extracted).toMatchObject({ path: at('db/all'), count: 8, dim: 3, device: 'cpu', renamed: 5, skipped: [] });
    const files = [writeCaptions(at('captions.json'), names)];
    expect(await levelsOfTexts(space, { files, images: at('db') }, names)).toEqual(UNTIDY);
    const cut = await run('images build', { sources: [at('db')], out: at('db'), minBb: 2 });
    expect(await levelsOfTexts(space, { files, images: cut.path }, names)).toEqual(UNTIDY);

    await run('dataset create', { sources: files, photos, out: at('set') });
    const { path } = await extract({ source: at('set'), out: at('of set'), prefix });
    expect(levelsIn(path)).toEqual(levelsIn(extracted.path));
    expect(await levelsOfTexts(space, { files: [at('set')], images: path }, names)).toEqual(UNTIDY);

    // The window finds each photo again, in the dataset and in the threshold explorer.
    const { origin, previews } = await run('lookup threshold sample', { path, photos: at('set') });
    expect([origin.source, previews.length]).toEqual([at('of set'), 8]);
    for (const [key, level] of Object.entries(levelsIn(path))) {
      const { photo } = await run('lookup image', { source: { path, photos: at('set'), texts: [] }, key });
      expect(UNTIDY[photo?.split('#')[1]], key).toBe(level);
      expect(previews.find((one) => one.key === key).photo, key).toBe(photo);
    }
    await run('dataset create', { sources: [path], out: at('again') });
    const found = (await samplesOf(at('again'))).flatMap((sample) => sample.photos).filter(({ size }) => size > 0);
    expect(found.map(({ name }) => name).sort()).toEqual(names.sort());
  },
);

test("a text whose photo was left out does not get its namesake's features", async () => {
  const { at, run, extract, photos } = await extractionWorkspace({
    'a.png': 1,
    'x/1.png': 2,
    'dog.png': 3,
    'Dog.png': 4,
  });
  await writeFiles(photos, { 'a.jpg': 'broken', 'y/1.png': 'broken' });
  const build = (input) =>
    run('text build', { tokenizer: writeVocabulary(at('vocab.txt')), out: at('texts'), ...input });
  const { path } = await extract({ skipBad: true });
  for (const name of ['a.jpg', 'y/1.png']) {
    const files = [writeCaptions(at('captions.json'), [name])];
    expect((await failureOf(build({ files, images: path }))).code, name).toBe('missing-image');
  }
  const sources = [writeCaptions(at('captions.json'), ['dog.png', 'Dog.png'])];
  await run('dataset create', { sources, photos, out: at('set') });
  const half = await extract({ source: at('set'), where: "id = 'dog.png'", out: at('half') });
  const other = build({ files: [at('set')], where: "id = 'Dog.png'", images: half.path });
  expect((await failureOf(other)).code).toBe('missing-image');
});

test('names that cannot be told apart are refused, and so are flags that do not apply', async () => {
  const twins = { 'x/COCO_val2014_000000000001.jpg': 1, 'y/COCO_val2014_000000000001.jpg': 2, 'b.png': 3 };
  const { at, extract } = await extractionWorkspace(twins);
  expect((await failureOf(extract())).code).toBe('duplicate-key');
  for (const flags of [{ where: 'width > 1' }, { rule: 'lxmert' }, { inputSize: '600' }, { inputSize: '64,64' }]) {
    expect((await failureOf(extract({ skipBad: true, ...flags }))).code, JSON.stringify(flags)).toBe('usage');
  }
  expect((await failureOf(extract({ source: writeCaptions(at('c.json'), ['b.png']) }))).hint).toMatch(/dataset create/);
  const { path, skipped } = await extract({ skipBad: true });
  expect([levelsIn(path), skipped.length]).toEqual([{ 'b.npz': 3 }, 2]);
});

test('a zip and a lone photo give the records that a folder gives', async () => {
  const { at, run, extract } = await extractionWorkspace(SIX);
  const members = Object.entries(SIX).map(([name, level]) => [`photos/${name}`, redPng(level)]);
  writeFileSync(at('photos.zip'), encodeZip([...members, ['__MACOSX/photos/._p1.png', Buffer.from('x')]], true));
  expect(levelsIn((await extract({ source: at('photos.zip'), compress: true })).path)).toEqual(SIX_KEYS);
  const { photo } = await run('lookup image', {
    source: { path: at('db/all_compressed'), photos: at('photos.zip'), texts: [] },
    key: 'p2.npz',
  });
  expect(photo).toBe(at('photos.zip#photos/p2.png'));
  await run('images build', { sources: [at('db')], photos: at('photos.zip'), out: at('db') });
  expect(levelsIn((await extract({ source: at('photos/p2.png'), out: at('one') })).path)).toEqual({ 'p2.npz': 20 });
});

test('grey, CMYK, alpha and rotated photos work, and boxes are those of the upright photo', async () => {
  const { run, extract, photos } = await extractionWorkspace();
  const corner = () =>
    rectangles([{ x: 0, y: 0, width: 32, height: 32, colour: [255, 255, 255, 255] }], {
      side: 64,
      background: [0, 0, 0, 255],
    });
  await writeFiles(photos, {
    'alpha.png': corner().png().toBuffer(),
    'grey.jpg': corner().toColourspace('b-w').jpeg().toBuffer(),
    'cmyk.jpg': corner().removeAlpha().toColourspace('cmyk').jpeg().toBuffer(),
    'turned.jpg': corner().withMetadata({ orientation: 6 }).jpeg().toBuffer(),
  });
  const { path } = await extract();
  const bestBox = async (key) => (await run('inspect', { path, key })).record.norm_bb.data.slice(0, 4);
  for (const key of ['alpha.npz', 'grey.npz', 'cmyk.npz']) expect(await bestBox(key), key).toEqual([0, 0, 0.5, 0.5]);
  expect(await bestBox('turned.npz')).toEqual([0.5, 0, 1, 0.5]);
});

test('a plainly bad photo is named before any is extracted, and --skip-bad lists each', async () => {
  const { at, extract, photos } = await extractionWorkspace(SIX);
  const huge = await sharp(redPng(1)).png().toBuffer();
  for (const offset of [16, 20]) huge.writeUInt32BE(60_000, offset);
  const cut = (await jpegOf(1)).subarray(0, 3000);
  await writeFiles(photos, {
    'z-cut.jpg': cut,
    'z-empty.jpg': '',
    'z-huge.png': huge,
    'z-page.jpg': '<html>404</html>',
  });
  symlinkSync('nowhere', join(photos, 'z-gone.jpg'));
  const error = await failureOf(extract({ blockSize: 1 }));
  expect(error).toMatchObject({ code: 'truncated', place: { path: photos, key: 'z-cut.jpg' } });
  expect(existsSync(at('db'))).toBe(false);
  const { path, skipped } = await extract({ skipBad: true });
  expect(skipped.map(({ item, code }) => `${item} ${code}`)).toEqual([
    'z-cut.jpg truncated',
    'z-empty.jpg empty-input',
    'z-gone.jpg missing-image',
    'z-huge.png limit-exceeded',
    'z-page.jpg unknown-format',
  ]);
  expect(levelsIn(path)).toEqual(SIX_KEYS);
});

test('blocks outlast a photo that only the decoder refuses, and none with a gap is joined without --skip-bad', async () => {
  const { at, extract, photos } = await extractionWorkspace(SIX);
  const damaged = redPng(1);
  damaged.fill(7, 41, 50);
  writeFileSync(join(photos, 'p5.png'), damaged);
  expect(await failureOf(extract({ blockSize: 2 }))).toMatchObject({ code: 'corrupt', place: { key: 'p5.png' } });
  const skipping = await extract({ blockSize: 2, skipBad: true, blocksOnly: true });
  expect(skipping.blocks).toEqual({ total: 3, extracted: 1, missing: 0 });
  for (const rank of [{}, { rank: 1, world: 2 }])
    expect((await failureOf(extract({ blockSize: 2, ...rank }))).message).toContain('p5.png');
  writeFileSync(join(photos, 'p5.png'), redPng(50));
  expect((await extract({ blockSize: 2 })).blocks.extracted).toBe(1);
  expect([levelsIn(at('db')), readdirSync(at('db'))]).toEqual([SIX_KEYS, ['all']]);
});

test('ranks and workers give the DB that one run gives, and damaged blocks are redone', async () => {
  const { at, run, extract } = await extractionWorkspace(SIX);
  const input = { model: writeTinyDetr(at('detr')), blockSize: 2 };
  const whole = await extract({ ...input, out: at('whole'), threads: 16 });
  const rank = (number) => extract({ ...input, rank: number, world: 2 });
  const first = await rank(0);
  expect([first.path, first.blocks]).toEqual([undefined, { total: 3, extracted: 2, missing: 1 }]);
  writeFileSync(join(at('db/.all.blocks'), readdirSync(at('db/.all.blocks'))[0]), 'damaged');
  expect((await rank(0)).blocks.extracted).toBe(1);
  expect(await rank(1)).toMatchObject({ path: at('db/all'), count: 6 });
  expect(await rank(0)).toMatchObject({ path: at('db/all'), device: 'cpu', blocks: { extracted: 0 } });
  expect(await run('diff', { a: at('db/all'), b: whole.path })).toMatchObject({ added: 0, removed: 0, changed: 0 });
  expect((await failureOf(extract(input))).code).toBe('output-exists');
});

test('a cancel keeps the finished blocks, which other weights do not take', async () => {
  const { at, extract, photos } = await extractionWorkspace(SIX);
  const input = { source: photos, model: writeTinyDetr(at('detr')), out: at('db'), blockSize: 2, threads: 1 };
  const cancel = new AbortController();
  const progress = ({ stage, done }) => stage === 'Extracting' && done === 3 && cancel.abort();
  const cancelled = runOperation('images extract', input, { ...silentContext(), signal: cancel.signal, progress });
  expect((await failureOf(cancelled)).code).toBe('cancelled');
  expect((await extract({ ...input, blocksOnly: true })).blocks.extracted).toBe(2);
  writeTinyDetr(at('detr'), { seed: 2 });
  expect((await extract(input)).blocks.extracted).toBe(3);
});

test('workers follow the cores, the memory and the photos', () => {
  const plenty = 2 ** 40;
  expect(shareOut(8, 100, 'cpu', plenty)).toEqual({ workers: 1, threads: 8 });
  expect(shareOut(64, 100, 'cpu', plenty)).toEqual({ workers: 8, threads: 8 });
  expect(shareOut(64, 100, 'cpu', 2 ** 32)).toEqual({ workers: 2, threads: 32 });
  expect(shareOut(12, 100, 'cuda', plenty)).toEqual({ workers: 3, threads: 4 });
  expect(shareOut(12, 100, 'webgpu', plenty)).toEqual({ workers: 1, threads: 12 });
  expect(shareOut(64, 1, 'cpu', plenty)).toEqual({ workers: 1, threads: 64 });
  expect(shareOut(64, 100, 'cpu', 1)).toEqual({ workers: 1, threads: 64 });
});

test('the detector and its class names go wherever the features go, and two detectors never meet', async () => {
  const { at, run, extract, warnings } = await extractionWorkspace(SIX);
  const model = writeTinyFasterRcnn(at('frcnn'));
  const { path, detector } = await extract({ model, inputSize: '48,64' });
  expect(detector).toMatchObject({ name: model, kind: 'faster-rcnn', rule: 'uniter', inputSize: [48, 64] });
  const cut = await run('images build', { sources: [at('db')], out: at('db'), minBb: 2, compress: true });
  const subset = await run('subset', { source: path, count: 2, out: at('subset') });
  await run('split', { source: path, parts: 2, out: at('split') });
  const merged = await run('merge', { sources: [at('split/part0'), at('split/part1')], out: at('merged') });
  await run('export', { paths: [at('db')], out: at('package.tar') });
  execFileSync('tar', ['-xf', at('package.tar'), '-C', at('.')]);
  for (const variant of [path, cut.path, subset.path, merged.path, at('package/db/all')]) {
    expect(await run('inspect', { path: variant }), variant).toMatchObject({ detector, classes: TINY_CLASSES });
    expect((await run('lookup classes', { path: variant })).names).toEqual(TINY_CLASSES);
    expect((await run('check', { paths: [variant], threads: 1 })).errors).toBe(0);
  }

  const other = await extract({ model, rule: 'lxmert', prefix: 'other', out: at('other') });
  const mixed = { sources: [path, other.path], out: at('mixed') };
  for (const operation of ['merge', 'images build'])
    expect((await failureOf(run(operation, mixed))).message).toMatch(/rule lxmert.*rule uniter/);
  rmSync(join(other.path, 'detector.json'));
  expect((await failureOf(run('merge', mixed))).code).toBe('model-mismatch');

  await extract({ force: true });
  expect(warnings.at(-1)).toContain('also holds feat_th0.2_max100_min2_compressed');
  expect(readDetector(path).facts.kind).toBe('onnx');
});

test.for(['webdataset', 'parquet'])(
  'a DB from %s is attached, and its hits and cards lead to the photos',
  async (format) => {
    const { at, run, extract, photos } = await extractionWorkspace(SIX);
    await writeFiles(
      photos,
      Object.fromEntries(Object.entries(SIX).map(([name, level]) => [`${name}.txt`, `${level}`])),
    );
    await run('dataset create', { sources: [photos], out: at('loose') });
    await run('dataset export', { dataset: at('loose'), format, shardSize: 2, out: at('shards') });
    const dataset = at('set');
    await run('dataset create', { sources: [at('shards')], out: dataset });
    const { path, count } = await extract({ source: dataset, where: "NOT has_words('10')" });
    expect(count).toBe(5);
    const cut = await run('images build', { sources: [at('db')], out: at('db'), numBb: 2, prefix: 'cut' });
    const { attachments } = await run('inspect', { path: dataset });
    expect(attachments.map((one) => [one.path, one.stale])).toEqual([
      [path, undefined],
      [cut.path, undefined],
    ]);
    for (const variant of [path, cut.path]) {
      const levels = levelsIn(variant);
      const { path: index } = await run('index build', {
        sources: [variant],
        pool: 'regions',
        out: at('index'),
        force: true,
      });
      const [hits] = (await run('index search', { index, id: `${Object.keys(levels)[0]}#0`, k: 10 })).results;
      expect(hits.map(({ texts }) => Number(texts[0]))).toEqual(hits.map(({ id }) => levels[id.split('#')[0]]));

      const source = { path: variant, photos: (await run('inspect', { path: variant })).photos, texts: [] };
      for (const [key, level] of Object.entries(levels)) {
        const { photo } = await run('lookup image', { source, key });
        const { bytes: jpeg } = await run('lookup photo file', {
          ...findPhoto([{ kind: 'dataset', path: dataset }], photo),
          size: 0,
        });
        expect(Math.abs((await sharp(jpeg).raw().toBuffer())[0] - level)).toBeLessThan(4);
      }
    }
  },
);

test.for(['photos', 'set'])('a recipe extracts from %s again only when photos or weights change', async (source) => {
  const { at, run } = await extractionWorkspace(SIX);
  writeTinyDetr(at('detr'));
  const steps = [
    ...(source === 'set' ? [{ operation: 'dataset create', input: { sources: ['photos'], out: 'set' } }] : []),
    { operation: 'images extract', input: { source, model: 'detr', out: 'db' } },
    { operation: 'images build', input: { sources: ['db/all'], out: 'db' } },
  ];
  writeFileSync(at('recipe.json'), JSON.stringify({ formatVersion: 1, steps }));
  const statuses = async () =>
    (await run('run', { recipe: at('recipe.json'), threads: 1 })).steps.slice(-2).map(({ status }) => status);
  const stored = () => readFileSync(at('db/feat_th0.2_max100_min10/data.mdb'));
  for (const change of [
    () => {},
    () => writeFileSync(at('photos/p1.png'), redPng(200)),
    () => writeTinyDetr(at('detr'), { seed: 2 }),
  ]) {
    const before = existsSync(at('db')) && stored();
    change();
    expect([await statuses(), await statuses()]).toEqual([
      ['done', 'done'],
      ['skipped', 'skipped'],
    ]);
    expect(before && stored().equals(before)).toBe(false);
  }
});
