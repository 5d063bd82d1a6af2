import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { ByteWriter } from '../../../core/formats/bytes/byte-writer.ts';
import { readLz4Frame, writeLz4Frame } from '../../../core/formats/bytes/lz4-frame.ts';
import { parsePythonJson } from '../../../core/formats/json/python-json.ts';
import { readMsgpackAsJson, writeMsgpack } from '../../../core/formats/python/python-msgpack.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { presentCheck } from '../../../core/tools/checking/present.ts';
import { editEntry, editImage, editJson, editText, writePairsDb, writeReferringDb } from '../../support/damage.ts';
import { failureOf } from '../../support/errors.ts';
import { floats, makeImageDb } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { makeTextDb, writeJson } from '../../support/texts.ts';

const check = (paths, options = {}) => runOperation('check', { paths: [paths].flat(), threads: 1, ...options });
const errors = ({ problems }) => problems.filter(({ severity }) => severity === 'error').map(({ code }) => code);
const codes = ({ problems }) => problems.map(({ severity, code }) => `${severity} ${code}`);
const zeros = (rows, width) => ndarray('float16', [rows, width], new Uint16Array(rows * width));
const editMeta = (db, change) => editJson(join(db, 'meta.json'), change);

/** Two images of 10 boxes, and the texts 1 and 2. */
async function project(features = {}, build = {}) {
  const folder = tempFolder();
  const images = await makeImageDb(folder, { count: 2, rows: 10, dim: 2048, ...features }, build);
  const text = (await makeTextDb(folder, { images: 2, perImage: 1 }, { images: images.path })).path;
  return { folder, images, text };
}

/** `json` is as Python writes it, so that 1.0 stays a float. */
function setTarget(db, id, json) {
  return editEntry(db, id, (frame) => {
    const record = parsePythonJson(JSON.stringify(readMsgpackAsJson(readLz4Frame(frame))));
    const out = new ByteWriter();
    writeLz4Frame(out, () => writeMsgpack(out, record.set('target', parsePythonJson(json))));
    return out.take();
  });
}

test('captions suit the tasks that need no more, with the image DB found through its link', async () => {
  const { text } = await project();
  const expected = {
    itm: [],
    mlm: [],
    mrfr: [],
    mrc: ['bad-soft-labels'],
    vqa: ['bad-target'],
    ve: ['bad-target'],
    nlvr2: ['wrong-image-count', 'bad-target'],
    re: ['bad-target', 'bad-refs'],
  };
  for (const [task, faults] of Object.entries(expected)) {
    const result = await check(text, { for: task });
    expect([task, errors(result), result.training]).toEqual([task, faults, { task, ready: faults.length === 0 }]);
    expect(presentCheck(result).split('\n').at(-1)).toMatch(faults.length > 0 ? /^No: / : /^Yes: /);
  }
});

test.each([
  ['vqa', '{"labels": [3128, 0], "scores": [1.0, 0.3]}', true],
  ['vqa', '{"labels": [], "scores": []}', true],
  ['vqa', '{"labels": [1, 2], "scores": [1, 1.0]}', true],
  ['vqa', '{"labels": [1], "scores": [1]}', false],
  ['vqa', '{"labels": [3129], "scores": [1.0]}', false],
  ['vqa', '{"labels": [1, 2], "scores": [0.3]}', false],
  ['ve', '{"labels": [2], "scores": [1.0]}', true],
  ['ve', '{"labels": [3], "scores": [1.0]}', false],
  ['ve', '2', false],
])('for %s, the target %s suits: %s', async (task, target, ready) => {
  const { path } = await makeTextDb(tempFolder(), { images: 1, perImage: 1 });
  await setTarget(path, '1', target);
  expect((await check(path, { for: task })).training).toEqual({ task, ready, unchecked: 'image-db' });
});

test('NLVR2 needs pairs with a label', async () => {
  const { images } = await project();
  const pairs = await writePairsDb(tempFolder(), [images.keys, images.keys]);
  expect(errors(await check([images.root, pairs], { for: 'nlvr2' }))).toEqual([]);
  expect(errors(await check([images.root, pairs], { for: 'mlm' }))).toEqual(['wrong-image-count']);
  await editText(pairs, 'dev-0', { target: null });
  expect(errors(await check([images.root, pairs], { for: 'nlvr2' }))).toEqual(['bad-target']);
});

test.each([
  [10, 1601, []],
  [10, 1600, ['bad-soft-labels']],
  [4, 1601, ['fewer-boxes']],
])('MRC on %i boxes with %i classes: %j', async (rows, width, expected) => {
  const { images, text } = await project({ rows });
  for (const key of images.keys) await editImage(images.path, key, { soft_labels: zeros(rows, width) });
  expect(errors(await check([images.root, text], { for: 'mrc' }))).toEqual(expected);
  expect(errors(await check([images.root, text], { for: 'mrfr' }))).toEqual([]);
});

test.each([
  ['mlm', 'empty-text', ({ text }) => editText(text, '1', { input_ids: [] })],
  ['mlm', 'bert-missing', ({ text }) => editMeta(text, (meta) => meta.delete('bert'))],
  ['mlm', 'large-vocabulary', ({ text }) => editMeta(text, (meta) => meta.set('v_range', [999, 30522]))],
  ['itm', 'img2txts-missing', ({ text }) => rmSync(join(text, 'img2txts.json'))],
])('%s is stopped by %s, which plain check lets pass', async (task, code, plant) => {
  const made = await project();
  await plant(made);
  expect([errors(await check(made.text)), errors(await check(made.text, { for: task }))]).toEqual([[], [code]]);
});

