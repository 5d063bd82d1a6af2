// The tests that need the real backend run after "npm run setup:cuda", which is too large for an ordinary run.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { batchesOf } from '../../../core/base/threads/pool.ts';
import { cloneToCuda, CudaFlatSearch } from '../../../core/compute/gpu/cuda-search.ts';
import { CudaProcess, findCudaDevices, usableDevices } from '../../../core/compute/gpu/cuda.ts';
import { trainCentroids } from '../../../core/compute/gpu/k-means.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { hasNvidiaDriver, isCudaSetUp } from '../../../core/setup/cuda.js';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { randomMatrix, work, writeNpy } from '../../support/vectors.ts';
import { expectCpuHits, listening } from './support.ts';

/** Without a driver the index stays in the backend's host memory, which tests all but the cloning. */
class Backend extends CudaProcess {
  call(name, ...args) {
    return name === 'toGpus' && !hasNvidiaDriver() ? Promise.resolve() : super.call(name, ...args);
  }
}

test('a refusal and a crash of the backend’s process both come back as errors', async () => {
  const addon = join(tempFolder(), 'addon.cjs');
  writeFileSync(
    addon,
    `exports.devices = () => { throw new Error('no NVIDIA driver was found'); };
     exports.toGpus = () => process.kill(process.pid, 'SIGKILL');`,
  );
  const cuda = new CudaProcess(addon);
  expect((await failureOf(cuda.call('devices'))).message).toMatch(/no NVIDIA driver was found/);
  expect(await failureOf(cuda.call('toGpus', true))).toMatchObject({
    code: 'gpu-failed',
    message: expect.stringMatching(/SIGKILL/),
  });
  expect([cuda.isLost, (await failureOf(cuda.call('devices'))).code]).toEqual([true, 'gpu-failed']);
});

/** Computes as FAISS does on a GPU: distances from float32 norms and products. */
function expandingBackend(rows = [], codes = undefined) {
  const dot = (a, b) => a.reduce((sum, value, column) => Math.fround(sum + value * b[column]), 0);
  const calls = {
    read: () => codes,
    toGpus() {},
    clear: () => void rows.splice(0),
    append(values, dim) {
      rows.push(...batchesOf(values, dim));
      return Math.sqrt(Math.max(...rows.map((row) => dot(row, row))));
    },
    search(queries, k) {
      const hits = [...batchesOf(queries, rows[0].length)].flatMap((query) =>
        rows
          .map((row, label) => ({ label, score: Math.fround(dot(row, row) - 2 * dot(row, query)) + dot(query, query) }))
          .sort((a, b) => a.score - b.score)
          .slice(0, k),
      );
      return {
        scores: Float32Array.from(hits, ({ score }) => score),
        labels: BigInt64Array.from(hits, ({ label }) => BigInt(label)),
      };
    },
  };
  return { call: vi.fn(async (name, ...args) => calls[name](...args)), close: vi.fn() };
}

test('far from the origin, a flat search gives the CPU’s hits though the backend’s distances cancel', async () => {
  const draw = (random) => random.normal() + 1e4;
  const [vectors, queries] = [randomMatrix(500, 12, { draw }), randomMatrix(9, 12, { draw, seed: 2 })];
  const search = new CudaFlatSearch(vectors, 'l2', () => expandingBackend());
  await expectCpuHits(await search.search(toFloat32(queries), 10, work), vectors, queries, 'l2', 10);
});

test('an IVF search fails, for the CPU to take over, where fp16 spoils its hits', async () => {
  async function search(draw) {
    const rows = [...batchesOf(toFloat32(randomMatrix(200, 12, { draw })), 12)];
    return (await cloneToCuda('', { dim: 12, savedProbes: 1 }, expandingBackend(rows))).search(
      Float32Array.from(rows[7]),
      3,
      work,
    );
  }
  expect((await search((random) => random.normal())).labels[0]).toBe(7n);
  for (const [draw, reason] of [
    [(random) => random.normal() + 300, /too far from the origin/],
    [(random) => random.normal() * 1e6, /too large/],
    [(random) => random.normal() * 1e-8, /too small/],
  ]) {
    expect(await failureOf(search(draw))).toMatchObject({ code: 'gpu-failed', reason: expect.stringMatching(reason) });
  }
});

