import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { encodeNpy } from '../../../core/formats/arrays/npy.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { matrixOf, randomMatrix, writeNpy } from '../../support/vectors.ts';

const LINE = matrixOf([[1], [2], [3]]);

/** Writes `files` (arrays, or text and bytes) and builds from those named `v…`. */
function prepare(files) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(folder, name), content.dtype ? encodeNpy(content) : content);
  }
  const sources = Object.keys(files).flatMap((name) => (name.startsWith('v') ? join(folder, name) : []));
  const ids = 'ids' in files ? join(folder, 'ids') : undefined;
  const out = join(folder, 'index');
  const build = (input = {}, context = undefined) =>
    runOperation('index build', { sources, out, ids, metric: 'l2', ...input }, context);
  return { folder, out, build };
}

async function neighbours(index, id) {
  return (await runOperation('index search', { index, id })).results[0].map((hit) => hit.id);
}

test('vectors are numbered on across files, and mixed types widen', async () => {
  const { out, build } = prepare({ v1: randomMatrix(2, 1, { dtype: 'float16', draw: () => 50 }), v2: LINE });
  expect(await build()).toMatchObject({ count: 5, dim: 1, factory: 'IDMap2,Flat', firstId: '0' });
  expect(await neighbours(out, '4')).toEqual(['4', '3', '2', '0', '1']);
});

test.for([
  ['integer', ['-9223372036854775808', '9007199254740993', '9223372036854775807']],
  ['text', ['5', '-1', '7']],
  ['text', ['007', '7', '9223372036854775808']],
  ['text', ['a "b",\n', 'a', '猫 🐈']],
])('%s ids come back as given: %j', async ([idType, ids]) => {
  const { out, build } = prepare({ v: LINE, ids: JSON.stringify(ids) });
  await build();
  expect(await runOperation('inspect', { path: out })).toMatchObject({ idType });
  expect(existsSync(join(out, 'ids.json'))).toBe(idType === 'text');
  expect(await neighbours(out, ids[0])).toEqual(ids);
  expect(await neighbours(join(out, 'index.faiss'), ids[2])).toEqual(ids.toReversed());
});

test('an id table that was reformatted still serves, and one that is newer or short does not', async () => {
  const { out, build } = prepare({ v: LINE, ids: 'a\nb\nc\n' });
  await build();
  const table = join(out, 'ids.json');
  const rewrite = (change) => writeFileSync(table, JSON.stringify({ ...JSON.parse(readFileSync(table)), ...change }));
  rewrite({});
  expect(await neighbours(out, 'c')).toEqual(['c', 'b', 'a']);
  rewrite({ ids: ['a'] });
  expect((await failureOf(neighbours(out, 'a'))).message).toMatch(/ids.json: it has 1 id, but the index has 3/);
  rewrite({ formatVersion: 2 });
  expect((await failureOf(neighbours(out, 'a'))).code).toBe('newer-format');
});

describe('from an image DB', () => {
  test('the description names the variant, the pooling and the metric', async () => {
    const folder = tempFolder();
    const db = await makeImageDb(folder);
    const input = { sources: [db.root], out: join(folder, 'index'), metric: 'cosine' };
    const { path } = await runOperation('index build', input);
    const facts = { kind: 'index', count: 5, dim: 16, sources: [db.path], pool: 'mean', metric: 'cosine', exact: true };
    expect(await runOperation('inspect', { path })).toMatchObject(facts);
    const { results } = await runOperation('index search', { index: path, id: db.keys[3], k: 1 });
    expect(results).toEqual([[{ id: db.keys[3], image: db.keys[3], score: expect.closeTo(1, 5) }]]);
  });

  test('regions are those that the chosen rule keeps, on any number of threads', async () => {
    const folder = tempFolder();
    const db = await makeImageDb(folder, { count: 300, dim: 512 }, { keepAll: true, compress: true });
    const input = { sources: [db.root], pool: 'regions', numBb: 3 };
    const built = await runOperation('index build', { ...input, out: join(folder, 'one'), threads: 1 });
    expect(built).toMatchObject({ count: 900, factory: 'IDMap2,SQfp16' });
    await runOperation('index build', { ...input, out: join(folder, 'three'), threads: 3 });
    expect(snapshot(join(folder, 'three'))).toEqual(snapshot(built.path));
    const { record } = await runOperation('inspect', { path: built.path, key: `${db.keys[1]}#2` });
    const image = await runOperation('inspect', { path: db.path, key: db.keys[1] });
    expect(record.vector).toEqual({
      dtype: 'float16',
      shape: [512],
      data: image.record.features.data.slice(1024, 1536),
    });
  });
});

describe('bad input', () => {
  test.for([
    ['non-finite', { v: matrixOf([[1], [NaN]]) }, /v, row 1: column 0 is NaN/],
    ['non-finite', { v: ndarray('float64', [1, 2], Float64Array.of(1, 1e300)) }, /1e\+300, which overflows float32/],
    ['dimension-mismatch', { v1: LINE, v2: matrixOf([[1, 2]]) }, /v2: its vectors have 2 dimensions, but those of v1/],
    ['shape-mismatch', { v: ndarray('uint8', [2, 2, 1], new Uint8Array(4)) }, /v: .*uint8 \[2, 2, 1\]/],
    ['truncated', { v: encodeNpy(LINE).subarray(0, -1) }, /v: truncated/],
    ['empty-input', { v: randomMatrix(0, 4) }, /v: no vector/],
    ['unknown-format', { v: 'version https://git-lfs.github.com/spec/v1\n' }, /v: .*Git LFS pointer/],
    ['duplicate-key', { v: LINE, ids: 'a\nb\na' }, /ids, key "a", row 2: this id occurs twice/],
    ['shape-mismatch', { v: LINE, ids: 'a\nb' }, /ids: it has 2 ids for 3 vectors/],
  ])('%s names the file, and leaves the old index as it was: %#', async ([code, files, message]) => {
    const { folder, out, build } = prepare(files);
    await runOperation('index build', { sources: [writeNpy(join(folder, 'good.npy'), LINE)], out });
    const before = snapshot(folder);
    expect(await failureOf(build({ force: true }))).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(snapshot(folder)).toEqual(before);
  });

  test('skipped rows are listed, and the others keep their numbers', async () => {
    const { out, build } = prepare({ v: matrixOf([[NaN], [1], [Infinity], [2]]) });
    const { count, skipped } = await build({ skipBad: true });
    expect([count, skipped.map(({ reason }) => /row \d/.exec(reason)[0])]).toEqual([2, ['row 0', 'row 2']]);
    expect(await neighbours(out, '3')).toEqual(['3', '1']);
  });

  test('a cancelled build leaves nothing', async () => {
    const { folder, build } = prepare({ v: LINE });
    const controller = new AbortController();
    const context = { ...silentContext(), signal: controller.signal, progress: () => controller.abort() };
    expect((await failureOf(build({}, context))).code).toBe('cancelled');
    expect(Object.keys(snapshot(folder))).toEqual(['v']);
  });
});