test('the loader needs wide features in one variant that it can open, and one tokenizer', async () => {
  const narrow = await project({ dim: 16 });
  expect(errors(await check(narrow.text, { for: 'itm' }))).toEqual(['wrong-feature-width']);
  const { images, text } = await project({}, { keepAll: true });
  expect(errors(await check([images.root, text], { for: 'itm' }))).toEqual(['unusable-variant']);
  await runOperation('images build', { sources: [images.root], out: images.root, numBb: 10, threads: 1 });
  expect(errors(await check([images.root, text], { for: 'itm' }))).toEqual([]);
  expect(errors(await check([images.root, text, narrow.text], { for: 'itm' }))).toEqual(['tokenizer-mismatch']);
  const [first, second] = [await project(), await project()];
  for (const [n, { images }] of [first, second].entries())
    await editEntry(images.path, images.keys[n], () => undefined);
  const result = await check([first.images.root, second.images.root, text], { for: 'mlm' });
  expect(errors(result)).toContain('images-in-several-dbs');
});

test('--for is refused without a DB', async () => {
  const { folder, text } = await project();
  const { path } = await runOperation('buckets', { text: [text], maxTokens: 400, out: join(folder, 'plan.json') });
  expect(await failureOf(check(path, { for: 'itm' }))).toMatchObject({ code: 'usage' });
});

test('a repair adds "bert" as a build writes it, and touches nothing else', async () => {
  const { path } = await makeTextDb(tempFolder());
  const [file, before] = [join(path, 'meta.json'), snapshot(path)];
  const built = readFileSync(file, 'utf8');
  writeFileSync(file, built.replace(/ *"bert": .*\n/, ''));
  expect(await check(path)).toMatchObject({ ok: true, problems: [{ code: 'bert-missing', repairable: true }] });
  expect(await check(path, { repair: true })).toMatchObject({ problems: [], repaired: [{ path: file }] });
  rmSync(`${file}.bak`);
  expect([readFileSync(file, 'utf8'), snapshot(path)]).toEqual([built, before]);
});

test('a DB that names no tokenizer gets only the name of one that fits', async () => {
  const folder = tempFolder();
  const { path } = await makeTextDb(folder);
  rmSync(join(path, 'boxwood.json'));
  editMeta(path, (meta) => ['bert', 'toker'].forEach((name) => meta.delete(name)));
  const [own, other] = [join(folder, 'vocab.txt'), join(folder, 'other.txt')];
  writeFileSync(other, `${readFileSync(own, 'utf8')}more\n`);
  expect(codes(await check(path, { repair: true, tokenizer: other }))).toEqual(['warning tokenizer-unnamed']);
  expect(codes(await check(path, { repair: true, tokenizer: own }))).toEqual([]);
});

test('a high share of unknown tokens is a warning', async () => {
  const { path } = await makeTextDb(tempFolder());
  await editText(path, '3', { input_ids: [1, 9, 9, 9, 9, 9, 9] });
  expect(codes(await check(path))).toEqual([]);
  await editText(path, '3', { input_ids: [1, 1, 1, 1, 1, 9, 9] });
  expect((await check(path)).problems).toMatchObject([{ severity: 'warning', code: 'unknown-tokens', keys: ['3'] }]);
});

test('a referring expression whose row holds another box is an error', async () => {
  const images = await makeImageDb(
    tempFolder(),
    { count: 3, rows: 2, dim: 2048, prefix: 'visual_grounding_coco_gt' },
    { numBb: 100 },
  );
  const text = await writeReferringDb(tempFolder());
  const [left, right] = [
    [0, 0, 0.5, 1, 0.5, 1],
    [0.5, 0, 1, 1, 0.5, 1],
  ];
  const objects = (n) => [
    { id: 10 * n, bbox: [0, 0, 100, 100] },
    { id: 10 * n + 1, bbox: [100, 0, 100, 100] },
  ];
  const image = (id) => ({ id, width: 200, height: 100, ann_ids: objects(id).map((object) => object.id) });
  writeJson(join(text, 'annotations.json'), [1, 2, 3].flatMap(objects));
  writeJson(join(text, 'images.json'), [1, 2, 3].map(image));
  writeJson(join(text, 'categories.json'), [{ id: 1, name: 'thing' }]);
  for (const id of '123456') await editText(text, id, { bbox: [0, 0, 100, 100] });
  for (const key of images.keys) await editImage(images.path, key, { norm_bb: floats([2, 6], [...left, ...right]) });
  expect(await check([images.root, text], { for: 're' })).toMatchObject({ problems: [], training: { ready: true } });

  await editImage(images.path, images.keys[1], { norm_bb: floats([2, 6], [...right, ...left]) });
  writeJson(join(text, 'images.json'), [image(1), image(2), { ...image(3), ann_ids: [30] }]);
  expect((await check([images.root, text])).problems).toMatchObject([
    { code: 'wrong-target-box', keys: ['3', '4'], message: expect.stringContaining('its box is in row 1') },
    { code: 'wrong-box-count', keys: ['5', '6'] },
  ]);
});