test('a backend that cannot be loaded gives the loader’s reason, and no stack', async () => {
  const addon = join(tempFolder(), 'cuda.node');
  writeFileSync(addon, 'x'.repeat(100));
  const cuda = new CudaProcess(addon);
  const { cause } = await failureOf(cuda.call('devices').finally(() => cuda.close()));
  expect(cause).toMatch(/cuda\.node.*(invalid ELF header|mach-o)/i);
  expect(cause).not.toMatch(/\n\s+at /);
});

const card = (name, major, minor) => ({ name, major, minor });
const [P100, V100, T4, H100, B200] = [
  card('P100', 6, 0),
  card('V100', 7, 0),
  card('T4', 7, 5),
  card('H100', 9, 0),
  card('B200', 10, 0),
];

test.for([
  [[V100], 12090, undefined, [], /V100 has compute capability 7.0, and FAISS has no code/],
  [[B200], 12080, undefined, [], /needs a driver for CUDA 12.9/],
  [[B200], 12090, undefined, [0]],
  [[P100, T4, H100], 12000, undefined, [1, 2]],
  [[P100, T4, H100], 12000, '1', [2]],
  [[H100, H100], 12000, '2', [0]],
])('of %j with driver %d, rank %s takes %j', ([gpus, driver, rank, numbers, problem]) => {
  vi.stubEnv('LOCAL_RANK', rank);
  onTestFinished(vi.unstubAllEnvs);
  const found = usableDevices({ driver, gpus });
  expect(found).toMatchObject({ numbers, names: numbers.map((number) => gpus[number].name) });
  expect(found.problem).toEqual(problem && expect.stringMatching(problem));
});

test.for([
  [{ parts: 64 }, undefined],
  [{ parts: 128 }, /bytes, and these have 128/],
  [{ bits: 4 }, /8 bits/],
  [{ byResidual: false }, /residuals/],
  [{ polysemous: true }, /polysemous/],
])('PQ codes with %j are judged before FAISS clones them', async ([change, refusal]) => {
  const backend = expandingBackend([], { parts: 8, bits: 8, byResidual: true, polysemous: false, ...change });
  const found = await cloneToCuda('', { dim: 12, savedProbes: 1 }, backend);
  if (refusal) expect(found).toMatch(refusal);
  expect(backend.call.mock.calls.some(([name]) => name === 'toGpus')).toBe(!refusal);
});

test('many queries go in short messages, and their hits come back in order', async () => {
  const [vectors, queries] = [randomMatrix(2, 2), randomMatrix(2100, 2, { seed: 2 })];
  const [flat, lists] = [expandingBackend(), expandingBackend()];
  const sizes = ({ call }) => call.mock.calls.filter(([name]) => name === 'search').map(([, sent]) => sent.length / 2);
  const hits = await new CudaFlatSearch(vectors, 'l2', () => flat).search(toFloat32(queries), 2048, work);
  const firsts = (values) => values.filter((_, slot) => slot % 2048 === 0);
  await expectCpuHits({ scores: firsts(hits.scores), labels: firsts(hits.labels) }, vectors, queries, 'l2', 1);
  expect(sizes(flat)).toEqual([1639, 461]);

  const file = await cloneToCuda('', { dim: 2, savedProbes: 1 }, lists);
  lists.call.mockImplementation(async (_name, sent, k) => ({
    scores: new Float32Array((sent.length / 2) * k).map((_, slot) => sent[2 * Math.floor(slot / k)]),
    labels: new BigInt64Array((sent.length / 2) * k),
  }));
  const { scores } = await file.search(toFloat32(queries), 2048, work);
  expect([sizes(lists), firsts(scores)]).toEqual([[2048, 52], toFloat32(queries).filter((_, at) => at % 2 === 0)]);
});

