// What every FAISS backend must do.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { findBackend } from '../../../core/compute/faiss/find-backend.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { numberedIds } from '../../../core/storage/ids.ts';
import { boxwood } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { hitIds, indexBench } from '../../support/indexes.ts';
import { need } from '../../support/prerequisites.ts';
import { bruteForce, randomMatrix, work, writeNpy } from '../../support/vectors.ts';

const matrix = randomMatrix(400, 16);
const vectors = toFloat32(matrix);

function backendFor(context) {
  const backend = findBackend();
  need(context, backend, 'there is no FAISS library');
  return backend;
}

afterEach(() => vi.unstubAllEnvs());

describe.for(['native', 'portable'])('the %s backend', { timeout: 120_000 }, (name) => {
  beforeEach(() => void vi.stubEnv('BOXWOOD_ENGINE', name));

  test('is the one that doctor reports', async (context) => {
    backendFor(context);
    expect((await runOperation('doctor', {})).engine).toBe(name);
  });

  test.for([
    ['Flat', 'ip', {}],
    ['IVF4,Flat', 'l2', { nprobe: 4 }],
    ['HNSW16', 'ip', { efSearch: 400 }],
  ])(
    'gives exact hits from %s by %s when it looks everywhere, also through a file',
    async ([factory, metric, parameters], context) => {
      const backend = backendFor(context);
      const path = join(tempFolder(), '索引 "1".faiss');
      const built = await backend.create(factory, 16, metric, work);
      await built.train(vectors, work);
      await built.add(vectors, undefined, work);
      await built.configure(parameters, work);
      await built.write(path, work);
      const index = await backend.read(path, work);
      expect(index.describe()).toMatchObject({ count: 400, trained: true, parameters });
      const { labels, scores } = await index.search(vectors.subarray(0, 16), 402, work);
      const [truth] = bruteForce(matrix, randomMatrix(1, 16), metric, 5);
      expect([...labels.subarray(0, 5)]).toEqual(truth.map(({ row }) => BigInt(row)));
      expect(scores[1]).toBeCloseTo(truth[1].score, 4);
      expect(labels.at(-1)).toBe(-1n);
      writeFileSync(path, readFileSync(path).subarray(0, 5000));
      expect((await failureOf(backend.read(path, work))).code).toBe('truncated');
    },
  );

  test('builds to a recall, with ids beyond 2^53, and either backend searches the result', async (context) => {
    backendFor(context);
    const { folder, source, queries, build } = indexBench();
    const ids = join(folder, 'ids.txt');
    writeFileSync(
      ids,
      numberedIds(0, 3000)
        .map((row) => 2n ** 62n + row)
        .join('\n'),
    );
    const { path } = await build({ recall: 0.95, ids, blockSize: 1000 });
    expect((await runOperation('index eval', { index: path, queries })).recall).toBeGreaterThan(0.94);
    expect((await runOperation('index add', { index: path, sources: [queries] })).count).toBe(3200);
    vi.stubEnv('BOXWOOD_ENGINE', 'native');
    expect((await hitIds(path, { queries: source, k: 1 }))[9]).toEqual([String(2n ** 62n + 9n)]);
  });

  test('what FAISS refuses, or would crash on, is an error', async (context) => {
    const backend = backendFor(context);
    expect((await failureOf(backend.create('Nonsense', 16, 'ip', work))).reason).toMatch(/^FAISS reports: .*Nonsense/);
    const index = await backend.create('IVF8,Flat', 16, 'l2', work);
    expect((await failureOf(index.train(vectors.subarray(0, 32), work))).message).toMatch(/training points/);
    await index.train(vectors, work);
    const error = await failureOf(index.add(vectors.with(35, NaN), undefined, work));
    expect(error).toMatchObject({ code: 'non-finite', place: { row: 2 } });
  });

  test('a full disk is reported', async (context) => {
    if (!existsSync('/dev/full')) context.skip('this system has no /dev/full');
    const index = await backendFor(context).create('Flat', 16, 'ip', work);
    expect(await failureOf(index.write('/dev/full', work))).toMatchObject({ code: 'disk-full' });
  });
});

