import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { Random } from '../../../core/base/random.ts';
import { TextDb } from '../../../core/data/text/text-db.ts';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { encodeNpy } from '../../../core/formats/arrays/npy.ts';
import { decodeNpz } from '../../../core/formats/arrays/npz.ts';
import { memorySource } from '../../../core/formats/bytes/byte-source.ts';
import { encodePickle, tuple } from '../../../core/formats/python/pickle-writer.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { byHash } from '../../../core/tools/partitions/assign.ts';
import { PartitionedGraph } from '../../../core/tools/partitions/partitioned-graph.ts';
import { failureOf } from '../../support/errors.ts';
import { floats } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

const [COUNT, DIM] = [202, 4];
const partition = (source, options) =>
  runOperation('partition', { source, parts: 4, out: join(tempFolder(), 'parts'), threads: 1, ...options });

/** Four blobs whose members alternate, and an exact index of them. */
async function blobs() {
  const [folder, random] = [tempFolder(), new Random(1)];
  const rows = Array.from({ length: COUNT }, (_, row) =>
    Array.from({ length: DIM }, (_, column) => Math.fround(random.normal() + 20 * Number(row % 4 === column))),
  );
  const [source, index] = [join(folder, 'vectors.npy'), join(folder, 'index')];
  writeFileSync(source, encodeNpy(floats([COUNT, DIM], rows.flat())));
  await runOperation('index build', { sources: [source], metric: 'l2', out: index });
  const distance = (a, b) => rows[a].reduce((sum, value, column) => sum + (value - rows[b][column]) ** 2, 0);
  const nearest = (node) => [...rows.keys()].sort((a, b) => distance(node, a) - distance(node, b)).slice(1, 4);
  return { source, index, rows, edges: rows.flatMap((_, node) => nearest(node).map((other) => [node, other])) };
}

async function shapes() {
  const { folder, recipe } = await runOperation('sample', { out: join(tempFolder(), 'sample'), count: 14, threads: 1 });
  await runOperation('run', { recipe, threads: 1 });
  return ['shapes', 'captions.db', 'index'].map((name) => join(folder, 'built', name));
}

test('torch loads every file, and each node and edge lies in exactly one part', async (context) => {
  const { source, index, rows, edges } = await blobs();
  const [images, text, imageIndex] = await shapes();
  const results = [
    await partition(source, { index, neighbours: 3 }),
    await partition(source, { index, neighbours: 3, by: 'hash', edgesBy: 'destination' }),
    await partition(source, { by: 'range', dtype: 'float16' }),
    await partition(images, { text, index: imageIndex, neighbours: 2, by: 'cluster', parts: 3 }),
  ];
  const code = 'import glt_partitions; result = [glt_partitions.load(root) for root in args]';
  const [bySource, byDestination, edgeless, mixed] = python(context, 'torch')(
    code,
    results.map(({ path }) => path),
  );

  for (const [end, { meta, nodes, edges: loaded }] of [bySource, byDestination].entries()) {
    const { book, features } = nodes.node;
    expect(meta).toEqual({ num_parts: 4, data_cls: 'homo', node_types: null, edge_types: null });
    expect(features).toEqual(rows);
    expect(loaded.node__near__node).toEqual({ ends: edges, book: edges.map((ends) => book[ends[end]]) });
    expect(results[end]).toMatchObject({
      sizes: [51, 51, 50, 50],
      edgeCount: 606,
      cutEdges: edges.filter(([a, b]) => book[a] !== book[b]).length,
    });
  }
  expect(edgeless.nodes.node).toMatchObject({ dtype: 'torch.float16', book: edgeless.nodes.node.book.toSorted() });

  using texts = new TextDb(text);
  const describes = mixed.edges.caption__describes__image.ends;
  expect(mixed.meta.edge_types.map((type) => type[1])).toEqual(['describes', 'rev_describes', 'near']);
  expect(describes).toEqual(texts.ids.map((_, caption) => [caption, Math.floor(caption / 5)]));
  expect(mixed.nodes.caption.book).toEqual(describes.map(([, image]) => mixed.nodes.image.book[image]));
  expect(mixed.nodes.caption.features.map((row) => row.filter(Boolean))).toEqual(
    texts.ids.map((id) => texts.read(id).input_ids),
  );
  expect(results[3].sizes).toEqual([30, 30, 24]);
});

test('clusters are balanced and cut few edges, and a seed fixes the files', async () => {
  const { source, index } = await blobs();
  const [clustered, again, random] = await Promise.all(
    [{ by: 'cluster' }, { by: 'cluster', threads: 2 }, {}].map((options) => partition(source, { index, ...options })),
  );
  expect(clustered.sizes).toEqual([51, 51, 50, 50]);
  expect(clustered.cutEdges / clustered.edgeCount).toBeLessThan(0.05);
  expect(random.cutEdges / random.edgeCount).toBeGreaterThan(0.6);
  expect(snapshot(again.path)).toEqual(snapshot(clustered.path));
  expect(snapshot((await partition(source, { index, seed: 1 })).path)['node_pb.pt']).not.toBe(
    snapshot(random.path)['node_pb.pt'],
  );
});

test('a hash gives an id the same part in any input order', () => {
  const ids = Array.from({ length: 50 }, (_, id) => `id${id}`);
  expect(byHash(ids.toReversed(), 4).reverse()).toEqual(byHash(ids, 4));
});

