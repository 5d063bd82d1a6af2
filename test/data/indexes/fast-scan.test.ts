import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { requireBackend } from '../../../core/compute/faiss/find-backend.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { ndarray, sliceRows } from '../../../core/formats/arrays/ndarray.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { hitIds, indexBench, indexHash, stopClocks } from '../../support/indexes.ts';
import { python } from '../../support/python.ts';
import { bruteForce, clusteredMatrix, writeNpy } from '../../support/vectors.ts';

const bigId = (row) => String(2n ** 62n + BigInt(row));

function writeIds(path, rows) {
  writeFileSync(path, rows.map(bigId).join('\n'));
  return path;
}
const rowsTo = (count) => Array.from({ length: count }, (_, row) => row);

/** Time passes only in searches, by `cost`. */
async function timeSearchesBy(cost) {
  const index = await requireBackend().create('Flat', 1, 'l2', { signal: new AbortController().signal });
  const prototype = Object.getPrototypeOf(index);
  const { search } = prototype;
  const spend = stopClocks();
  vi.spyOn(prototype, 'search').mockImplementation(function (queries, k, work) {
    spend(Math.ceil(cost(work)));
    return search.call(this, queries, k, work);
  });
}

test("Python's faiss finds the same hits and scores with the stored settings, and makes the same codes", async (context) => {
  const { folder, source, queries, build } = indexBench(1500, 24);
  const ids = writeIds(join(folder, 'ids.txt'), rowsTo(1500));
  const types = [
    'IVF16,PQ12x4fs,Refine(SQfp16)',
    'IVF16,PQ12x4fsr,Refine(SQ8)',
    'RR28,IVF16_HNSW8,PQ14x4fsr,Refine(SQfp16)',
    'IVF16,PQ3x4fs,RFlat',
  ];
  const built = [];
  for (const factory of types) {
    for (const metric of ['ip', 'l2']) {
      // So few candidates that any other choice of them would show.
      const options = {
        factory,
        metric,
        nprobe: 3,
        kFactor: 2,
        blockSize: 700,
        ids: built.length % 4 < 2 ? ids : undefined,
      };
      const { path } = await build(options, `${built.length}`);
      await runOperation('index add', { index: path, sources: [queries] });
      built.push(path);
    }
  }
  const theirs = python(context)(
    `
    import faiss, numpy as np
    queries = np.load(args["queries"])
    result = []
    for path in args["built"]:
        index = faiss.read_index(path + "/index.faiss")
        scores, labels = index.search(queries, 10)
        refined = faiss.downcast_index(index.index) if hasattr(index, "id_map") else index
        refined.k_factor = 1
        before = refined.search(queries, 10)[1]
        refined.reset()
        refined.add(np.concatenate([np.load(args["source"]), queries]))
        same = float((refined.search(queries, 10)[1] == before).mean())
        result.append({"scores": scores.tolist(), "ids": labels.astype(str).tolist(), "same": same})`,
    { built, queries, source },
  );
  for (const [number, index] of built.entries()) {
    const { results } = await runOperation('index search', { index, queries });
    const { ids: found, scores, same } = theirs[number];
    const gaps = results.flatMap((hits, query) =>
      hits
        .filter(({ id }) => found[query].includes(id))
        .map(({ id, score }) => score - scores[query][found[query].indexOf(id)]),
    );
    // Three parts give so few sums that many tie.
    expect(gaps.length, index).toBeGreaterThanOrEqual(number < 6 ? 1980 : 1850);
    expect(Math.max(...gaps.map(Math.abs))).toBeLessThan(1e-3);
    expect(same, index).toBeGreaterThan(0.99);
  }
});

test.for(['ip', 'l2'])(
  'with every list and row, an %s search is exact, also for copies and a query of zeros',
  async (metric) => {
    const { folder, matrix, source, build } = indexBench(300);
    const values = toFloat32(matrix);
    for (let row = 1; row < 100; row++) values.copyWithin(row * 16, 0, 16);
    const stored = ndarray('float32', [300, 16], values);
    writeNpy(source, stored);
    const asked = ndarray(
      'float32',
      [3, 16],
      toFloat32(sliceRows(stored, 99, 102))
        .slice()
        .fill(0, 32),
    );
    const queries = writeNpy(join(folder, 'asked.npy'), asked);
    const { path } = await build({ factory: 'IVF7,PQ8x4fsr,RFlat', metric, nprobe: 7, kFactor: 1 });
    const truth = bruteForce(stored, asked, metric, 300).map((hits) => hits.map(({ row }) => `${row}`));
    expect(await hitIds(path, { queries, k: 400 })).toEqual(truth);
    expect((await hitIds(path, { queries, k: 5 })).map((hits) => new Set(hits).size)).toEqual([5, 5, 5]);
  },
);

