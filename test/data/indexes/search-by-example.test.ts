import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../../support/errors.ts';
import { extractionWorkspace } from '../../support/extraction.ts';
import { jpegOf, rectangles, writeFiles } from '../../support/photos.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';
import { writeTinyDetr, writeTinyFasterRcnn } from '../../support/tiny-detectors.ts';

const scenes = Object.fromEntries([1, 2, 3, 4].map((seed) => [`scene${seed}.jpg`, jpegOf(seed)]));

async function indexed(write, { extracting = {}, building = {} } = {}) {
  const space = await extractionWorkspace();
  const { at, run, extract } = space;
  await writeFiles(at('photos'), scenes);
  const { path } = await extract({ model: write(at('detector')), ...extracting });
  await run('index build', { sources: [path], out: at('index'), pool: 'regions', metric: 'l2', ...building });
  const search = (input) => run('index search', { index: at('index'), image: at('photos/scene3.jpg'), k: 2, ...input });
  return { ...space, path, search };
}

describe.each([
  { write: writeTinyDetr, extracting: { inputSize: '64,100' } },
  { write: writeTinyFasterRcnn, extracting: {} },
])('regions of $write.name', ({ write, extracting }) => {
  test('a photo finds its most confident region, and a box finds its own', async () => {
    const { search, run, path, at } = await indexed(write, { extracting });
    const { record } = await run('inspect', { path, key: 'scene3.npz' });
    const sharesOf = (row) => record.norm_bb.data.slice(row * 6, row * 6 + 4);
    const pixelsOf = (row) => sharesOf(row).map((edge, side) => edge * (side % 2 ? 180 : 240));

    const whole = await search({});
    const region = {
      image: 'scene3.npz',
      photo: at('photos/scene3.jpg'),
      region: 0,
      box: sharesOf(0).map((edge) => expect.closeTo(edge, 3)),
    };
    expect(whole.results[0][0]).toEqual({ id: 'scene3.npz#0', score: 0, ...region });
    const ofFolder = await search({ image: undefined, queries: at('photos'), k: 1, within: path });
    expect(ofFolder.results.map(([{ id }]) => id)).toEqual(
      Object.keys(scenes).map((name) => name.replace('.jpg', '.npz#0')),
    );
    whole.box.forEach((edge, side) => expect(edge).toBeCloseTo(pixelsOf(0)[side], 0));
    for (const box of [sharesOf(4).map((edge) => Math.min(edge, 1)), pixelsOf(4)])
      expect((await search({ box: box.join() })).results[0][0].id).toBe('scene3.npz#4');
  });
});

test("among means, a photo is pooled by the rule of the index's variant", async () => {
  const { search, run, at, path } = await indexed(writeTinyDetr, { building: { pool: 'mean' } });
  expect((await search({})).results[0][0]).toMatchObject({ id: 'scene3.npz', score: 0 });
  const cut = await run('images build', { sources: [path], out: at('db'), numBb: 3 });
  await run('vectors import', { files: [cut.path], out: at('store') });
  await run('index build', { sources: [at('store')], out: at('of-three'), metric: 'l2' });
  // A store rounds to float16.
  const [[nearest]] = (await search({ index: at('of-three') })).results;
  expect(nearest).toEqual({ id: 'scene3.npz', score: expect.closeTo(0, 4) });
});

test('only the same detector may ask, or add, under any name', async () => {
  const { search, run, at, extract } = await indexed(writeTinyDetr);
  renameSync(at('detector'), at('moved'));
  expect((await search({ model: at('moved') })).results[0][0].score).toBe(0);
  writeTinyDetr(at('detector'), { seed: 2 });
  expect((await failureOf(search({}))).code).toBe('model-mismatch');
  await writeFiles(at('more'), { 'other.jpg': jpegOf(9) });
  const { path } = await extract({ source: at('more'), model: at('detector'), out: at('other') });
  expect((await failureOf(run('index add', { index: at('index'), sources: [path] }))).code).toBe('model-mismatch');
});

test('a question that cannot be answered says why', async () => {
  const { search, at } = await indexed(writeTinyDetr);
  await writeFiles(at('bad'), { 'cut.jpg': (await jpegOf(1)).subarray(0, 2000) });
  for (const [input, words] of [
    [{ image: undefined, text: 'a dog' }, 'no text'],
    [{ image: undefined, id: 'scene1.npz#0', box: '0,0,1,1' }, '--box needs --image'],
    [{ box: '10,10,50' }, 'left, top, right and bottom'],
    [{ box: '50,10,20,40' }, 'left, top, right and bottom'],
    [{ box: '10,10,400,100' }, '240 by 180'],
    [{ image: at('bad/cut.jpg') }, 'cut.jpg: the photo is cut short'],
  ]) {
    expect((await failureOf(search(input))).message).toContain(words);
  }
});

const quarters = () =>
  rectangles(
    [
      { x: 0, y: 0, width: 20, height: 40, colour: [255, 0, 0, 255] },
      { x: 20, y: 0, width: 20, height: 20, colour: [0, 0, 200, 255] },
    ],
    { side: 40, background: [0, 90, 0, 255] },
  );

test('an exported detector answers with its box that overlaps most, or says that none does', async () => {
  const { at, run, extract } = await extractionWorkspace();
  await writeFiles(at('photos'), { 'flag.png': quarters().png().toBuffer() });
  await run('index build', { sources: [(await extract()).path], out: at('index'), pool: 'regions', metric: 'l2' });
  const search = (box) => run('index search', { index: at('index'), image: at('photos/flag.png'), k: 1, box });
  expect(await search('22,21,40,40')).toMatchObject({ box: [20, 20, 40, 40], results: [[{ id: 'flag.npz#3' }]] });
  expect((await failureOf(search('15,15,25,25'))).message).toContain('none is near');
});

test('an embedding model is given the box alone, of the upright photo', async () => {
  const { at, run } = await extractionWorkspace({ 'red.png': 255 });
  const plain = (background) => rectangles([], { side: 8, background }).png().toBuffer();
  await writeFiles(at('photos'), { 'green.png': plain([0, 255, 0, 255]), 'blue.png': plain([0, 0, 255, 255]) });
  await writeFiles(at('asked'), { 'turned.jpg': quarters().withMetadata({ orientation: 3 }).jpeg().toBuffer() });
  await run('vectors embed', { source: at('photos'), model: writeTinyClip(at('clip')), out: at('store') });
  await run('index build', { sources: [at('store')], out: at('index') });
  const best = async (box) =>
    (await run('index search', { index: at('index'), image: at('asked/turned.jpg'), box })).results[0][0].id;
  expect([await best(), await best('0,0,.5,.5'), await best('0,20,20,40')]).toEqual([
    'red.png',
    'green.png',
    'blue.png',
  ]);
});
