import { expect, test } from 'vitest';
import { openGpu, sharedGpu } from '../../../core/compute/gpu/open-gpu.ts';
import { WebGpuSearch } from '../../../core/compute/gpu/webgpu-search.ts';
import { openExactSearch } from '../../../core/compute/search/exact-search.ts';
import { unitRows } from '../../../core/compute/vectors/maths.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { failureOf } from '../../support/errors.ts';
import { matrixOf, randomMatrix, work } from '../../support/vectors.ts';
import { expectCpuHits, needAdapter, smallIntegers } from './support.ts';

/** Up to 16 queries take the sweep kernel, and more the tiled one. */
const FEW = 3;
const MANY = 19;

async function gpuFor(context, settings) {
  const adapter = await needAdapter(context);
  if (!settings) return sharedGpu(adapter);
  const gpu = await openGpu(adapter, settings);
  context.onTestFinished(() => gpu.device.destroy());
  return gpu;
}

async function check(gpu, vectors, queries, metric, k) {
  const search = new WebGpuSearch(gpu, vectors, metric);
  const hits = await search.search(toFloat32(queries), k, work);
  const { residentBytes } = gpu;
  search.close();
  await expectCpuHits(hits, vectors, queries, metric, k);
  return { hits, residentBytes, repeated: search.repeatedQueries };
}

const unit = (matrix) => ndarray('float32', matrix.shape, unitRows(toFloat32(matrix), matrix.shape[1]));

// Each dimension meets each k and each metric, and each k each metric, on both kernels and both types.
test.for([
  [1, 1, 'ip', 2101, MANY, 'float16'],
  [1, 100, 'l2', 2101, FEW, 'float32'],
  [1, 2048, 'cosine', 2101, FEW, 'float32'],
  [50, 1, 'cosine', 1001, 131, 'float32'],
  [50, 100, 'ip', 3001, MANY, 'float32'],
  [50, 2048, 'l2', 2701, 17, 'float16'],
  [512, 1, 'l2', 389, MANY, 'float32'],
  [512, 100, 'cosine', 389, MANY, 'float32'],
  [512, 2048, 'ip', 2691, FEW, 'float16'],
  [2048, 1, 'cosine', 131, FEW, 'float32'],
  [2048, 100, 'l2', 259, MANY, 'float16'],
  [2048, 2048, 'ip', 2101, 1, 'float32'],
])('hits equal the CPU’s: dimension %d, k %d, %s, %d rows, %d queries, %s', async (shape, context) => {
  const [dim, k, metric, count, queryCount, dtype] = shape;
  const matrices = [randomMatrix(count, dim, { dtype }), randomMatrix(queryCount, dim, { seed: 2 })];
  const [vectors, queries] = metric === 'cosine' ? matrices.map(unit) : matrices;
  const { repeated } = await check(await gpuFor(context), vectors, queries, metric === 'l2' ? 'l2' : 'ip', k);
  if (dim > 1) expect(repeated).toBe(0);
});

test.for([FEW, MANY])('all-negative scores are still hits, for %d queries', async (queryCount, context) => {
  const vectors = randomMatrix(301, 50, { draw: (random) => 1 + random.fraction() });
  const queries = randomMatrix(queryCount, 50, { seed: 2, draw: (random) => -1 - random.fraction() });
  const { hits } = await check(await gpuFor(context), vectors, queries, 'ip', 100);
  expect(Math.max(...hits.scores)).toBeLessThan(-50);
});

test.for([
  ['ip', 'float16', MANY],
  ['l2', 'float32', FEW],
])('ties go to the earlier row: %s on %s', async ([metric, dtype, queryCount], context) => {
  const vectors = randomMatrix(1500, 3, { dtype, draw: smallIntegers });
  const queries = randomMatrix(queryCount, 3, { seed: 2, draw: smallIntegers });
  const { hits } = await check(await gpuFor(context), vectors, queries, metric, 70);
  const cpu = await (await openExactSearch(vectors, metric, 'cpu')).search(toFloat32(queries), 70, work);
  expect(hits.labels).toEqual(cpu.labels);
});

test('rows that come worst first all pass through the candidate lists', async (context) => {
  const vectors = matrixOf(Array.from({ length: 2000 }, (_, row) => [row]));
  await check(await gpuFor(context), vectors, matrixOf([[1], [2]]), 'ip', 300);
});

test.for([0, 5])('%d rows fill no more slots than that', async (count, context) => {
  const search = new WebGpuSearch(await gpuFor(context), randomMatrix(count, 4), 'l2');
  const { labels } = await search.search(new Float32Array(4), 8, work);
  expect([...labels].map((label) => label >= 0)).toEqual(Array.from({ length: 8 }, (_, rank) => rank < count));
});

