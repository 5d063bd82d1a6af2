import { copyFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { readAll } from '../../support/read-vectors.ts';
import { matrixOf, randomMatrix, writeNpy } from '../../support/vectors.ts';

const IDS = ['9007199254740993', '-9223372036854775808', '5'];
const ROWS = [
  [1, 0.5],
  [0, 2],
  [-3, 1],
];

function workspace() {
  const folder = tempFolder();
  const at = (name) => join(folder, name);
  const write = (name, content) => (writeFileSync(at(name), content), at(name));
  return { folder, at, write };
}

test.for(['base', 'torch'])(
  'ids past 2^53 survive import, search and export to the NumPy of %s',
  async (name, context) => {
    const { folder, at, write } = workspace();
    const files = [writeNpy(at('x.npy'), matrixOf(ROWS))];
    await runOperation('vectors import', { files, ids: write('ids', IDS.join('\n')), out: at('store') });
    await runOperation('index build', { sources: [at('store')], metric: 'l2', out: at('index') });
    const { results } = await runOperation('index search', { index: at('index'), queries: files[0], k: 1 });
    expect(results.map(([{ id }]) => id)).toEqual(IDS);
    for (const out of ['o.pkl', 'o.npy', 'o.fvecs', 'o.safetensors'])
      await runOperation('vectors export', { store: at('store'), out: at(out) });
    const read = python(context, name)(
      `
    import json, os, pickle, warnings, numpy as np
    warnings.simplefilter("error")
    os.chdir(args)
    with open("o.pkl", "rb") as file: data = pickle.load(file)["embed_data"]
    with open("o.npy.ids.json") as file: listed = json.load(file)
    ids = [list(data), listed, np.load("store/ids.npy")]
    rows = [np.stack(list(data.values())), np.load("o.npy"), np.fromfile("o.fvecs", "f4").reshape(3, 3)[:, 1:]]
    if np.__version__ > "2":
        from safetensors.numpy import load_file
        tensors = load_file("o.safetensors")
        ids, rows = ids + [tensors["ids"]], rows + [tensors["embeddings"]]
    result = dict(major=np.__version__[0], dtype=str(rows[0].dtype), ids=[list(map(str, each)) for each in ids], rows=[each.tolist() for each in rows])`,
      folder,
    );
    const [major, count] = name === 'base' ? ['2', 4] : ['1', 3];
    expect(read).toEqual({ major, dtype: 'float16', ids: Array(count).fill(IDS), rows: Array(count).fill(ROWS) });
  },
);

test('an id added twice is an error unless allowed, and then keeps its place', async () => {
  const { folder, at, write } = workspace();
  const first = write('a.csv', 'id,x,y,z,note\na,1,2,0,old\nb,3,4,0,kept\n');
  const second = write('b.csv', 'id,x,y,z,note\nc,5,6,0,added\na,7,8,0,new\n');
  await runOperation('vectors import', { files: [first], out: at('store') });
  const before = snapshot(folder);
  const input = { files: [second], out: at('store'), append: true };
  expect(await failureOf(runOperation('vectors import', input))).toMatchObject({
    code: 'duplicate-key',
    place: { key: 'a' },
  });
  expect(snapshot(folder)).toEqual(before);
  expect(await runOperation('vectors import', { ...input, allowOverwrite: true })).toMatchObject({
    count: 3,
    overwritten: 1,
  });
  expect(await readAll(at('store'))).toMatchObject({
    ids: ['a', 'b', 'c'],
    metadata: [{ note: 'new' }, { note: 'kept' }, { note: 'added' }],
  });
  const { record } = await runOperation('inspect', { path: at('store'), key: 'a' });
  expect(record).toMatchObject({ vector: { data: [7, 8, 0] }, metadata: { note: 'new' } });
  expect((await failureOf(runOperation('vectors export', { store: at('store'), out: at('o.pkl') }))).code).toBe(
    'bad-key',
  );
});

test('a value past float16, and mixed dimensions, leave no store', async () => {
  const { at } = workspace();
  const [large, wide] = [writeNpy(at('a.npy'), matrixOf([[1, 70000]])), writeNpy(at('b.npy'), matrixOf([[1, 2, 3]]))];
  const failure = (files) => failureOf(runOperation('vectors import', { files, out: at('store') }));
  expect((await failure([large])).message).toMatch(/row 0: column 1 is 70000, which overflows float16/);
  expect((await failure([large, wide])).code).toBe('dimension-mismatch');
  expect(existsSync(at('store'))).toBe(false);
});

test('shards merge in numeric order; an overlap or a gap is an error that loses nothing', async () => {
  const { folder, at } = workspace();
  const store = writeNpy(at('x.npy'), randomMatrix(2500, 4, { dtype: 'float16' }));
  await runOperation('vectors export', { store, out: at('wiki.pkl'), shards: 11 });
  const merge = (input) => runOperation('vectors merge', { folder: at('wiki_tmp'), out: at('wiki.pkl'), ...input });
  expect((await failureOf(merge({ world: 12 }))).message).toMatch(/the shard of rank 11 is missing/);
  copyFileSync(at('wiki_tmp/2.pkl'), at('wiki_tmp/11.pkl'));
  const before = snapshot(folder);
  expect((await failureOf(merge({ removeShards: true }))).message).toMatch(/11\.pkl.*already in 2\.pkl/);
  expect(snapshot(folder)).toEqual(before);
  rmSync(at('wiki_tmp/11.pkl'));
  await merge({ out: at('store') });
  expect(await merge({ removeShards: true })).toMatchObject({ count: 2500, shards: 11 });
  const { hash, ids } = await readAll(store);
  for (const name of ['wiki.pkl', 'store']) expect(await readAll(at(name))).toMatchObject({ hash, ids });
  expect(existsSync(at('wiki_tmp'))).toBe(false);
});

test('a rank without rows does not stop a merge', async () => {
  const { at } = workspace();
  await runOperation('vectors export', { store: writeNpy(at('x.npy'), matrixOf(ROWS)), out: at('w.pkl'), shards: 5 });
  expect((await runOperation('vectors merge', { folder: at('w_tmp'), out: at('w.pkl') })).count).toBe(3);
});
