import { existsSync, readFileSync, renameSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withTextDb } from '../../../core/data/text/text-db.ts';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { boxwood } from '../../support/cli.ts';
import {
  editEntry,
  editImage,
  editJson,
  editText,
  entriesOf,
  writePairsDb,
  writeReferringDb,
} from '../../support/damage.ts';
import { failureOf } from '../../support/errors.ts';
import { featureArrays, floats, makeImageDb, writeFeatureFolder, writeNpz } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { makeTextDb } from '../../support/texts.ts';

const KEY = 'coco_train2014_000000000004.npz';
const NBB = '../nbb_th0.2_max100_min10.json';

const check = (paths, options = {}) => runOperation('check', { paths: [paths].flat(), threads: 1, ...options });
const found = ({ problems }) => problems.map(({ severity, code, keys }) => `${severity} ${code} ${keys.join(' ')}`);
const halves = (shape, bits) => ndarray('float16', shape, new Uint16Array(shape[0] * shape[1]).fill(bits));
const boxes = (box) => floats([12, 6], new Array(12).fill(box).flat());
const setMember = (file, name, value) => (db) =>
  editJson(join(db, file), (members) => (value === undefined ? members.delete(name) : members.set(name, value)));

test('the reference image DB and a published text DB pass, untouched', async (context) => {
  for (const name of ['reference-imgdb', 'uniter-txtdb-umic/capeval1k']) {
    const path = realData(context, name);
    const before = snapshot(path);
    expect(await check(path)).toMatchObject({ ok: true, problems: [] });
    expect(snapshot(path)).toEqual(before);
  }
});

test.for([
  ['composite_30k', 2],
  ['composite_coco', 14],
])('%s has %i wrong lengths, which is a warning', async ([name, count], context) => {
  const { ok, problems } = await check(realData(context, 'uniter-txtdb-umic', name), { threads: 2 });
  expect([ok, problems]).toMatchObject([true, [{ severity: 'warning', code: 'wrong-length', count }]]);
  expect(problems[0].message).toContain(`${count} texts`);
});

test.each([
  ['error bad-record', (db) => editEntry(db, KEY, (value) => value.subarray(0, 100))],
  ['error missing-field', (db) => editImage(db, KEY, { norm_bb: undefined })],
  ['error shape-mismatch', (db) => editImage(db, KEY, { features: halves([11, 16], 0) })],
  ['error dimension-mismatch', (db) => editImage(db, KEY, { features: halves([12, 8], 0) })],
  ['error bad-dtype', (db) => editImage(db, KEY, { features: ndarray('int16', [12, 16], new Int16Array(192)) })],
  ['warning dtype-mismatch', (db) => editImage(db, KEY, { features: floats([12, 16], new Array(192).fill(1)) })],
  ['error non-finite', (db) => editImage(db, KEY, { features: halves([12, 16], 0x7e00) })],
  ['error non-finite', (db) => editImage(db, KEY, { soft_labels: halves([12, 3], 0x7c00) })],
  ['error box-outside-image', (db) => editImage(db, KEY, { norm_bb: boxes([10, 10, 90, 90, 80, 80]) })],
  ['warning box-past-edge', (db) => editImage(db, KEY, { norm_bb: boxes([0, 0, 1.05, 1, 1.05, 1]) })],
  ['warning box-inconsistent', (db) => editImage(db, KEY, { norm_bb: boxes([0, 0, 1, 1, 0.5, 1]) })],
  ['error nbb-mismatch', setMember(NBB, KEY, 11)],
  ['error nbb-mismatch', setMember(NBB, KEY, 13)],
  ['error nbb-mismatch', setMember(NBB, KEY, undefined)],
  [
    'error keys-mismatch',
    (db) => editEntry(db, '__keys__', (keys) => Buffer.from(`${keys}`.replace(`"${KEY}", `, ''))),
  ],
])('a planted fault in an image DB gives %s', async (expected, plant) => {
  const { path, root } = await makeImageDb(tempFolder());
  await plant(path);
  const result = await check(root);
  expect(found(result)).toContain(`${expected} ${KEY}`);
  expect(result.problems.flatMap(({ keys }) => keys).every((key) => key === KEY)).toBe(true);
  expect(result.ok).toBe(expected.startsWith('warning'));
});