test('the quickest type wins, holds its recall, serves every command, and is repeated', async () => {
  const { folder, matrix, source, build } = indexBench(10_000);
  const queries = writeNpy(join(folder, 'new.npy'), clusteredMatrix(1000, 16, 5));
  const request = { recall: 0.95, ids: writeIds(join(folder, 'ids.txt'), rowsTo(10_000)), memory: '600K' };
  let favoured = 'refined';
  await timeSearchesBy(({ nprobe = 0, kFactor }) =>
    favoured === 'refined' ? nprobe + (kFactor ?? 1000) : 1000 * (kFactor ? 1 + 1 / kFactor : 0.1),
  );
  const { path: index, factory, tuning } = await build(request);
  const { candidates } = await runOperation('index estimate', { sources: [source], ...request });
  expect(tuning.contest.map((entrant) => entrant.factory)).toEqual(candidates.map((type) => type.factory));
  expect(factory).toMatch(/x4fsr?,Refine\(SQfp16\)/);
  expect(statSync(join(index, 'index.faiss')).size).toBeLessThan(600 * 1024);
  const { recall } = await runOperation('index eval', { index, queries });
  expect(recall).toBeGreaterThan(0.945);
  expect(Math.abs(recall - tuning.recall)).toBeLessThan(0.012);

  const within = writeIds(join(folder, 'some.txt'), [9000, 3, 41]);
  const [ranked] = bruteForce(matrix, sliceRows(matrix, 9, 10), 'l2', 10_000);
  const [hits] = (await runOperation('index search', { index, id: bigId(9), within, reconstruct: true })).results;
  const expected = ranked.map(({ row }) => row).filter((row) => [9000, 3, 41].includes(row));
  expect(hits.map(({ id }) => id)).toEqual(expected.map(bigId));
  expect(hits[0].vector.data[5]).toBeCloseTo(toFloat32(matrix)[expected[0] * 16 + 5], 2);
  expect(await runOperation('check', { paths: [index] })).toMatchObject({ errors: 0 });

  const hash = indexHash(index);
  const asRank = (rank) => build({ ...request, blockSize: 3000, rank, world: 2 }, 'ranks');
  await asRank(1);
  expect(await asRank(0)).toMatchObject({ factory, tuning: { parameters: tuning.parameters } });
  expect(indexHash(join(folder, 'ranks'))).toBe(hash);
  favoured = 'plain';
  await build({ ...request, factory, kFactor: tuning.parameters.kFactor }, 'named');
  await runOperation('index rebuild', { index });
  expect([index, join(folder, 'named')].map(indexHash)).toEqual([hash, hash]);
  expect((await runOperation('index rebuild', { index, recall: 0.95 })).factory).toBe('IVF128,SQfp16');
});

test('refined codes are passed over where they are too coarse, overflow or do not fit', async () => {
  const { matrix, source, build } = indexBench(10_000);
  await timeSearchesBy(({ kFactor }) => (kFactor ? kFactor : 1000));
  for (const shift of [3000, 70_000]) {
    writeNpy(
      source,
      ndarray(
        'float32',
        [10_000, 16],
        toFloat32(matrix).map((value) => value + shift),
      ),
    );
    const { factory, tuning } = await build({ recall: 0.95, force: true });
    expect([factory, tuning.recall > 0.95]).toEqual(['IVF128,SQfp16', true]);
  }
  const typesIn = async (memory) => (await runOperation('index estimate', { sources: [source], memory })).candidates;
  expect((await typesIn('450K')).at(-1).factory).toBe('IVF128,PQ8x4fsr,Refine(SQ8)');
  expect(await typesIn('300K')).toBeUndefined();
});
