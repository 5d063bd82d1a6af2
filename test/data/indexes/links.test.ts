// An index and what it was made from: after a move, and after a change.
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { searchIndex } from '../../../core/tools/hits/search.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { clusteredMatrix, matrixOf, writeNpy } from '../../support/vectors.ts';

const PETS = [
  { id: 'a', text: 'a cat', embedding: [1, 0, 0] },
  { id: 'b', text: 'a dog', embedding: [0, 1, 0] },
];
const BOATS = [
  { id: 'a', text: 'a submarine', embedding: [0, 0, 1] },
  { id: 'b', text: 'a canoe', embedding: [0, 1, 1] },
];
const BIRD = [{ id: 'c', text: 'a bird', embedding: [0, 0, 1] }];

async function project() {
  const root = tempFolder();
  const at = (name) => join(root, name);
  const warnings = [];
  const context = { ...silentContext(), warn: (message) => warnings.push(message) };
  const run = (name, input) => runOperation(name, input, context);
  const store = (rows, out, options = {}) => {
    const lines = rows.map(({ id, text, embedding }) => [id, text, ...embedding].join());
    writeFileSync(at('rows.csv'), ['id,text,x,y,z', ...lines].join('\n'));
    return run('vectors import', { files: [at('rows.csv')], out: at(out), ...options });
  };
  const best = async (index, ...vector) => {
    const options = { index: at(index), vector: Float32Array.from(vector), k: 1, device: 'cpu', reconstruct: false };
    const [[{ id, text }]] = (await searchIndex(options, context)).results;
    return [id, text];
  };
  await store(PETS, 'one/store');
  await run('index build', { sources: [at('one/store')], out: at('one/index') });
  const queries = writeNpy(at('q.npy'), matrixOf([[1, 0, 0]]));
  const evaluate = (index) => run('index eval', { index: at(index), queries });
  const states = async (path) => (await run('inspect', { path: at(path) })).sourceStates.map(({ state }) => state);
  return { at, run, store, best, evaluate, states, warnings };
}

test('after a move, hits have texts, and eval, add and rebuild work', async () => {
  const { at, run, store, best, evaluate, warnings } = await project();
  await run('retrieval duplicates', { source: at('one/store'), out: at('one/pairs') });
  renameSync(at('one'), at('two'));
  expect(await best('two/index', 1, 0, 0)).toEqual(['a', 'a cat']);
  expect((await evaluate('two/index')).recall).toBe(1);
  expect((await run('inspect', { path: at('two/pairs') })).source).toBe(at('two/store'));
  await store(BIRD, 'two/more');
  await run('index add', { index: at('two/index'), sources: [at('two/more')] });
  renameSync(at('two'), at('three'));
  expect(await run('index rebuild', { index: at('three/index') })).toMatchObject({ count: 3, changedSources: [] });
  expect(await best('three/index', 0, 0, 1)).toEqual(['c', 'a bird']);
  expect(warnings).toEqual([]);
});

test('a replaced store gives no texts and no ground truth, even after an addition, until a rebuild', async () => {
  const { at, run, store, best, evaluate, states, warnings } = await project();
  expect(await best('one/index', 1, 0, 0)).toEqual(['a', 'a cat']);
  await store([...BOATS, ...BIRD], 'one/store', { force: true });
  expect(await best('one/index', 1, 0, 0)).toEqual(['a', undefined]);
  expect(warnings).toEqual([expect.stringMatching(/store has changed since it was indexed/)]);
  await run('index add', { index: at('one/index'), sources: [at('one/store')], skipBad: true });
  expect(await best('one/index', 1, 0, 0)).toEqual(['a', undefined]);
  expect(await states('one/index')).toEqual(['changed']);
  expect(await failureOf(evaluate('one/index'))).toMatchObject({ code: 'changed-source' });
  expect((await run('index rebuild', { index: at('one/index') })).changedSources).toEqual([at('one/store')]);
  expect(warnings.at(-1)).toMatch(/Rebuilding from sources that have changed/);
  expect(await best('one/index', 0, -1, 1)).toEqual(['a', 'a submarine']);
  rmSync(at('one/store'), { recursive: true });
  expect(await best('one/index', 0, -1, 1)).toEqual(['a', undefined]);
  expect(warnings.at(-1)).toMatch(/store is gone/);
  expect(await states('one/index')).toEqual(['missing']);
});

test('a store that only grew keeps its texts, and is whole again once it is added', async () => {
  const { at, run, store, best, evaluate, states, warnings } = await project();
  await store(BIRD, 'one/store', { append: true });
  expect(await best('one/index', 1, 0, 0)).toEqual(['a', 'a cat']);
  expect(warnings).toEqual([]);
  expect(await states('one/index')).toEqual(['changed']);
  await run('index add', { index: at('one/index'), sources: [at('one/store')], skipBad: true });
  expect(await best('one/index', 0, 0, 1)).toEqual(['c', 'a bird']);
  expect(await states('one/index')).toEqual(['found']);
  expect((await evaluate('one/index')).recall).toBe(1);
});

test('ids from a file do not take the texts of the store rows with those ids', async () => {
  const { at, run, best } = await project();
  writeFileSync(at('ids.txt'), 'b\na\n');
  await run('index build', { sources: [at('one/store')], ids: at('ids.txt'), out: at('renamed') });
  expect(await best('renamed', 1, 0, 0)).toEqual(['b', undefined]);
});

test('a rebuild names the changed copy that it passes over', async () => {
  const { at, run, store, best } = await project();
  cpSync(at('one'), at('two'), { recursive: true });
  await store(BOATS, 'two/store', { force: true });
  expect(await best('two/index', 1, 0, 0)).toEqual(['a', 'a cat']);
  const rebuilt = await run('index rebuild', { index: at('two/index') });
  expect(rebuilt).toMatchObject({ changedSources: [], passedOver: [at('two/store')] });
});

test('a new shard changes a folder of vectors, for eval and for a map, and a note does not', async () => {
  const { at, run, evaluate } = await project();
  mkdirSync(at('shards'));
  writeNpy(at('shards/0.npy'), clusteredMatrix(200, 3));
  await run('index build', { sources: [at('shards')], out: at('lists'), factory: 'IVF2,Flat', nprobe: 2 });
  writeFileSync(at('shards/notes.md'), 'Made on Monday');
  expect((await evaluate('lists')).recall).toBe(1);
  writeNpy(at('shards/1.npy'), clusteredMatrix(5, 3, 2));
  const refusal = { code: 'changed-source', place: { path: at('shards/1.npy') } };
  expect(await failureOf(evaluate('lists'))).toMatchObject(refusal);
  expect(await failureOf(run('map', { source: at('lists'), out: at('map') }))).toMatchObject(refusal);
});

test('an index without links uses its sources where they were', async () => {
  const { at, run, best, evaluate } = await project();
  const stored = JSON.parse(readFileSync(at('one/index/boxwood.json'), 'utf8'));
  delete stored.links;
  delete stored.options.stores;
  writeFileSync(at('one/index/boxwood.json'), JSON.stringify(stored));
  expect(await best('one/index', 1, 0, 0)).toEqual(['a', 'a cat']);
  expect((await evaluate('one/index')).recall).toBe(1);
  expect((await run('index rebuild', { index: at('one/index') })).changedSources).toEqual([]);
});
