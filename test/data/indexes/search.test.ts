import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findBackend } from '../../../core/compute/faiss/find-backend.ts';
import { VectorIndex } from '../../../core/data/indexes/vector-index.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { need } from '../../support/prerequisites.ts';
import { matrixOf, randomMatrix, work, writeNpy } from '../../support/vectors.ts';

async function makeIndex(vectors = randomMatrix(6, 2), folder = tempFolder()) {
  const source = writeNpy(join(folder, 'v.npy'), vectors);
  const { path } = await runOperation('index build', { sources: [source], out: join(folder, 'index'), force: true });
  return { folder, source, index: path };
}

async function makeGraphIndex(context) {
  need(context, findBackend(), 'there is no FAISS library');
  const path = join(tempFolder(), 'graph.index');
  const index = await findBackend().create('HNSW4', 2, 'l2', work);
  await index.add(toFloat32(randomMatrix(6, 2)), undefined, work);
  await index.write(path, work);
  return path;
}

test('a k above the count gives every vector once, in batches of any size', async () => {
  const { index, source } = await makeIndex();
  const found = await runOperation('index search', { index, queries: source, k: 1e9 });
  expect(found).toMatchObject({ device: 'cpu', metric: 'ip', searchMs: expect.any(Number) });
  expect(found.results.map((hits) => hits.map(({ id }) => id).sort())).toEqual(Array(6).fill([...'012345']));
  const batched = await runOperation('index search', { index, queries: source, batchSize: 4 });
  expect(batched.results).toEqual(found.results);
});

test('an index that was rebuilt is opened afresh', async () => {
  const { folder, index } = await makeIndex(matrixOf([[2]]));
  const search = async () => (await runOperation('index search', { index, id: '0', reconstruct: true })).results;
  expect(await search()).toEqual([[{ id: '0', score: 4, vector: { dtype: 'float32', shape: [1], data: [2] } }]]);
  await makeIndex(matrixOf([[3]]), folder);
  expect(await search()).toMatchObject([[{ score: 9 }]]);
});

test('an index closed during a search stays usable until the search ends', async (context) => {
  const index = new VectorIndex(await makeGraphIndex(context));
  const running = index.use({ ...work, device: 'cpu' }, async (loaded) => {
    await loaded.search(new Float32Array(2), 1, work);
    return loaded.search(new Float32Array(2), 6, work);
  });
  index.close();
  expect((await running).labels.toSorted()).toEqual(BigInt64Array.of(0n, 1n, 2n, 3n, 4n, 5n));
});

test.for([
  [
    'dimension-mismatch',
    { queries: matrixOf([[1, 2, 3]]) },
    /q.npy: the queries have 3 dimensions, but the index has 2/,
  ],
  ['non-finite', { queries: matrixOf([[1, NaN]]) }, /q.npy, row 0: column 1 is NaN/],
  ['empty-input', { queries: randomMatrix(0, 2) }, /q.npy: it holds no queries/],
  ['unknown-key', { id: '6' }, /index, key "6": the index has no such id/],
  ['unknown-key', { id: 'cat' }, /index, key "cat"/],
  ['usage', {}, /one of --queries, --id, --text and --image/],
])('a bad search is a clear %s error: %#', async ([code, input, message]) => {
  const { folder, index } = await makeIndex();
  const queries = input.queries && writeNpy(join(folder, 'q.npy'), input.queries);
  const error = await failureOf(runOperation('index search', { index, ...input, queries }));
  expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
});

test('a file that is no index says what it is', async () => {
  const { folder, source, index } = await makeIndex();
  const reasonFor = async (path) => (await failureOf(runOperation('index search', { index: path, id: '0' }))).message;
  expect(await reasonFor(source)).toMatch(/v.npy: not a FAISS index: it is an npy array/);
  expect(await reasonFor(folder)).toMatch(/not a FAISS index: .*it holds index, v.npy/);
  writeFileSync(join(index, 'index.faiss'), 'version https://git-lfs.github.com/spec/v1\n');
  expect(await reasonFor(index)).toMatch(/index.faiss: .*Git LFS pointer/);
});

test('an index cut off anywhere is reported as truncated', async (context) => {
  const { folder, index } = await makeIndex(randomMatrix(3, 2, { dtype: 'float16' }));
  for (const file of [join(index, 'index.faiss'), await makeGraphIndex(context)]) {
    const bytes = readFileSync(file);
    for (let length = 8; length < bytes.length; length += 7) {
      const path = join(folder, 'cut');
      writeFileSync(path, bytes.subarray(0, length));
      expect(await failureOf(runOperation('inspect', { path }))).toMatchObject({ code: 'truncated', place: { path } });
    }
  }
});

test('a flipped bit in an exact index gives hits or a clear error', async () => {
  const { folder, index, source } = await makeIndex(randomMatrix(3, 2, { dtype: 'float16' }));
  const bytes = readFileSync(join(index, 'index.faiss'));
  const outcomes = new Set();
  for (let offset = 0; offset < bytes.length; offset++) {
    const path = join(folder, `flipped-${offset}`);
    writeFileSync(path, Uint8Array.from(bytes).with(offset, bytes[offset] ^ 0x40));
    const search = runOperation('index search', { index: path, queries: source });
    outcomes.add(await search.then(() => 'hits').catch(({ code }) => code));
  }
  expect(outcomes).toContain('corrupt');
  expect(outcomes).not.toContain('internal');
});
