// Vectors far from the origin, and values that overflow or vanish.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { needAdapter } from '../../compute/gpu/support.ts';
import { boxwoodJson } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { indexHash } from '../../support/indexes.ts';
import { python } from '../../support/python.ts';
import { bruteForce, matrixOf, randomMatrix, writeNpy } from '../../support/vectors.ts';

const PLACES = {
  near: (value) => value,
  far: (value) => value + 1e4,
  further: (value) => value + 3e5,
  // The mean is near to neither half.
  apart: (value, row) => value + (row % 2 ? 1e4 : -1e4),
};

function bench(change, { count = 3000, dim = 12 } = {}) {
  const folder = tempFolder();
  const [vectors, asked] = [count, 100].map((rows, seed) => {
    const values = toFloat32(randomMatrix(rows, dim, { seed: seed + 1 }));
    return ndarray(
      'float32',
      [rows, dim],
      values.map((value, at) => change(value, Math.floor(at / dim))),
    );
  });
  const [source, queries] = [writeNpy(join(folder, 'v.npy'), vectors), writeNpy(join(folder, 'q.npy'), asked)];
  const index = join(folder, 'index');
  const build = (options) =>
    runOperation('index build', { sources: [source], out: index, metric: 'l2', force: true, ...options });
  const search = async (options) => (await runOperation('index search', { index, queries, ...options })).results;
  let truth;
  function recallOf(lists) {
    truth ??= bruteForce(vectors, asked, 'l2', 10).map((hits) => hits.map(({ row }) => row));
    return lists.flatMap((ids, query) => ids.filter((id) => truth[query].includes(Number(id)))).length / 1000;
  }
  const recall = async (options) => recallOf((await search(options)).map((hits) => hits.map(({ id }) => id)));
  return { folder, source, queries, index, build, search, recall, recallOf };
}

describe('far from the origin', () => {
  test.for([
    ['IVF16,Flat', 'far', 0.75],
    ['IVF16,Flat', 'apart', 0.75],
    ['IVF16,PQ4np', 'far', 0.6],
    ['IVF16,PQ4np', 'further', 0.6],
    ['IVF16,PQ4np', 'apart', 0.6],
    ['IVF16,PQ6x6np', 'further', 0.6],
    ['IVF16,PQ12x4fsr', 'further', 0.6],
    ['IVF16,SQ8', 'far', 0.75],
    ['IVF16,SQfp16', 'further', 0.75],
    ['IVF16_HNSW8,Flat', 'apart', 0.75],
    ['IVF16,PQ4np,RFlat', 'far', 0.6],
    ['IDMap,IVF16,Flat', 'apart', 0.75],
    ['RR12,IVF16,Flat', 'far', 0.75],
  ])('%s, %s, finds what faiss finds in the same file', async ([factory, place, least], context) => {
    const { index, queries, build, search, recallOf } = bench(PLACES[place]);
    await build({ factory, nprobe: 4 });
    const ours = await search();
    // One query at a time and without its precomputed table, faiss sums differences.
    const theirs = python(context)(
      `import faiss, numpy as np
index = faiss.read_index(args["index"] + "/index.faiss")
lists = faiss.downcast_index(faiss.extract_index_ivf(index))
if hasattr(lists, "use_precomputed_table"):
    lists.use_precomputed_table = -1
found = [index.search(query[None], 10) for query in np.load(args["queries"])]
result = {"scores": [float(scores[0, 0]) for scores, _ in found], "ids": [ids[0].tolist() for _, ids in found]}`,
      { index, queries },
    );
    const recall = recallOf(ours.map((hits) => hits.map(({ id }) => id)));
    expect(recall).toBeGreaterThan(least);
    expect(recall).toBeGreaterThan(recallOf(theirs.ids) - 0.01);
    const errors = ours.map(([{ score }], query) => Math.abs(score / theirs.scores[query] - 1));
    expect(Math.max(...errors)).toBeLessThan(0.02);
  });

  test.for(['Flat', 'RR12,Flat', 'HNSW16', 'HNSW16_PQ4np', 'SQ8', 'PQ6np'])(
    '%s is as good as at the origin',
    async (factory) => {
      const recalls = [];
      for (const { build, recall } of [bench(PLACES.near), bench(PLACES.far)]) {
        await build({ factory });
        recalls.push(await recall());
      }
      expect(recalls[1]).toBeGreaterThan(recalls[0] - 0.03);
    },
  );

  test.for(['IVF16,Flat', 'IVF16,Flat,RFlat'])(
    '%s puts each vector in the list that it is sought in',
    async (factory) => {
      const { folder, source, index, build, search } = bench(PLACES.apart);
      const few = writeNpy(
        join(folder, 'few.npy'),
        randomMatrix(1000, 12, { seed: 7, draw: (random) => random.normal() + 1e4 }),
      );
      await build({ factory, nprobe: 1 });
      await runOperation('index add', { index, sources: [few] });
      const scores = [...(await search({ queries: source, k: 1 })), ...(await search({ queries: few, k: 1 }))];
      expect(scores.filter(([hit]) => hit.score !== 0)).toEqual([]);
    },
  );

  test('a type that FAISS itself computes imprecisely there is warned of', async () => {
    const warnings = [];
    for (const place of ['near', 'far']) {
      const { source, index } = bench(PLACES[place], { count: 1000 });
      const context = { ...silentContext(), warn: (message) => warnings.push([place, message]) };
      await runOperation('index build', { sources: [source], out: index, metric: 'l2', factory: 'PCA8,Flat' }, context);
    }
    expect(warnings).toEqual([['far', expect.stringMatching(/far from the origin, where PCA8,Flat may lose/)]]);
  });

  test('plain instructions are as precise, and threads change no byte', async () => {
    const { source, index, build, recall } = bench(PLACES.apart);
    const options = { factory: 'IVF16,PQ4np', nprobe: 4 };
    expect(indexHash((await build({ ...options, threads: 1 })).path)).toBe(
      indexHash((await build({ ...options, threads: 3 })).path),
    );
    const flags = ['--factory', options.factory, '--nprobe', '4', '--metric', 'l2', '--force'];
    boxwoodJson(['index', 'build', source, '--out', index, ...flags], { env: { BOXWOOD_SIMD: 'plain' } });
    expect(await recall()).toBeGreaterThan(0.6);
  });

  test('the portable backend searches as well', async () => {
    const { index, queries, build, recall, recallOf } = bench(PLACES.far);
    await build({ factory: 'IVF16,Flat', nprobe: 4 });
    const { results } = boxwoodJson(['index', 'search', index, '--queries', queries], {
      env: { BOXWOOD_ENGINE: 'portable' },
    });
    expect(recallOf(results.map((hits) => hits.map(({ id }) => id)))).toBe(await recall());
  });

  test('a GPU builds as good an index, and its exact search is exact', async (context) => {
    await needAdapter(context);
    const { build, recall } = bench(PLACES.apart, { count: 1000 });
    await build({ factory: 'IVF16,Flat', nprobe: 4, device: 'gpu' });
    expect(await recall()).toBeGreaterThan(0.75);
    await build();
    expect(await recall({ device: 'gpu' })).toBe(1);
  });
});