test.each([
  ['error bad-record 3', (db) => editEntry(db, '3', () => Buffer.from('not a frame'))],
  ['error missing-field 3', (db) => editText(db, '3', { img_fname: undefined })],
  ['error token-out-of-range 3', (db) => editText(db, '3', { input_ids: [9, 9, 9, 9, 9, 9, 5000] })],
  ['warning special-tokens 3', (db) => editText(db, '3', { input_ids: [2, 9, 9, 9, 9, 9, 3] })],
  ['warning empty-text 3', (db) => editText(db, '3', { input_ids: [] })],
  ['error missing-record 3', (db) => editEntry(db, '3', () => undefined)],
  ['warning unlisted-record 3', setMember('id2len.json', '3', undefined)],
  ['warning wrong-length 3', setMember('id2len.json', '3', 1)],
  ['error broken-file id2len.json', setMember('id2len.json', '3', 'long')],
  ['error txt2img-mismatch 3', setMember('txt2img.json', '3', KEY)],
  ['error img2txts-mismatch 8', setMember('img2txts.json', KEY, ['7'])],
  ['error img2txts-mismatch 1', setMember('img2txts.json', KEY, ['7', '8', '1'])],
  ['error bad-meta meta.json', setMember('meta.json', 'CLS', undefined)],
  ['error missing-file txt2img.json', (db) => rmSync(join(db, 'txt2img.json'))],
])('a planted fault in a text DB gives %s', async (expected, plant) => {
  const { path } = await makeTextDb(tempFolder());
  await plant(path);
  expect(found(await check(path))).toContain(expected);
});

test('few boxes, a confidence that rounds to the threshold, and twin variants are no error', async () => {
  const folder = tempFolder();
  writeFeatureFolder(join(folder, 'npz'), { count: 2, rows: 4 });
  const conf = floats(
    [20, 1],
    Array.from({ length: 20 }, (_, row) => (row < 14 ? 0.20001 : 0.1)),
  );
  writeNpz(join(folder, 'npz', KEY), { ...featureArrays(), conf });
  const input = { sources: [join(folder, 'npz')], out: join(folder, 'img_db'), threads: 1 };
  for (const variant of [{}, { compress: true }, { numBb: 36 }, { keepAll: true }]) {
    await runOperation('images build', { ...input, ...variant });
  }
  expect(await check(input.out)).toMatchObject({
    ok: true,
    problems: [3, 2, 2].map((count) => ({ code: 'fewer-boxes', count })),
    checked: { length: 4 },
  });
});

test('a variant under the name of the other encoding is an error', async () => {
  const { path, root } = await makeImageDb(tempFolder());
  renameSync(path, `${path}_compressed`);
  expect((await check(root)).problems).toMatchObject([{ code: 'wrong-encoding', count: 5 }]);
});

test('NLVR2 pairs and referring expressions need no image maps that UNITER does not write', async () => {
  const images = await makeImageDb(tempFolder(), { prefix: 'visual_grounding_det_coco' });
  const pairs = await writePairsDb(tempFolder(), [images.keys.slice(3), [images.keys[4], 'gone.npz']]);
  const referring = await writeReferringDb(tempFolder());
  expect(found(await check([images.root, pairs, referring]))).toEqual(['error missing-image dev-1']);
  await editEntry(referring, '4', () => undefined);
  expect(found(await check(referring))).toContain('error bad-refs refs.json');
});

test('missing images and images shared between splits are found across DBs', async () => {
  const images = await makeImageDb(tempFolder(), { count: 4 });
  const [train, val] = [await makeTextDb(tempFolder()), await makeTextDb(tempFolder(), { images: 1 })];
  expect(found(await check([images.root, train.path, val.path]))).toEqual([
    'error missing-image 10 9',
    `warning shared-images ${images.keys[0]}`,
  ]);
});

test('a truncated download is a problem with exit status 1, and other DBs are still checked', async () => {
  const folder = tempFolder();
  const [images, text] = [await makeImageDb(folder), await makeTextDb(folder)];
  const file = join(images.path, 'data.mdb');
  truncateSync(file, statSync(file).size - 8192);
  const { status, stdout } = boxwood(['check', folder, '--json']);
  expect([status, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      problems: [{ severity: 'error', code: 'truncated', path: images.path }],
      checked: [{}, { path: text.path, count: 10 }],
    },
  ]);
  expect(await failureOf(check(join(folder, 'absent')))).toMatchObject({ code: 'not-found' });
});