test("a neighbourhood merged from four parts equals the whole graph's", async () => {
  const { source, index, edges } = await blobs();
  const [reached, followed] = [new Set([5, 6]), []];
  for (let [hop, frontier] = [0, [5, 6]]; hop < 3; hop++) {
    const leaving = [...edges.keys()].filter((eid) => frontier.includes(edges[eid][0]));
    followed.push(...leaving);
    frontier = leaving.map((eid) => edges[eid][1]).filter((node) => !reached.has(node) && reached.add(node));
  }
  const ascending = (values) => [...values].sort((a, b) => a - b);
  const samples = [];
  for (const options of [{}, { by: 'range', parts: 2 }, { by: 'hash', edgesBy: 'destination' }]) {
    const input = {
      partitions: (await partition(source, { index, neighbours: 3, ...options })).path,
      nodes: ['5', '6'],
    };
    const out = join(tempFolder(), 'subgraph.npz');
    await runOperation('neighbourhood', { ...input, fanout: [-1, -1, -1], out });
    const { node, row, col, edge } = Object.fromEntries(
      Array.from(decodeNpz(memorySource(readFileSync(out))), ([name, array]) => [name, toNumbers(array)]),
    );
    expect([node, edge]).toEqual([ascending(reached), ascending(followed)]);
    expect(row.map((position, at) => [node[position], node[col[at]]])).toEqual(edge.map((eid) => edges[eid]));
    samples.push((await runOperation('neighbourhood', { ...input, fanout: [2, 1], seed: 3 })).edges[0]);
  }
  expect(samples).toEqual(Array(3).fill(samples[0]));
  expect(
    Math.max(
      ...Map.groupBy(samples[0].row, (row) => row)
        .values()
        .map(({ length }) => length),
    ),
  ).toBe(2);
});

test('a neighbourhood of a caption reaches its image and its sibling captions', async () => {
  const [images, text] = await shapes();
  const { path } = await partition(images, { text });
  const { nodes } = await runOperation('neighbourhood', { partitions: path, nodes: ['7'], fanout: [-1, -1] });
  expect(nodes.map(({ members }) => members.map(({ id, hop }) => `${id}@${hop}`))).toEqual([
    ['shapes_000000000002.npz@1'],
    ['6@2', '7@0', '8@2', '9@2', '10@2'],
  ]);
});

test('a feature file that was cut, and a META that leaves its folder, are refused', async () => {
  const { source } = await blobs();
  const { path } = await partition(source);
  expect(await runOperation('inspect', { path, key: '3' })).toMatchObject({
    kind: 'partitions',
    count: COUNT,
    record: { node: 3 },
  });
  truncateSync(join(path, 'part1/node_feat/feats.pkl'), 0);
  expect(await failureOf(runOperation('inspect', { path }))).toMatchObject({
    code: 'truncated',
    place: { path: join(path, 'part1/node_feat/feats.pkl') },
  });
  writeFileSync(
    join(path, 'META'),
    encodePickle({ num_parts: 4, data_cls: 'hetero', node_types: ['../x'], edge_types: [tuple('../x', 'r', '../x')] }),
  );
  expect((await failureOf(() => new PartitionedGraph(path))).message).toContain('without path separators');
  expect((await failureOf(partition(source, { parts: 300 }))).message).toContain('202 vectors cannot fill 300 parts');
});

test("PyTorch's checkpoints and appended tensors give the same values, and it reads ours", async (context) => {
  const folder = tempFolder();
  const run = python(context, 'torch');
  const saved = run(
    `
    import pickle, torch
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Embedding(5, 3), torch.nn.Linear(3, 2)).half()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    torch.save({"seq": 9, "epoch": 1, "model_state_dict": {}}, f"{args}/model_seq_9.ckpt")
    torch.save({"seq": 10, "epoch": 1.5, "model_state_dict": model.state_dict(), "optimizer_state_dict": optimizer.state_dict()}, f"{args}/model_seq_10.ckpt")
    open(f"{args}/model_seq_11.ckpt", "wb").write(open(f"{args}/model_seq_10.ckpt", "rb").read()[:500])
    matrix = torch.randn(25, 3)
    with open(f"{args}/feats.pkl", "wb") as file:
        for chunk in torch.chunk(matrix, 3):
            pickle.dump(chunk, file, pickle.HIGHEST_PROTOCOL)
    result = {"embedding": model[0].weight.flatten().tolist(), "matrix": matrix.flatten().tolist()}
    `,
    folder,
  );
  const warnings = [];
  const inspected = await runOperation(
    'inspect',
    { path: folder, key: '0.weight' },
    { ...silentContext(), warn: (text) => warnings.push(text) },
  );
  expect(inspected).toMatchObject({
    kind: 'checkpoints',
    latest: join(folder, 'model_seq_10.ckpt'),
    record: { data: saved.embedding },
  });
  expect(inspected.checkpoints).toMatchObject([
    { seq: 9, epoch: 1 },
    { epoch: 1.5, hasOptimizer: true, tensors: { length: 3 } },
    { seq: 11, error: expect.any(String) },
  ]);
  expect(warnings).toEqual([expect.stringContaining('model_seq_11.ckpt')]);

  const store = await runOperation('vectors import', {
    files: [inspected.latest],
    column: '0.weight',
    out: join(folder, 'store'),
  });
  const outs = ['embedding.pkl', 'matrix.pkl'].map((name) => join(folder, name));
  await runOperation('vectors export', { store: store.path, format: 'tensors', out: outs[0] });
  await runOperation('vectors export', { store: join(folder, 'feats.pkl'), format: 'tensors', out: outs[1] });
  const code = 'import glt_partitions; result = [glt_partitions.appended(path).flatten().tolist() for path in args]';
  expect(run(code, outs)).toEqual([saved.embedding, saved.matrix]);
});