test('the portable backend says what it cannot do', async (context) => {
  vi.stubEnv('BOXWOOD_ENGINE', 'portable');
  backendFor(context);
  const { path } = await indexBench(500).build({ factory: 'HNSW8' });
  expect((await failureOf(hitIds(path, { id: '1' }))).message).toMatch(/portable backend cannot reconstruct/);
});

test('a wrong FAISS_ROOT stops only what needs FAISS', () => {
  const { folder, source } = indexBench(50);
  const build = (...flags) =>
    boxwood(['index', 'build', source, '--out', join(folder, 'index'), '--force', ...flags], {
      env: { FAISS_ROOT: folder },
    });
  expect(build().status).toBe(0);
  expect(build('--factory=HNSW8')).toMatchObject({ status: 1, stderr: expect.stringContaining('FAISS_ROOT') });
});

test('another device can supply the centroids and the lists, behind a transform', async (context) => {
  const index = await backendFor(context).create('PCA4,IVF2,Flat', 16, 'l2', work);
  const chosen = Float32Array.of(9, 0, 0, 0, -9, 0, 0, 0);
  const findCentroids = vi.fn(async () => chosen);
  const findLists = vi.fn(async (rows) => new BigInt64Array(rows.length / 4).fill(1n));
  const onDevice = { ...work, coarse: { takes: async () => true, findCentroids, findLists } };
  await index.train(vectors, onDevice);
  const codes = await index.encode(vectors, onDevice);
  expect(findCentroids.mock.calls[0][1]).toEqual({ lists: 2, dim: 4, metric: 'l2' });
  expect(findLists.mock.calls[0].slice(0, 2)).toEqual([findCentroids.mock.calls[0][0], chosen]);
  expect(new Set(codes.filter((_, at) => at % 17 === 0))).toEqual(new Set([1]));
});

test.for([
  ['float16', 'ip'],
  ['float16', 'l2'],
  ['float32', 'ip'],
  ['float32', 'l2'],
])('an exact %s %s index is byte for byte the one that FAISS writes', async ([dtype, metric], context) => {
  const folder = tempFolder();
  const stored = randomMatrix(50, 9, { dtype });
  const sources = [writeNpy(join(folder, 'v.npy'), stored)];
  const { path, factory } = await runOperation('index build', { sources, out: join(folder, 'index'), metric });
  const index = await backendFor(context).create(factory, 9, metric, work);
  await index.add(toFloat32(stored), numberedIds(0, 50), work);
  await index.write(join(folder, 'theirs'), work);
  expect(readFileSync(join(path, 'index.faiss')).equals(readFileSync(join(folder, 'theirs')))).toBe(true);
});

test('a trained index keeps 64-bit ids through a file with any name', async (context) => {
  const backend = backendFor(context);
  const path = join(tempFolder(), '索引 "1".faiss');
  const ids = numberedIds(0, 400).map((row) => 2n ** 62n + row);
  const built = await backend.create('IVF1,Flat', 16, 'l2', work);
  await built.train(vectors, work);
  await built.add(vectors, ids, work);
  await built.write(path, work);
  const index = await backend.read(path, work);
  const { labels } = await index.search(vectors.subarray(0, 16), 5, work);
  expect([...labels]).toEqual(bruteForce(matrix, randomMatrix(1, 16), 'l2', 5)[0].map(({ row }) => ids[row]));
  expect(await index.reconstruct(ids.slice(2, 3), work)).toEqual(vectors.slice(32, 48));
  expect(await failureOf(index.reconstruct(BigInt64Array.of(2n), work))).toMatchObject({ code: 'unknown-key' });
});

test('closing lets a running call finish, and cancelling stops one part-way', async (context) => {
  const index = await backendFor(context).create('HNSW32', 64, 'l2', work);
  const many = toFloat32(randomMatrix(50_000, 64));
  expect((await failureOf(index.add(many, undefined, { signal: AbortSignal.timeout(20) }))).name).toBe('TimeoutError');
  const last = many.subarray(-64 * 100);
  const running = index.search(last, 1, work);
  index.close();
  expect((await running).scores.filter((distance) => distance === 0).length).toBeLessThan(50);
});