test('plans, packages and indexes are checked too', async () => {
  const folder = tempFolder();
  const [images, text] = [await makeImageDb(folder), await makeTextDb(folder)];
  const [plan, tar, index] = ['plan.json', 'all.tar', 'index'].map((name) => join(folder, name));
  await runOperation('buckets', { text: [text.path], numBb: 5, maxTokens: 200, out: plan });
  await runOperation('export', { paths: [text.path], out: tar });
  await runOperation('index build', { sources: [images.root], out: index, threads: 1 });
  expect(await check([plan, tar, index])).toMatchObject({ problems: [], checked: { length: 3 } });
  setMember('id2len.json', '3', undefined)(text.path);
  writeFileSync(tar, readFileSync(tar, 'latin1').replace('"10": 7', '"10": 8'), 'latin1');
  truncateSync(join(index, 'index.faiss'), 150);
  expect((await check([plan, tar, index])).problems).toMatchObject([
    { path: plan, code: 'stale-plan' },
    { path: plan, code: 'link-changed' },
    { path: tar, code: 'package-mismatch' },
    { path: index, severity: 'error' },
  ]);
});

test('a repair rebuilds missing and broken side files as the build wrote them', async () => {
  const { path } = await makeTextDb(tempFolder(), { images: 6 });
  const read = (name) => readFileSync(join(path, name), 'utf8');
  const names = ['id2len.json', 'txt2img.json', 'img2txts.json'];
  const before = names.map(read);
  for (const name of [...names, 'meta.json']) rmSync(join(path, name));
  writeFileSync(join(path, 'txt2img.json'), '{"1": "coco_tr');
  expect(await check(path, { repair: true })).toMatchObject({ problems: [], repaired: { length: 4 } });
  expect([names.map(read), read('txt2img.json.bak')]).toEqual([before, '{"1": "coco_tr']);
  expect((await check(path, { repair: true })).repaired).toEqual([]);
});

test('a repair keeps the order of id2len.json, every backup, and the files that were right', async () => {
  const { path } = await makeTextDb(tempFolder(), { images: 2 });
  const file = join(path, 'id2len.json');
  for (const backup of [`${file}.bak`, `${file}.bak2`]) {
    writeFileSync(file, `{"4": ${backup.length + 100}, "2": 6, "3": 7, "1": 5}`);
    expect((await check(path, { repair: true })).repaired).toEqual([{ path: file, backup }]);
  }
  expect(withTextDb(path, ({ ids, lengths }) => [ids.join(), lengths.join()])).toEqual(['4,2,3,1', '8,6,7,5']);
});

test('a repair rebuilds the nbb file and __keys__, and leaves the records as they are', async () => {
  const { path, root } = await makeImageDb(tempFolder());
  const [entries, nbb] = [entriesOf(path), readFileSync(join(path, NBB))];
  await editEntry(path, '__keys__', () => Buffer.from('["gone.npz"]'));
  rmSync(join(path, NBB));
  expect((await check(root, { repair: true })).problems).toEqual([]);
  expect([entriesOf(path), readFileSync(join(path, NBB))]).toEqual([entries, nbb]);
  expect(readFileSync(join(path, '__keys__.json.bak'), 'utf8')).toBe('["gone.npz"]');
});

test('a repair does not spoil the nbb file for a twin variant that is whole', async () => {
  const folder = tempFolder();
  const { path, root } = await makeImageDb(folder);
  await makeImageDb(folder, {}, { compress: true });
  await editEntry(path, KEY, () => undefined);
  expect((await check(root, { repair: true })).problems).toMatchObject([{ code: 'nbb-mismatch', path }]);
  expect(existsSync(join(path, `${NBB}.bak`))).toBe(false);
});

test('a variant that has lost its data.mdb is an error that names the file, beside a whole one too', async () => {
  const folder = tempFolder();
  const { root, path } = await makeImageDb(folder);
  await runOperation('images build', { sources: [root], out: root, compress: true });
  rmSync(join(path, 'data.mdb'));
  const problems = [{ path, message: expect.stringContaining('data.mdb: no such file') }];
  expect(await check(root)).toMatchObject({ ok: false, problems, checked: { length: 2 } });
});

test('ids that img2txts.json holds as numbers are an error, which a repair mends', async () => {
  const { path } = await makeTextDb(tempFolder());
  await setMember('img2txts.json', KEY, [7, 8])(path);
  expect(found(await check(path))).toEqual(['error broken-file img2txts.json']);
  expect(await check(path, { repair: true })).toMatchObject({ problems: [], repaired: { length: 1 } });
});