test('k-means keeps one process through its rounds, and finds what fresh ones find', async () => {
  async function train(adapt) {
    const started = [];
    const start = () => started[started.push(expandingBackend()) - 1];
    const backend = { openExact: async (...held) => Object.assign(new CudaFlatSearch(...held, start), adapt) };
    const plan = { dim: 4, lists: 5, metric: 'l2', seed: 0 };
    const centroids = await trainCentroids(backend, toFloat32(randomMatrix(200, 4)), plan, listening());
    return { centroids, closes: started.map(({ close }) => close.mock.calls.length) };
  }
  const [kept, fresh] = [await train({}), await train({ replace: undefined })];
  expect([kept.closes, fresh.closes.length]).toEqual([[1], 10]);
  expect(kept.centroids).toEqual(fresh.centroids);
});

test.runIf(isCudaSetUp() && !hasNvidiaDriver())('with no driver, the real backend says so and lives', async () => {
  expect(await findCudaDevices()).toMatchObject({ names: [], problem: 'no NVIDIA driver was found' });
  const cuda = new CudaProcess();
  await cuda.call('append', new Float32Array(8), 4, false);
  expect((await failureOf(cuda.call('toGpus', true, [0]))).message).toMatch(/no NVIDIA driver/);
  expect(cuda.isLost).toBe(false);
  cuda.close();
});

test.runIf(isCudaSetUp()).for([
  ['ip', 1, 1],
  ['l2', 1, 1],
  ['ip', 1e6, 2],
])('flat %s search at scale %d gives the CPU’s hits from %d copies', async ([metric, scale, copies]) => {
  const draw = (random) => scale * random.normal();
  const [vectors, queries] = [randomMatrix(3001, 50, { draw }), randomMatrix(9, 50, { seed: 2 })];
  let started = 0;
  const search = new CudaFlatSearch(vectors, metric, () => (started++, new Backend()));
  const hits = await search.search(toFloat32(queries), 100, work).finally(() => search.close());
  await expectCpuHits(hits, vectors, queries, metric, 100);
  expect(started).toBe(copies);
});

test.runIf(isCudaSetUp())(
  'IVF files keep their ids and hits in fp16, and other types are declined',
  async (context) => {
    const folder = tempFolder();
    const vectors = writeNpy(join(folder, 'v.npy'), randomMatrix(1000, 16));
    const factories = ['IVF8,Flat', 'IDMap,PCA8,IVF8,SQ8', 'IDMap,HNSW8', 'IVF8,PQ4x4'];
    const expected = python(context)(
      `import faiss, numpy as np
vectors, result = np.load(args["vectors"]), []
for number, factory in enumerate(args["factories"]):
    index = faiss.index_factory(16, factory)
    index.train(vectors)
    index.add_with_ids(vectors, np.arange(1000) * 7 + 2**40)
    faiss.write_index(index, f'{args["folder"]}/{number}.faiss')
    if 'IVF' in factory:
        faiss.extract_index_ivf(index).nprobe = 3
    result.append(index.search(vectors[:4], 3)[1].ravel().tolist())`,
      { vectors, factories, folder },
    );
    for (const number of [0, 1]) {
      const search = await cloneToCuda(join(folder, `${number}.faiss`), { dim: 16, savedProbes: 1 }, new Backend());
      const { labels } = await search
        .search(toFloat32(randomMatrix(4, 16)), 3, { ...work, nprobe: 3 })
        .finally(() => search.close());
      expect(Array.from(labels, Number)).toEqual(expected[number]);
    }
    const refusal = (name) => cloneToCuda(join(folder, name), { dim: 16, savedProbes: 1 }, new Backend());
    expect(await refusal('2.faiss')).toMatch(/holds only Flat, IVF/);
    expect(await refusal('3.faiss')).toMatch(/8 bits a part, and these have 4/);
  },
);
