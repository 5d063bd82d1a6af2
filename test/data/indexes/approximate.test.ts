import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { ndarray, sliceRows } from '../../../core/formats/arrays/ndarray.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { hitIds, indexBench, indexHash } from '../../support/indexes.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { bruteForce, clusteredMatrix, matrixOf, writeNpy } from '../../support/vectors.ts';

const TYPES = [
  'HNSW8',
  'IDMap,HNSW8',
  'HNSW8,SQ8',
  'IVF16,Flat',
  'IVF16,PQ8np',
  'IVF16_HNSW8,SQ8',
  'PCA8,IVF16,SQfp16',
  'IVF16,PQ8x4fs,RFlat',
  'PQ8np',
  'Flat',
];
const bigId = (row) => String(2n ** 62n + BigInt(row));

function writeLines(path, lines) {
  writeFileSync(path, lines.join('\n'));
  return path;
}

test("Python's faiss finds the same hits in every type, with ids beyond 2^53, and sizes are as estimated", async (context) => {
  const { folder, source, queries, build } = indexBench(1500);
  const ids = writeLines(
    join(folder, 'ids.txt'),
    Array.from({ length: 1500 }, (_, row) => bigId(row)),
  );
  const built = [];
  for (const [number, factory] of TYPES.entries()) {
    const result = await build({ factory, ids, metric: number % 2 ? 'ip' : 'l2' }, `${number}`);
    const estimate = await runOperation('index estimate', { sources: [source], factory });
    expect(result).toMatchObject({ count: 1500, dim: 16, factory });
    expect(readFileSync(join(result.path, 'index.faiss')).length / estimate.bytes, factory).toBeCloseTo(0.97, 1);
    built.push(result.path);
  }
  const theirs = python(context)(
    `
    import faiss, numpy as np
    search = lambda path: faiss.read_index(path + "/index.faiss").search(np.load(args["queries"]), 5)[1]
    result = [search(path).astype(str).tolist() for path in args["built"]]`,
    { built, queries },
  );
  for (const [number, index] of built.entries()) {
    const ours = await hitIds(index, { queries, k: 5 });
    const shared = ours.flatMap((hits, query) => hits.filter((id) => theirs[number][query].includes(id)));
    // Equal codes tie, and later versions of FAISS round fast-scan tables differently.
    expect(shared.length, TYPES[number]).toBeGreaterThanOrEqual(TYPES[number].includes('PQ') ? 980 : 998);
    expect(await hitIds(index, { id: bigId(7), k: 1 })).toHaveLength(1);
  }
});

test('our codes are as good as those that FAISS makes with the same centroids', async (context) => {
  const { source, build } = indexBench();
  const { path } = await build({ factory: 'IVF20,PQ4np', nprobe: 4 });
  const equalShare = python(context)(
    `
    import faiss, numpy as np
    index, vectors = faiss.read_index(args["path"] + "/index.faiss"), np.load(args["source"])
    index.make_direct_map()
    result = float(np.isclose(index.reconstruct_n(0, len(vectors)), index.sa_decode(index.sa_encode(vectors)), atol=1e-5).all(1).mean())`,
    { path, source },
  );
  expect(equalShare).toBeGreaterThan(0.998);
});

test.for(['HNSW8', 'OPQ2,IVF8_HNSW4,PQ2x4np'])('%s is the same on any number of threads', async (factory) => {
  const { build } = indexBench(factory === 'HNSW8' ? 3000 : 1300, 8);
  const [one, three] = [await build({ factory, threads: 1 }, '1'), await build({ factory, threads: 3 }, '3')];
  expect(indexHash(three.path)).toBe(indexHash(one.path));
});

test.for([
  { recall: 0.95 },
  { recall: 0.9, metric: 'cosine' },
  { recall: 0.9, memory: '90K' },
  { recall: 0.95, factory: 'HNSW8' },
])('a build with %o reaches its recall on new queries, and keeps its curve', async (options) => {
  const { queries, build } = indexBench();
  const { path, tuning, bytes } = await build(options);
  expect((await runOperation('index eval', { index: path, queries })).recall).toBeGreaterThan(options.recall - 0.02);
  if (options.memory) expect(bytes).toBeLessThan(90 * 1024);
  expect(tuning.curve[0].recall).toBeLessThan(tuning.curve.at(-1).recall);
  expect(await runOperation('inspect', { path })).toMatchObject({ parameters: tuning.parameters, tuning });
});

