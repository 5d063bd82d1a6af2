import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findAdapter } from '../../../core/compute/gpu/adapter.ts';
import { webGpuBackend } from '../../../core/compute/gpu/backends.ts';
import { gainsFromGpu } from '../../../core/compute/gpu/choice.ts';
import { sharedGpu } from '../../../core/compute/gpu/open-gpu.ts';
import { DeviceSearch, exactJob } from '../../../core/compute/search/device-search.ts';
import { openExactSearch } from '../../../core/compute/search/exact-search.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { hasNvidiaDriver } from '../../../core/setup/cuda.js';
import { checkCuda } from '../../../core/tools/doctor/gpus.ts';
import { boxwood } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { randomMatrix, writeNpy } from '../../support/vectors.ts';
import { expectCpuHits, listening, needAdapter } from './support.ts';

const vectors = randomMatrix(2500, 8, { dtype: 'float16' });
const queries = randomMatrix(2, 8, { seed: 2 });
/** So many that one query is a large job. */
const LARGE = 1e15;

async function indexAndQueries(metric = 'ip') {
  const folder = tempFolder();
  const index = join(folder, 'index');
  await runOperation('index build', { sources: [writeNpy(join(folder, 'v.npy'), vectors)], out: index, metric });
  return { index, queries: writeNpy(join(folder, 'q.npy'), queries) };
}

/** A search that takes the adapter for hardware, and its job for one of this size. */
async function pretending(context, choice, productsPerQuery) {
  const adapter = await needAdapter(context);
  const asked = [];
  const findBackend = async () => (asked.push(choice), { ...webGpuBackend(adapter), software: false });
  const job = { ...exactJob(vectors, 'ip'), productsPerQuery };
  const search = new DeviceSearch(job, await openExactSearch(vectors, 'ip', 'cpu'), choice, findBackend);
  context.onTestFinished(() => search.close());
  const work = { ...listening(), threads: 1 };
  const run = async (k = 5) => {
    await expectCpuHits(await search.search(toFloat32(queries), k, work), vectors, queries, 'ip', k);
    return search.device;
  };
  return { run, asked, warnings: work.warnings, gpu: () => sharedGpu(adapter) };
}

test('the command line finds an adapter by itself, names it, and exits cleanly', async (context) => {
  const { name, software } = await needAdapter(context);
  const input = await indexAndQueries('cosine');
  const run = boxwood(['index', 'search', input.index, '--queries', input.queries, '--device', 'gpu', '--json']);
  expect(run.status).toBe(0);
  const { device, results } = JSON.parse(run.stdout);
  expect(device).toMatch(/^gpu: /);
  if (software) expect(run.stderr).toMatch(new RegExp(`^warning: gpu: ${name} .*software.* emulates a GPU`, 'm'));
  const cpu = await runOperation('index search', { ...input, device: 'cpu' });
  const near = ({ id, score }) => ({ id, score: expect.closeTo(score, 5) });
  expect(results).toEqual(cpu.results.map((hits) => hits.map(near)));
});

test('without an adapter, --device gpu fails and says what to do', async (context) => {
  if (process.platform !== 'linux' || hasNvidiaDriver()) context.skip('this GPU cannot be hidden');
  const { index } = await indexAndQueries();
  const env = { VK_DRIVER_FILES: join(tempFolder(), 'none.json') };
  const run = boxwood(['index', 'search', index, '--id', '0', '--device', 'gpu', '--json'], { env });
  expect([run.status, JSON.parse(run.stdout).error.code]).toEqual([1, 'unavailable']);
  expect(run.stderr).toMatch(/no GPU was found.*--device cpu/s);
});

test('auto never takes a software adapter, however large the job', async (context) => {
  if (!(await needAdapter(context)).software || hasNvidiaDriver()) context.skip('this machine has a GPU');
  expect(await findAdapter('hardware')).toBeUndefined();
  const [search, work] = [await openExactSearch(vectors, 'ip', 'auto'), listening()];
  await search.prepare(LARGE, 5, work);
  await search.search(toFloat32(queries), 5, work);
  expect([search.device, work.warnings]).toEqual(['cpu', []]);
});

test('on eight cores, 1,000 queries on 1M × 512 gain from a GPU and one does not', () => {
  expect([1, 1000].map((count) => gainsFromGpu(count * 512e6, 1024e6, 8))).toEqual([false, true]);
});

test('auto looks for no GPU until small searches add up to a large job', async (context) => {
  const { run, asked } = await pretending(context, 'auto', 4e9);
  expect([await run(), asked]).toEqual(['cpu', []]);
  expect(await run()).toMatch(/^gpu: /);
});

test('under auto, a lost device falls back to the CPU with one warning', async (context) => {
  const { run, warnings, gpu } = await pretending(context, 'auto', LARGE);
  expect(await run()).toMatch(/^gpu: /);
  (await gpu()).device.destroy();
  expect([await run(), await run()]).toEqual(['cpu', 'cpu']);
  expect(warnings).toEqual([expect.stringMatching(/^Continuing on the CPU, because the GPU was lost/)]);
});

test('exhausted memory falls back under auto, and is an error under gpu', async (context) => {
  const [auto, demanded] = [await pretending(context, 'auto', LARGE), await pretending(context, 'gpu', 1)];
  const gpu = await auto.gpu();
  gpu.tryAllocate = async () => undefined;
  expect(await auto.run()).toBe('cpu');
  expect(auto.warnings).toEqual(['Continuing on the CPU, because the GPU ran out of memory']);
  expect((await failureOf(demanded.run())).code).toBe('gpu-failed');
  delete gpu.tryAllocate;
  expect(await demanded.run()).toMatch(/^gpu: /);
});

test('under gpu, a device that was lost between searches is opened again', async (context) => {
  const { run, gpu } = await pretending(context, 'gpu', 1);
  await run();
  const { device } = await gpu();
  device.destroy();
  await device.lost;
  expect(await run()).toMatch(/^gpu: /);
});

test('k past 2,048 goes to the CPU under auto, and is refused under gpu', async (context) => {
  const [auto, demanded] = [await pretending(context, 'auto', LARGE), await pretending(context, 'gpu', 1)];
  expect(await auto.run(2049)).toBe('cpu');
  expect(auto.warnings).toEqual([expect.stringMatching(/at most 2,048 hits/)]);
  expect((await failureOf(demanded.run(2049))).code).toBe('limit-exceeded');
});

test('doctor lists the adapter, and says whether it is software', async (context) => {
  const { name, software } = await needAdapter(context);
  const { devices, checks } = await runOperation('doctor', {});
  expect(devices).toContainEqual({ type: 'gpu', name, engine: 'webgpu', software });
  expect(checks.find((check) => check.name === 'WebGPU').status).toBe(software ? 'warning' : 'ok');
});

test('doctor offers the CUDA command only where there is a driver', () => {
  expect(checkCuda({ names: [] }, true, false).remedy).toMatch(/npm run setup:cuda/);
  expect(checkCuda({ names: [] }, false, false)).toEqual({
    name: 'CUDA',
    status: 'ok',
    detail: expect.stringMatching(/^No NVIDIA driver/),
  });
});
