import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { openExactSearch } from '../../../core/compute/search/exact-search.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { boxwoodCommand, measure } from '../../bench/harness.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { bruteForce, matrixOf, randomMatrix, work, writeNpy } from '../../support/vectors.ts';

// Sums of small integers are exact in any order, and they tie often.
const smallIntegers = (random) => random.below(7) - 3;

async function search(vectors, queries, metric, k, options = {}) {
  const exact = await openExactSearch(vectors, metric, 'cpu');
  const { scores, labels } = await exact.search(toFloat32(queries), k, { ...work, ...options });
  const hits = Array.from(labels, (row, slot) => ({ row: Number(row), score: scores[slot] + 0 }));
  return Array.from({ length: queries.shape[0] }, (_, query) =>
    hits.slice(query * k, (query + 1) * k).filter(({ row }) => row >= 0),
  );
}

test('hits equal a brute-force search, with ties by row, for any shape', async () => {
  const shapes = fc.record({
    count: fc.integer({ min: 0, max: 300 }),
    dim: fc.integer({ min: 1, max: 70 }),
    queryCount: fc.integer({ min: 1, max: 14 }),
    k: fc.integer({ min: 1, max: 40 }),
    dtype: fc.constantFrom('float16', 'float32'),
    metric: fc.constantFrom('ip', 'l2'),
  });
  await fc.assert(
    fc.asyncProperty(shapes, async ({ count, dim, queryCount, k, dtype, metric }) => {
      const vectors = randomMatrix(count, dim, { dtype, draw: smallIntegers });
      const queries = randomMatrix(queryCount, dim, { seed: 2, draw: smallIntegers });
      expect(await search(vectors, queries, metric, k)).toEqual(bruteForce(vectors, queries, metric, k));
    }),
    { numRuns: 200 },
  );
});

test.for(['ip', 'l2'])('%s scores do not depend on the batch or the thread count', async (metric) => {
  const vectors = randomMatrix(25_000, 100, { dtype: 'float16' });
  const queries = randomMatrix(11, 100, { seed: 2 });
  const together = await search(vectors, queries, metric, 50, { threads: 1 });
  expect(await search(vectors, queries, metric, 50, { threads: 5 })).toEqual(together);
  const first = randomMatrix(1, 100, { seed: 2 });
  expect(await search(vectors, first, metric, 50, { threads: 3 })).toEqual(together.slice(0, 1));
});

test.for([4096, 2 ** 66])('small distances stay exact %d from the origin', async (offset) => {
  const draw = (random) => offset * (1 + smallIntegers(random) / 2 ** 20);
  const [vectors, queries] = [randomMatrix(2000, 40, { draw }), randomMatrix(7, 40, { seed: 2, draw })];
  expect(await search(vectors, queries, 'l2', 5)).toEqual(bruteForce(vectors, queries, 'l2', 5));
});

test('all-negative scores are still hits', async () => {
  const [hits] = await search(matrixOf([[3], [1], [2]]), matrixOf([[-1]]), 'ip', 2);
  expect(hits).toEqual([
    { row: 1, score: -1 },
    { row: 2, score: -2 },
  ]);
});

test('a search that is cancelled gives no hits', async () => {
  const exact = await openExactSearch(randomMatrix(1000, 8), 'ip', 'cpu');
  const controller = new AbortController();
  const running = exact.search(new Float32Array(80), 3, { signal: controller.signal });
  controller.abort();
  expect((await failureOf(running)).name).toBe('AbortError');
});

test.for([
  ['plain', 'ip', 'float16'],
  ['plain', 'l2', 'float32'],
  ['avx2', 'l2', 'float16'],
])('the %s instructions give the same %s hits on %s', async ([level, metric, dtype]) => {
  const folder = tempFolder();
  const vectors = randomMatrix(203, 37, { dtype, draw: smallIntegers });
  const queries = randomMatrix(6, 37, { seed: 2, draw: smallIntegers });
  const out = join(folder, 'index');
  await runOperation('index build', { sources: [writeNpy(join(folder, 'v.npy'), vectors)], out, metric });
  // A batch of five, then one alone.
  const flags = ['--queries', writeNpy(join(folder, 'q.npy'), queries), '--batch-size', 5];
  const { stdout } = await measure(boxwoodCommand(['index', 'search', out, ...flags]), { BOXWOOD_SIMD: level });
  const hits = JSON.parse(stdout).results.map((list) => list.map(({ id, score }) => ({ row: Number(id), score })));
  expect(hits).toEqual(bruteForce(vectors, queries, metric, 10));
});