test('--recall 0.95 on real SIFT vectors holds for queries that were left out', async (context) => {
  const lines = readFileSync(realData(context, 'sift-5k-ngt', 'sift-dataset-5k.tsv'), 'utf8')
    .trim()
    .split('\n');
  const rows = lines.map((line) => line.split('\t').slice(0, 128).map(Number));
  const folder = tempFolder();
  const [base, asked] = [true, false].map((isBase) => matrixOf(rows.filter((_, row) => row % 10 > 0 === isBase)));
  const queries = writeNpy(join(folder, 'q.npy'), asked);
  const truth = bruteForce(base, asked, 'l2', 10);
  const options = { sources: [writeNpy(join(folder, 'v.npy'), base)], out: join(folder, 'index'), metric: 'l2' };
  const { path, bytes, factory } = await runOperation('index build', { ...options, recall: 0.95, memory: '1M' });
  const found = await hitIds(path, { queries });
  const recall =
    truth.flatMap((hits, query) => hits.filter(({ row }) => found[query].includes(`${row}`))).length / 5000;
  expect(factory).toMatch(/^IVF/);
  expect(bytes).toBeLessThan(2 ** 20);
  expect(recall).toBeGreaterThan(0.94);
  expect((await runOperation('index eval', { index: path, queries })).recall).toBeCloseTo(recall, 3);
});

test('a recall that the memory does not allow is reported', async () => {
  const { build, warnings } = indexBench();
  const { tuning } = await build({ recall: 0.95, memory: '56K' });
  expect(tuning.recall).toBeLessThan(0.9);
  expect(warnings.join()).toMatch(/reaches a recall of .*not 95.0%/);
});

test.for([
  [{ factory: 'IVF9000,Flat' }, 'bad-value', /too few vectors .* at least 9,000, and has 300/],
  [{ factory: 'PQ4x10' }, 'bad-value', /too few vectors .* at least 1,024/],
  [{ factory: 'Nonsense' }, 'bad-value', /"Nonsense" is not a factory string/],
  [{ factory: 'IVF4,PQ5' }, 'bad-value', /for 16 dimensions/],
  [{ factory: 'IVF0,Flat' }, 'bad-value', /too small/],
  [{ factory: 'PQ0' }, 'bad-value', /too small/],
  [{ factory: 'PCA32,Flat' }, 'bad-value', /FAISS reports/],
  [{ factory: 'HNSW8', nprobe: 4 }, 'usage', /nprobe cannot be set/],
  [{ memory: '1K' }, 'over-budget', /no index fits in 1.00 KiB/],
])('%o is refused, and leaves nothing', async ([options, code, message]) => {
  const { folder, build } = indexBench(300);
  for (const blockSize of [undefined, 100]) {
    expect(await failureOf(build({ ...options, blockSize }))).toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
    expect(readdirSync(folder).sort()).toEqual(['q.npy', 'v.npy']);
  }
});

test('search parameters hold for one search, and a large k gives fewer hits', async () => {
  const { matrix, queries, build } = indexBench(800);
  const { path } = await build({ factory: 'IVF16,Flat', nprobe: 1 });
  const truth = bruteForce(matrix, clusteredMatrix(200, 16, 2), 'l2', 3).map((hits) => hits.map(({ row }) => `${row}`));
  expect(await hitIds(path, { queries, k: 3, nprobe: 16 })).toEqual(truth);
  const [few] = await hitIds(path, { id: '5', k: 5000 });
  expect(few.length).toBeLessThan(400);
  expect(few).not.toContain('-1');
});

