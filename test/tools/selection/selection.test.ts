import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withTextDb } from '../../../core/data/text/text-db.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { editJson, entriesOf, writePairsDb, writeReferringDb } from '../../support/damage.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { makeTextDb } from '../../support/texts.ts';

const fresh = () => join(tempFolder(), 'out');
const subset = (source, options) => runOperation('subset', { source, out: fresh(), ...options });
const split = (source, options) => runOperation('split', { source, out: fresh(), ...options });
const merge = (sources, options) => runOperation('merge', { sources, out: fresh(), ...options });
const idsOf = ({ path }) => withTextDb(path, (db) => db.ids.join(' '));
const imageNumbers = ({ path }) => JSON.parse(entriesOf(path).get('__keys__')).map((key) => Number(key.slice(-8, -4)));
const problemsOf = async (...paths) => (await runOperation('check', { paths, threads: 1 })).problems;

test.each([
  [{ id: ['7', '2'] }, '2 7'],
  [{ id: ['COCO_train2014_000000000002.jpg'] }, '3 4'],
  [{ id: ['7'], wholeImages: true }, '7 8'],
  [{ excludeId: ['1', '2', '99'], keyPattern: '^[1-4]' }, '3 4 10'],
  [{ minTokens: 9 }, '5 6'],
  [{ maxTokens: 9, invert: true }, '6'],
  [{ textPattern: '^a TREE' }, '5'],
  [{ minBoxes: 12 }, '7 8 9 10'],
])('a text subset by %j', async (options, expected) => {
  const folder = tempFolder();
  const { path } = await makeTextDb(folder, {}, { images: (await makeImageDb(folder)).path });
  const result = await subset(path, options);
  expect([idsOf(result), await problemsOf(result.path)]).toEqual([expected, []]);
});

test('an id file may have a BOM, CRLF, quotes and empty lines; an unknown id is named or skipped', async () => {
  const folder = tempFolder();
  const [{ root, keys }, ids, out] = [await makeImageDb(folder), join(folder, 'ids.txt'), fresh()];
  writeFileSync(ids, `\ufeff"${keys[4]}"\r\n\r\n2\r\n77\r\n`);
  expect(await failureOf(subset(root, { ids, out }))).toMatchObject({
    code: 'unknown-key',
    place: { path: ids, key: '77' },
  });
  expect(existsSync(out)).toBe(false);
  const result = await subset(root, { ids, skipBad: true });
  expect([imageNumbers(result), result.skipped]).toMatchObject([[2, 5], [{ item: '77' }]]);
});

test("a random subset follows its seed and keeps an image's captions together", async () => {
  const { path } = await makeTextDb(tempFolder(), { images: 30, perImage: 3 });
  const draw = async (options) => idsOf(await subset(path, options));
  const ids = await draw({ count: 20, seed: 1 });
  const images = new Set(ids.split(' ').map((id) => Math.ceil(id / 3)));
  expect([ids.split(' ').length, images.size]).toEqual([18, 6]);
  expect(await draw({ fraction: 0.2, seed: 1 })).toBe(ids);
  expect(await draw({ fraction: 0.2, seed: 2 })).not.toBe(ids);
});

test('each kind of DB can be cut to the other, or away from it', async () => {
  const [images, few] = [await makeImageDb(tempFolder()), await makeImageDb(tempFolder(), { count: 1 })];
  const text = await makeTextDb(tempFolder(), { images: 2 });
  expect(imageNumbers(await subset(images.root, { usedBy: [text.path] }))).toEqual([1, 2]);
  expect(imageNumbers(await subset(images.root, { disjointFrom: [text.path], maxBoxes: 12 }))).toEqual([3, 4]);
  expect(idsOf(await subset(text.path, { images: [few.root] }))).toBe('1 2');
  expect(await failureOf(subset(text.path, { minTokens: 50 }))).toMatchObject({ code: 'empty-input' });
  expect(await failureOf(subset(text.path, { out: text.path, force: true }))).toMatchObject({
    code: 'output-conflict',
  });
});

test('a split shares no image, and merging its parts gives the same stored bytes', async () => {
  const text = await makeTextDb(tempFolder(), { images: 20, perImage: 3 });
  const images = await makeImageDb(tempFolder(), { count: 20 }, { compress: true });
  for (const [source, sizes] of [
    [text.path, [48, 6, 6]],
    [images.path, [16, 2, 2]],
  ]) {
    const { parts } = await split(source, { fractions: [0.8, 0.1, 0.1], seed: 4 });
    expect(parts).toMatchObject(['train', 'val', 'test'].map((name, part) => ({ name, count: sizes[part] })));
    const paths = parts.map(({ path }) => path);
    expect(await problemsOf(...paths)).toEqual([]);
    const [merged, original] = [entriesOf((await merge(paths)).path), entriesOf(source)];
    for (const entries of [merged, original]) entries.delete('__keys__');
    expect(merged).toEqual(original);
  }
});

