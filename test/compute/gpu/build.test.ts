import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requireBackend } from '../../../core/compute/faiss/find-backend.ts';
import { webGpuBackend } from '../../../core/compute/gpu/backends.ts';
import { GpuCoarseDevice } from '../../../core/compute/gpu/coarse-device.ts';
import { gpuFailure } from '../../../core/compute/gpu/gpu.ts';
import { trainCentroids } from '../../../core/compute/gpu/k-means.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { hasNvidiaDriver } from '../../../core/setup/cuda.js';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { randomMatrix, writeNpy } from '../../support/vectors.ts';
import { listening, needAdapter } from './support.ts';

const vectors = randomMatrix(1500, 16);

async function build(folder, device, options) {
  const [out, context] = [join(folder, device), listening()];
  const sources = [writeNpy(join(folder, 'v.npy'), vectors)];
  return { ...(await runOperation('index build', { sources, out, device, ...options }, context)), ...context };
}

test.for([
  { factory: 'IVF24,Flat', metric: 'l2', nprobe: 3 },
  { factory: 'PCA12,IVF24,SQ8', metric: 'ip', nprobe: 3, blockSize: 1000 },
])('$factory built on the GPU opens in Python, with the recall of one built on the CPU', async (options, context) => {
  await needAdapter(context);
  const folder = tempFolder();
  const [gpu, cpu] = [await build(folder, 'gpu', options), await build(folder, 'cpu', options)];
  expect([gpu.device, cpu.device]).toEqual([expect.stringMatching(/^gpu: /), 'cpu']);
  const [onGpu, onCpu] = python(context)(
    `import faiss, numpy as np
vectors = np.load(args["folder"] + "/v.npy")
queries = np.random.default_rng(0).standard_normal((500, 16), dtype="float32")
result = []
for device in ("gpu", "cpu"):
    index = faiss.read_index(f'{args["folder"]}/{device}/index.faiss')
    truth = faiss.knn(queries, vectors, 10, index.metric_type)[1]
    found = index.search(queries, 10)[1]
    result.append({"count": index.ntotal, "recall": np.mean([len(set(a) & set(b)) / 10 for a, b in zip(truth, found)])})`,
    { folder },
  );
  expect(onGpu.count).toBe(1500);
  // Far above the 3 in 24 of lists that mean nothing, and far from a search of them all.
  expect(onCpu.recall).toSatisfy((recall) => recall > 0.3 && recall < 0.8);
  expect(Math.abs(onGpu.recall - onCpu.recall)).toBeLessThan(0.01);
});

test('k-means finds FAISS’s centroids when it must sample, and when clusters run empty', async (context) => {
  const backend = webGpuBackend(await needAdapter(context));
  const fewValues = randomMatrix(200, 2, { draw: (random) => 1 + 10 * random.below(2) + 100 * random.below(2) });
  for (const [points, lists] of [
    [randomMatrix(900, 2), 3],
    [fewValues, 12],
  ]) {
    const found = await trainCentroids(
      backend,
      toFloat32(points),
      { dim: 2, lists, metric: 'l2', seed: 5 },
      listening(),
    );
    const expected = python(context)(
      `import faiss, numpy as np
means = faiss.Kmeans(2, args["lists"], niter=10, seed=1239)
means.train(np.load(args["points"]))
result = means.centroids.ravel().tolist()`,
      { lists, points: writeNpy(join(tempFolder(), 'points.npy'), points) },
    );
    expect([...found]).toEqual(expected.map((value) => expect.closeTo(value, 3)));
  }
});

test('work that a GPU cannot do stays on the CPU, with a note', async (context) => {
  await needAdapter(context);
  const built = await build(tempFolder(), 'gpu', { factory: 'HNSW8', efSearch: 16 });
  expect([built.device, built.warnings]).toEqual(['cpu', [expect.stringMatching(/^The CPU built this index/)]]);
  const heard = listening();
  const { device, results } = await runOperation('index search', { index: built.path, id: '7', device: 'gpu' }, heard);
  expect([device, results[0].length]).toEqual(['cpu', 10]);
  expect(heard.warnings).toEqual([
    expect.stringMatching(hasNvidiaDriver() ? /stays on the CPU/ : /only exact indexes/),
  ]);
});

test('under auto, a small build looks for no GPU, and the CPU finishes a large one whose GPU fails', async () => {
  const heard = listening();
  const broken = { device: 'gpu: broken', openExact: () => Promise.reject(gpuFailure('the GPU was lost')) };
  const coarse = new GpuCoarseDevice('auto', heard, async () => broken);
  const shape = { lists: 24, dim: 16, metric: 'l2' };
  expect([await coarse.takes('centroids', 1500, shape, heard), heard.warnings]).toEqual([false, []]);
  expect(await coarse.takes('lists', 1e7, { ...shape, lists: 2 ** 20 }, heard)).toBe(true);

  const index = await requireBackend().create('IVF24,Flat', 16, 'l2', heard);
  const takes = coarse.takes.bind(coarse);
  coarse.takes = (step, count) => takes(step, count, { ...shape, lists: 2 ** 20 }, heard);
  await index.train(toFloat32(vectors), { ...heard, coarse });
  await index.add(toFloat32(vectors), undefined, { ...heard, coarse });
  const { labels } = await index.search(toFloat32(vectors).subarray(16, 32), 1, heard);
  index.close();
  expect([labels[0], coarse.device]).toEqual([1n, 'cpu']);
  expect(heard.warnings).toEqual(['Continuing on the CPU, because the GPU was lost']);
});

test('duplicates are found on the GPU as on the CPU', async (context) => {
  await needAdapter(context);
  const source = writeNpy(join(tempFolder(), 'v.npy'), randomMatrix(150, 3));
  const find = (device) => runOperation('retrieval duplicates', { source, threshold: 0.99, device });
  const [gpu, cpu] = [await find('gpu'), await find('cpu')];
  const idsOf = ({ pairs }) => pairs.map(({ a, b }) => `${a} ${b}`).sort();
  expect([gpu.device, cpu.count > 10]).toEqual([expect.stringMatching(/^gpu: /), true]);
  expect(idsOf(gpu)).toEqual(idsOf(cpu));
});