test.for([undefined, 'IVF16,Flat', 'HNSW8'])(
  'a search within some ids of %s finds all of them, in order',
  async (factory) => {
    const { folder, matrix, build } = indexBench(800);
    const ids = writeLines(
      join(folder, 'ids.txt'),
      Array.from({ length: 800 }, (_, row) => `n${row}`),
    );
    const { path } = await build({ factory, ids });
    const chosen = [700, 3, 41, 300];
    const within = writeLines(
      join(folder, 'some.txt'),
      chosen.map((row) => `n${row}`),
    );
    const [ranked] = bruteForce(matrix, sliceRows(matrix, 9, 10), 'l2', 800);
    const expected = ranked.filter(({ row }) => chosen.includes(row)).map(({ row }) => `n${row}`);
    expect(await hitIds(path, { id: 'n9', within })).toEqual([expected]);
    writeLines(within, ['n1', 'absent']);
    expect(await failureOf(hitIds(path, { id: 'n9', within }))).toMatchObject({
      code: 'unknown-key',
      place: { path: within },
    });
  },
);

test.for([undefined, 'IVF8,Flat', 'HNSW8'])('%s takes more vectors, and a rebuild keeps their ids', async (factory) => {
  const { folder, queries, build } = indexBench(500);
  const { path: index } = await build({ factory });
  writeFileSync(join(index, 'notes.txt'), 'mine');
  const sources = [writeNpy(join(folder, 'more.npy'), clusteredMatrix(2, 16, 3))];
  const ids = writeLines(join(folder, 'ids.txt'), [bigId(0), bigId(1)]);
  expect(await runOperation('index add', { index, sources: [queries] })).toMatchObject({ count: 700, added: 200 });
  expect(await runOperation('index add', { index, sources, ids })).toMatchObject({ count: 702 });

  const before = snapshot(folder);
  expect(await failureOf(runOperation('index add', { index, sources, ids }))).toMatchObject({ code: 'duplicate-key' });
  expect(snapshot(folder)).toEqual(before);
  const narrow = [writeNpy(join(folder, 'narrow.npy'), clusteredMatrix(2, 8))];
  expect((await failureOf(runOperation('index add', { index, sources: narrow }))).code).toBe('dimension-mismatch');

  for (const changes of [undefined, {}, { factory: 'IVF4,Flat' }]) {
    if (changes) {
      rmSync(join(index, 'index.faiss'));
      expect(await runOperation('index rebuild', { index, ...changes })).toMatchObject({ count: 702, ...changes });
    }
    expect((await hitIds(index, { queries, k: 1 }))[5]).toEqual(['505']);
    expect(await hitIds(index, { queries: sources[0], k: 1 })).toEqual([[bigId(0)], [bigId(1)]]);
    expect(existsSync(join(index, 'notes.txt'))).toBe(true);
  }
});

test('bad rows are named before training, or skipped with the others keeping their numbers', async () => {
  const { matrix, source, build } = indexBench(500);
  writeNpy(source, ndarray('float32', [500, 16], toFloat32(matrix).with(16 * 7, NaN)));
  expect(await failureOf(build({ factory: 'IVF4,Flat' }))).toMatchObject({ code: 'non-finite', place: { row: 7 } });
  for (const blockSize of [undefined, 128]) {
    const { path, count } = await build({ factory: 'IVF4,Flat', skipBad: true, force: true, blockSize });
    const { record } = await runOperation('inspect', { path, key: '300' });
    expect([count, record.vector.data.map(Math.fround)]).toEqual([499, [...toFloat32(sliceRows(matrix, 300, 301))]]);
  }
});

test.for([undefined, 'IVF4,SQ8', 'HNSW4'])(
  'a flipped bit in %s is always an error, and a crash never',
  async (factory) => {
    const { folder, queries, build } = indexBench(200, 4);
    const { path } = await build({ factory });
    const whole = readFileSync(join(path, 'index.faiss'));
    const codes = new Set();
    for (let offset = 0; offset < whole.length; offset += offset < 200 ? 7 : 211) {
      const damaged = Buffer.from(whole);
      damaged[offset] ^= 4;
      writeFileSync(join(path, 'index.faiss'), damaged);
      codes.add((await failureOf(hitIds(path, { queries }))).code);
      // Without the checksum, changed values pass, and changed structure must not.
      writeFileSync(join(folder, `${offset}.faiss`), damaged);
      await hitIds(join(folder, `${offset}.faiss`), { queries }).catch(({ code }) => codes.add(code));
    }
    expect(codes).toContain('corrupt');
    expect(codes).not.toContain('internal');
  },
);