test('a split by lists names its parts after them, and keeps the rest', async () => {
  const folder = tempFolder();
  const [{ path }, lists] = [await makeTextDb(folder), [join(folder, 'val.txt'), join(folder, 'test.json')]];
  writeFileSync(lists[0], '1\n2\n');
  writeFileSync(lists[1], '[9, "10"]');
  const { parts } = await split(path, { lists });
  expect(parts.map((part) => `${part.name}: ${idsOf(part)}`)).toEqual(['val: 1 2', 'test: 9 10', 'rest: 3 4 5 6 7 8']);
  writeFileSync(lists[1], '[2]');
  expect(await failureOf(split(path, { lists }))).toMatchObject({ code: 'duplicate-key', place: { key: '2' } });
  for (const options of [{ fractions: [0.5, 0.2] }, { parts: 2, names: ['a', '../b'] }, {}]) {
    expect(await failureOf(split(path, options))).toMatchObject({ code: 'usage' });
  }
});

test('NLVR2 texts that chain through their images stay in one part, and labels filter', async () => {
  const path = await writePairsDb(tempFolder(), [
    ['a', 'b'],
    ['x', 'y'],
    ['c', 'd'],
    ['b', 'c'],
  ]);
  expect((await split(path, { parts: 2 })).parts.map(idsOf).sort()).toEqual(['dev-0 dev-2 dev-3', 'dev-1']);
  expect(idsOf(await subset(path, { label: ['1'] }))).toBe('dev-1 dev-3');
});

test('referring expressions keep refs.json in step', async () => {
  const path = await writeReferringDb(tempFolder());
  const [chosen, rest] = [await subset(path, { id: ['3'] }), await subset(path, { id: ['3'], invert: true })];
  const read = (db, name) => JSON.parse(readFileSync(join(db.path, name), 'utf8'));
  expect(read(chosen, 'refs.json')).toMatchObject([{ ref_id: 2, sent_ids: [3], sentences: [{ sent_id: 3 }] }]);
  expect([read(chosen, 'images.json'), await problemsOf(chosen.path)]).toMatchObject([[{ id: 2 }], []]);
  const merged = await merge([chosen.path, rest.path]);
  expect(read(merged, 'refs.json').map((ref) => ref.sent_ids)).toEqual([
    [3, 4],
    [1, 2],
    [5, 6],
  ]);
});

test('a merge refuses clashing keys, dimensions, rules and vocabularies', async () => {
  const images = async (features, build) => (await makeImageDb(tempFolder(), features, build)).root;
  const refusal = async (sources) => (await failureOf(merge(sources))).reason;
  const [first, more] = [await images({ count: 2 }), await images({ count: 3 }, { compress: true })];
  expect(await refusal([first, more])).toMatch(/shares 2 keys with .*000001.npz/);
  expect(await refusal([first, await images({ prefix: 'vg', dim: 8 })])).toMatch(/8 features a box, but .* 16/);
  expect(await refusal([first, await images({ prefix: 'vg' }, { numBb: 5 })])).toMatch(/first 5 boxes, but/);
  const merged = await merge([first, more], { keepFirst: true });
  expect([merged, await problemsOf(merged.path)]).toMatchObject([{ count: 3, duplicates: 2 }, []]);

  const texts = [(await makeTextDb(tempFolder())).path, (await makeTextDb(tempFolder())).path];
  editJson(join(texts[1], 'meta.json'), (meta) => meta.set('v_range', [999, 30522]));
  expect(await refusal(texts)).toMatch(/vocabulary .* v_range is \[999,30522\]/);
});

test('Python reads a subset', async (context) => {
  const { path } = await subset((await makeTextDb(tempFolder())).path, { id: ['10', '3'] });
  const read = python(context)(
    `
    import lmdb, lz4.frame, msgpack
    txn = lmdb.open(args, readonly=True, lock=False).begin()
    id2len = json.load(open(args + "/id2len.json"))
    result = [[key, n, len(msgpack.loads(lz4.frame.decompress(txn.get(key.encode())))["input_ids"])] for key, n in id2len.items()]`,
    path,
  );
  expect(read).toEqual([
    ['3', 7, 7],
    ['10', 7, 7],
  ]);
});
