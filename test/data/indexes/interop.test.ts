// Python's faiss and NumPy against Boxwood, in both directions.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { randomMatrix, writeNpy } from '../../support/vectors.ts';

/** Follows code that sets `vectors`, `names` and `queries`. */
const FAISS_AND_NUMPY = `
import faiss, os
x, q = vectors.astype(np.float64), queries.astype(np.float64)
if args["metric"] == "cosine":
    x, q = (a / np.linalg.norm(a, axis=1, keepdims=True) for a in (x, q))
exact = ((q[:, None] - x[None]) ** 2).sum(2) if args["metric"] == "l2" else q @ x.T
order = np.argsort(exact if args["metric"] == "l2" else -exact, axis=1, kind="stable")[:, :10]
labels = faiss.read_index(args["index"] + "/index.faiss").search(q.astype(np.float32), 10)[1]
table = args["index"] + "/ids.json"
ids = json.load(open(table))["ids"] if os.path.exists(table) else names
result = {
    "numpy": [[names[row] for row in rows] for rows in order],
    "scores": np.take_along_axis(exact, order, 1).tolist(),
    "faiss": [[ids[label] for label in row] for row in labels],
}`;

const idsOf = (results) => results.map((hits) => hits.map(({ id }) => id));

async function expectAgreement(run, setUp, args) {
  const theirs = run(`import numpy as np\nqueries = np.load(args["queries"])\n${setUp}\n${FAISS_AND_NUMPY}`, args);
  const { results } = await runOperation('index search', { index: args.index, queries: args.queries });
  expect(idsOf(results)).toEqual(theirs.numpy);
  expect(idsOf(results)).toEqual(theirs.faiss);
  const scores = theirs.scores.flat();
  results.flat().forEach(({ score }, slot) => expect(score / scores[slot]).toBeCloseTo(1, 4));
}

const LOAD_NPY = 'vectors = np.load(args["source"])\nnames = [str(row) for row in range(len(vectors))]';

test.for([
  ['float16', 'ip', 'IDMap2,SQfp16'],
  ['float16', 'l2', 'IDMap2,SQfp16'],
  ['float16', 'cosine', 'IDMap2,Flat'],
  ['float32', 'ip', 'IDMap2,Flat'],
  ['float32', 'l2', 'IDMap2,Flat'],
])('faiss, NumPy and Boxwood agree on %s vectors by %s', async ([dtype, metric, factory], context) => {
  const folder = tempFolder();
  const source = writeNpy(join(folder, 'v.npy'), randomMatrix(3000, 50, { dtype }));
  const queries = writeNpy(join(folder, 'q.npy'), randomMatrix(25, 50, { seed: 2 }));
  const built = await runOperation('index build', { sources: [source], out: join(folder, 'index'), metric });
  expect(built).toMatchObject({ count: 3000, dim: 50, factory });
  await expectAgreement(python(context), LOAD_NPY, { source, queries, index: built.path, metric });
});

test('they agree on real CLIP embeddings', async (context) => {
  const source = realData(context, 'clip-text-detic', 'coco_clip_a+cname.npy');
  const { path } = await runOperation('index build', { sources: [source], out: join(tempFolder(), 'index') });
  await expectAgreement(python(context), LOAD_NPY, { source, queries: source, index: path, metric: 'ip' });
});

test.for(['mean', 'regions'])('they agree on a real image DB pooled by %s', async (pool, context) => {
  const source = realData(context, 'reference-imgdb/img_db/coco_train2014/feat_th0.2_max100_min10');
  const folder = tempFolder();
  const queries = writeNpy(join(folder, 'q.npy'), randomMatrix(5, 2048, { draw: (random) => random.fraction() }));
  const { path } = await runOperation('index build', { sources: [source], out: join(folder, 'index'), pool });
  const setUp = `
import lmdb, msgpack, msgpack_numpy
nbb = json.load(open(args["source"] + "/../nbb_th0.2_max100_min10.json"))
with lmdb.open(args["source"], readonly=True, lock=False).begin() as txn:
    read = lambda key: msgpack.loads(txn.get(key.encode()), object_hook=msgpack_numpy.decode)["features"][:nbb[key]]
    features = {key: read(key).astype(np.float64) for key in nbb}
if args["pool"] == "mean":
    vectors, names = np.stack([rows.mean(0) for rows in features.values()]), list(features)
else:
    vectors = np.concatenate(list(features.values()))
    names = [f"{key}#{row}" for key, rows in features.items() for row in range(len(rows))]`;
  await expectAgreement(python(context), setUp, { source, queries, index: path, metric: 'ip', pool });
});