test.for([
  ['differences that fp16 rounds away', 'ip', 'float32', FEW, (random) => 1 + random.normal() * 3e-4],
  ['values past fp16', 'ip', 'float32', FEW, (random) => random.normal() * 1e6],
  ['values below fp16', 'l2', 'float32', FEW, (random) => random.normal() * 1e-9],
  ['float32 far from the origin', 'l2', 'float32', MANY, (random) => 4096 + random.normal() / 64],
  ['fp16 far from the origin', 'l2', 'float16', FEW, (random) => 2000 + smallIntegers(random)],
])('%s get a careful pass, and the same hits', async ([, metric, dtype, queryCount, draw], context) => {
  const [vectors, queries] = [randomMatrix(500, 40, { dtype, draw }), randomMatrix(queryCount, 40, { seed: 2, draw })];
  const { repeated } = await check(await gpuFor(context), vectors, queries, metric, 5);
  expect(repeated).toBe(queryCount);
});

test('a stored vector is at distance 0 from itself', async (context) => {
  const { hits } = await check(await gpuFor(context), randomMatrix(200, 50), randomMatrix(FEW, 50), 'l2', 1);
  expect([...hits.scores]).toEqual([0, 0, 0]);
});

test('a row that holds NaN is no hit, as on the CPU', async (context) => {
  const { hits } = await check(await gpuFor(context), matrixOf([[1], [NaN], [2]]), matrixOf([[1]]), 'ip', 3);
  expect([...hits.labels]).toEqual([2n, 0n, -1n]);
});

test('low limits split the rows and the queries, and stream what is not resident', async (context) => {
  const gpu = await gpuFor(context, { bufferBytes: 20_000, residentBytes: 45_000 });
  const vectors = randomMatrix(1003, 50);
  const { residentBytes } = await check(gpu, vectors, randomMatrix(MANY + FEW, 50, { seed: 2 }), 'l2', 30);
  expect(residentBytes).toBe(2 * 156 * 128);
  expect(gpu.residentBytes).toBe(0);
});

test('when memory runs out during the upload, the rest is streamed', async (context) => {
  const gpu = await gpuFor(context, { bufferBytes: 8192 });
  const allocate = gpu.tryAllocate.bind(gpu);
  let allowed = 14;
  gpu.tryAllocate = async (size) => (allowed-- > 0 ? allocate(size) : undefined);
  const { residentBytes } = await check(gpu, randomMatrix(1003, 50), randomMatrix(FEW, 50, { seed: 2 }), 'ip', 10);
  expect(residentBytes).toBe(2 * 8192);
});

test('an adapter without subgroups or f16 gives the same hits', async (context) => {
  const gpu = await gpuFor(context, { subgroups: false, f16: false });
  await check(gpu, randomMatrix(333, 200), randomMatrix(6, 200, { seed: 2 }), 'l2', 10);
});

test('a shader that does not compile is a failure of the GPU', async (context) => {
  const gpu = await gpuFor(context);
  const compiling = gpu.run(async () => void gpu.device.createShaderModule({ code: 'enable f17;' }));
  expect((await failureOf(compiling)).code).toBe('gpu-failed');
});

test.for([
  ['abs(x.low) < vec4f(6e-5)', /flushes small float16 values/],
  ['(bitcast<vec4u>(x.low) << vec4u(1)) == vec4u(0xff000000)', /does not keep infinities/],
  ['(bitcast<vec4u>(x.low) << vec4u(1)) > vec4u(0xff000000)', /does not keep NaN/],
])('a GPU that reads 0 where %s is refused when it is opened', async ([condition, fault], context) => {
  const adapter = await needAdapter(context);
  const { prototype } = (await import('webgpu')).globals.GPUDevice;
  const compile = prototype.createShaderModule;
  context.onTestFinished(() => void (prototype.createShaderModule = compile));
  prototype.createShaderModule = function ({ code }) {
    const spoilt = `var x = load(id.x, octet); x.low = select(x.low, vec4f(), ${condition});`;
    return compile.call(this, { code: code.replace('let x = load(id.x, octet);', spoilt) });
  };
  expect(await failureOf(openGpu(adapter))).toMatchObject({ code: 'gpu-failed', reason: expect.stringMatching(fault) });
});

test('searches at the same time take turns, and a cancelled one spoils no other', async (context) => {
  const [vectors, queries] = [randomMatrix(700, 20), randomMatrix(FEW, 20, { seed: 2 })];
  const search = new WebGpuSearch(await gpuFor(context), vectors, 'ip');
  const controller = new AbortController();
  const cancelled = failureOf(search.search(toFloat32(queries), 5, { signal: controller.signal }));
  const others = [4, 9].map(async (k) =>
    expectCpuHits(await search.search(toFloat32(queries), k, work), vectors, queries, 'ip', k),
  );
  controller.abort();
  expect((await cancelled).name).toBe('AbortError');
  await Promise.all(others);
  search.close();
});