describe.for(['cpu', 'gpu'])('exact search on the %s', (device) => {
  test.for([
    ['l2', 1e20, 'non-finite', /q.npy, row 0: a score overflows float32/],
    ['ip', 1e20, 'non-finite', /q.npy, row 0: a score overflows float32/],
    ['l2', 1e-25, 'bad-value', /q.npy, row 0: the scores vanish in float32/],
    ['ip', 1e-25, 'bad-value', /q.npy, row 0: the scores vanish in float32/],
  ])('%s at a scale of %d names the cause', async ([metric, scale, code, message], context) => {
    if (device === 'gpu') await needAdapter(context);
    const { source, index, queries, build, search } = bench((value) => value * scale, { count: 50 });
    await build({ metric });
    expect(await failureOf(search({ device }))).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(await failureOf(search({ device, queries: undefined, id: '3' }))).toMatchObject({
      code,
      place: { key: '3' },
    });
    expect((await failureOf(runOperation('index eval', { index, queries, device }))).code).toBe(code);
    const pairs = runOperation('retrieval duplicates', { source, metric, threshold: 1, device });
    expect(await failureOf(pairs)).toMatchObject({ code, place: { path: source, key: '0' } });
  });

  test.for([1e-8, 1e6, 1e17])(
    'values of about %d, which fp16 cannot hold, give the right hits',
    async (scale, context) => {
      if (device === 'gpu') await needAdapter(context);
      const { build, recall } = bench((value) => value * scale, { count: 300 });
      await build();
      expect(await recall({ device })).toBe(1);
    },
  );
});

test('an overflow is no error beyond the hits, unless it could hide one', async () => {
  const { folder, source, build, search } = bench(PLACES.near, { count: 1 });
  writeNpy(
    source,
    matrixOf([
      [1, 1],
      [3e30, -2e30],
      [2, 2],
    ]),
  );
  const queries = writeNpy(
    join(folder, 'long.npy'),
    matrixOf([
      [0, 0],
      [1e10, 1e10],
    ]),
  );
  await build();
  expect((await search({ queries, k: 2 }))[0].map(({ id }) => id)).toEqual(['0', '2']);
  expect((await failureOf(search({ queries, k: 3 }))).code).toBe('non-finite');
  await build({ metric: 'ip' });
  expect(await failureOf(search({ queries, k: 1 }))).toMatchObject({ code: 'non-finite', place: { row: 1 } });
});

test.for([
  ['IVF16,Flat', 1e20, /could overflow float32/],
  ['HNSW16', 1e20, /could overflow float32/],
  ['IVF16,Flat', 1e-25, /scores vanish in float32/],
  ['SQfp16', 1e5, /overflows the float16 codes/],
  ['IVF16,SQfp16', 1e5, /overflows the float16 codes/],
  ['IDMap,IVF16,SQfp16', 1e5, /overflows the float16 codes/],
  ['HNSW16,SQfp16', 1e5, /overflows the float16 codes/],
  ['SQ8,Refine(SQfp16)', 1e5, /overflows the float16 codes/],
  ['SQfp16', 1e-8, /of about 1e-8, vanish in the float16 codes/],
  ['IVF16,SQfp16', 1e-8, /of about 1e-8, vanish in the float16 codes/],
])('%s refuses values of about %d', async ([factory, scale, message]) => {
  const { index, build } = bench((value) => value * scale, { count: 1000 });
  expect((await failureOf(build({ factory }))).message).toMatch(message);
  expect(existsSync(index)).toBe(false);
});

test.for([
  [1e6, /overflows the float16 codes/],
  [1e20, /could overflow float32/],
])('adding values of about %d to fp16 lists changes nothing', async ([scale, message]) => {
  const { index, build } = bench(PLACES.near, { count: 1000 });
  await build({ factory: 'IVF16,SQfp16' });
  const before = indexHash(index);
  const { source } = bench((value) => value * scale, { count: 5 });
  expect((await failureOf(runOperation('index add', { index, sources: [source] }))).message).toMatch(message);
  expect(indexHash(index)).toBe(before);
});