test.for([
  ['IVF16,PQ20np', 'L2'],
  ['IVF16,PQ20np', 'INNER_PRODUCT'],
  ['IVF16,PQ5np', 'L2'],
  ['IDMap,PCA16,IVF16_HNSW8,PQ8np', 'L2'],
  ['IVF16,PQ10x4np', 'L2'],
  ['IVF16,PQ10np,RFlat', 'L2'],
])('searching %s by %s gives the hits and scores of faiss', async ([factory, metric], context) => {
  const [folder, k] = [tempFolder(), 7];
  const source = writeNpy(join(folder, 'v.npy'), randomMatrix(1500, 40));
  const queries = writeNpy(join(folder, 'q.npy'), randomMatrix(150, 40, { seed: 2 }));
  const index = join(folder, 'index.faiss');
  const theirs = python(context)(
    `
    import faiss, numpy as np
    x = np.load(args["source"])
    index = faiss.index_factory(40, args["factory"], getattr(faiss, "METRIC_" + args["metric"]))
    index.train(x)
    index.add(x) if "RFlat" in args["factory"] else index.add_with_ids(x, np.arange(1500) * 3)
    faiss.extract_index_ivf(index).nprobe = 3
    faiss.write_index(index, args["index"])
    scores, ids = index.search(np.load(args["queries"]), args["k"])
    result = {"scores": scores.ravel().tolist(), "ids": ids.astype(str).tolist()}`,
    { source, queries, factory, metric, index, k },
  );
  const { results } = await runOperation('index search', { index, queries, k });
  results.flat().forEach(({ score }, slot) => expect(score / theirs.scores[slot]).toBeCloseTo(1, 4));
  // Sums in another order may swap a near tie.
  const agreeing = idsOf(results).filter((ids, query) => ids.join() === theirs.ids[query].join());
  expect(agreeing.length).toBeGreaterThanOrEqual(148);
});

test("indexes that Python's faiss wrote describe themselves and give its hits", async (context) => {
  const folder = tempFolder();
  const source = writeNpy(join(folder, 'v.npy'), randomMatrix(1000, 16));
  const queries = writeNpy(join(folder, 'q.npy'), randomMatrix(4, 16, { seed: 2 }));
  const factories = ['Flat', 'IDMap,Flat', 'SQfp16', 'SQ8', 'IVF8,Flat', 'IDMap,HNSW16', 'PCA8,IVF4,Flat'];
  const theirs = python(context)(
    `
    import faiss, numpy as np
    x, q = np.load(args["source"]), np.load(args["queries"])
    result = []
    for number, factory in enumerate(args["factories"]):
        index = faiss.index_factory(16, factory)
        index.train(x)
        has_ids = "IDMap" in factory or "IVF" in factory
        index.add_with_ids(x, np.arange(1000) + 2**60) if has_ids else index.add(x)
        faiss.write_index(index, f"{args['folder']}/{number}.bin")
        result.append(index.search(q, 3)[1].astype(str).tolist())`,
    { source, queries, factories, folder },
  );
  for (const [number, factory] of factories.entries()) {
    const index = join(folder, `${number}.bin`);
    const { results } = await runOperation('index search', { index, queries, k: 3, reconstruct: true });
    expect(idsOf(results), factory).toEqual(theirs[number]);
    const [{ id, vector }] = results[0];
    const described = await runOperation('inspect', { path: index, key: id });
    expect(described).toMatchObject({ kind: 'index', count: 1000, dim: 16, metric: 'l2', sources: [] });
    expect(described.record.vector.data).toEqual(vector.data);
    expect((await runOperation('index search', { index, id, k: 1 })).results[0][0].id).toBe(id);
  }
  // One list of eight is probed, so most slots stay empty.
  const { results } = await runOperation('index search', { index: join(folder, '4.bin'), queries, k: 5000 });
  expect(results[0].length).toBeLessThan(1000);
  expect(idsOf(results).flat()).not.toContain('-1');
});

test('an index type that is too new, or binary, is refused by name', async (context) => {
  const folder = tempFolder();
  python(context)(
    `
    import faiss
    faiss.write_index(faiss.index_factory(16, "IDMap,RaBitQ"), args + "/new")
    faiss.write_index(faiss.index_factory(16, "IDMap,HNSW8,SQbf16"), args + "/bf16")
    faiss.write_index_binary(faiss.IndexBinaryFlat(64), args + "/binary")`,
    folder,
  );
  const failure = (name) => failureOf(runOperation('inspect', { path: join(folder, name) }));
  expect(await failure('new')).toMatchObject({ code: 'newer-format', message: expect.stringMatching(/new: .*RaBitQ/) });
  expect((await failure('bf16')).message).toMatch(/scalar quantiser .* cannot read/);
  expect((await failure('binary')).message).toMatch(/binary \(Hamming\)/);
});

test.for([
  ['faiss-langchain', 13, 1536],
  ['clip-retrieval-folder/index/image.index', 9, 512],
])('the real index %s opens and finds its own vectors', async ([name, count, dim], context) => {
  const index = realData(context, name);
  expect(await runOperation('inspect', { path: index })).toMatchObject({ kind: 'index', count, dim });
  const { results } = await runOperation('index search', { index, id: '3', k: 100 });
  expect([results[0].length, results[0][0].id]).toEqual([count, '3']);
});
