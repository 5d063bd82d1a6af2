import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { cudaGpuOf } from '../../../core/compute/onnx/cuda-provider.ts';
import { chooseProvider, findModelGpu, onProvider } from '../../../core/compute/onnx/device.ts';
import { Graph } from '../../../core/compute/onnx/graph.ts';
import { openSession } from '../../../core/compute/onnx/session.ts';
import { decodePixels } from '../../../core/formats/photos/pixels.ts';
import { openDetector } from '../../../core/compute/detectors/open-detector.ts';
import { CUDA_WHEELS } from '../../../core/setup/cuda-models.js';
import { hasNvidiaDriver } from '../../../core/setup/cuda.js';
import { cacheFolder, packageRoot } from '../../../core/setup/places.js';
import { ensureTransformers } from '../../../core/setup/transformers.js';
import { checkModels } from '../../../core/tools/doctor/gpus.ts';
import { workspace } from '../../data/vectors/workspace.ts';
import { boxwoodJson } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { jpegOf, writeFiles } from '../../support/photos.ts';
import { readAll } from '../../support/read-vectors.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';
import { writeTinyDetr, writeTinyFasterRcnn } from '../../support/tiny-detectors.ts';
import { writeTinyDinov2 } from '../../support/tiny-dinov2.ts';
import { errorsOf, find, largestError, recordOf } from '../detectors/detecting.ts';
import { listening, needAdapter } from '../gpu/support.ts';

beforeAll(() => void ensureTransformers(), 600_000);

async function photos() {
  const space = workspace();
  return { ...space, source: await writeFiles(space.at('photos'), { 'a.jpg': jpegOf(1), 'b.jpg': jpegOf(2) }) };
}

test.for([
  ['DINOv2', writeTinyDinov2],
  ['an exported model', writeTinyClip],
])("%s gives the CPU's vectors on a GPU, and the result names the device of each block", async ([, write], context) => {
  const { software } = await needAdapter(context);
  const { at, run, source } = await photos();
  const embed = (out, more) =>
    run('vectors embed', { source, model: at('model'), out: at(out), blockSize: 1, ...more });
  write(at('model'));
  expect(await embed('cpu')).toMatchObject({ device: 'cpu', warnings: '' });
  const { device, warnings } = await embed('gpu', { device: 'gpu', blocksOnly: true });
  expect(device).toMatch(/^gpu: /);
  expect(warnings.includes('emulates a GPU')).toBe(software);
  expect((await embed('gpu')).device).toBe(device);
  const [ours, theirs] = [await readAll(at('gpu')), await readAll(at('cpu'))];
  expect(largestError(ours.rows.flat(), theirs.rows.flat())).toBeLessThan(1e-3);
});

test.for([
  ['DETR', writeTinyDetr],
  ['the Faster R-CNN', writeTinyFasterRcnn],
])("%s gives the CPU's regions on a GPU", { timeout: 120_000 }, async ([, write], context) => {
  await needAdapter(context);
  const [spec, pixels] = [
    await find(write(workspace().at('model')), { inputSize: [48, 64] }),
    await decodePixels(await jpegOf(1)),
  ];
  const recordOn = async (provider) => {
    const detector = await openDetector(spec, { provider, threads: 1 });
    return recordOf(detector, pixels).finally(() => detector.close());
  };
  const [ours, theirs] = [await recordOn(await chooseProvider('gpu', listening())), await recordOn('cpu')];
  const pairs = ['norm_bb', 'features', 'soft_labels'].map((name) => [name, [ours[name], theirs[name]]]);
  expect(Math.max(...Object.values(errorsOf(Object.fromEntries(pairs))))).toBeLessThan(2e-3);
});

test('a model that onnxruntime leaves to the CPU does not pass for running on the GPU', async (context) => {
  await needAdapter(context);
  const graph = new Graph();
  // WebGPU has no float64.
  const doubles = graph.op('Cast', [graph.input('x', [1, 1])], { to: 11 });
  graph.output('y', graph.op('Cast', [graph.op('MatMul', [doubles, doubles])], { to: 1 }));
  const square = async (provider) => {
    const session = await openSession(graph.build(), { provider, threads: 1 });
    const { y } = await session.run({ x: { data: Float32Array.of(3), dims: [1, 1] } }).finally(session.close);
    return [provider, y.data[0]];
  };
  const reason = 'WebGPU leaves most of the model to the CPU: MatMul';
  const asHardware = async () => ({ ...(await findModelGpu('any')), software: false });
  const work = listening();
  expect(await failureOf(onProvider('gpu', work, square, asHardware))).toMatchObject({ code: 'gpu-failed', reason });
  expect(await onProvider('auto', work, square, asHardware)).toEqual(['cpu', 9]);
  expect(work.warnings).toEqual([`Continuing on the CPU, because ${reason}`]);
});

test('auto takes no software adapter, and gives the reason of a provider that does not start', async (context) => {
  if (!(await needAdapter(context)).software || hasNvidiaDriver()) context.skip('this machine has a GPU');
  const work = listening();
  expect([await chooseProvider('auto', work), work.warnings]).toEqual(['cpu', []]);
  const absent = async () => ({ provider: 'coreml', device: 'Core ML', software: false });
  expect(await chooseProvider('auto', work, absent)).toBe('cpu');
  expect(work.warnings).toEqual([expect.stringMatching(/^Continuing on the CPU, because Core ML .*backend not found/)]);
  expect(await failureOf(chooseProvider('gpu', work, absent))).toMatchObject({ code: 'gpu-failed' });
  expect(await failureOf(chooseProvider('gpu', work, async () => undefined))).toMatchObject({ code: 'unavailable' });
});

test("an extraction's worker uses the GPU, and onnxruntime keeps no telemetry", async (context) => {
  await needAdapter(context);
  const { at, source } = await photos();
  // Its uploader starts by writing a device id into the user's cache, unless it takes the machine for a CI runner.
  mkdirSync(at('home'));
  const places = { BOXWOOD_HOME: cacheFolder(), HOME: at('home'), XDG_CACHE_HOME: at('home') };
  const env = { ...places, CI: undefined, ORT_DISABLE_TELEMETRY: undefined };
  const extract = (device) => [
    'images',
    'extract',
    source,
    '--model',
    at('model'),
    '--input-size=32,48',
    '--device',
    device,
    '--out',
    at(device),
  ];
  writeTinyDetr(at('model'));
  expect(boxwoodJson(extract('cpu'), { env })).toMatchObject({ count: 2, device: 'cpu' });
  expect(boxwoodJson(extract('gpu'), { env })).toMatchObject({ count: 2, device: expect.stringMatching(/^gpu: /) });
  expect(readdirSync(at('home'), { recursive: true }).filter((name) => /onnxruntime/.test(name))).toEqual([]);
});

const card = (name, capability, driver = '580.65.06') => ({ name, driver, capability, uuid: `GPU-${name}` });
const [H100, L4, V100] = [card('H100', 9), card('L4', 8.9), card('V100', 7)];
const problem = (words) => ({ problem: expect.stringContaining(words) });

test.for([
  [[H100, H100], { CUDA_VISIBLE_DEVICES: '1' }, { name: 'H100', deviceId: 0 }],
  [[H100, H100, H100], { CUDA_VISIBLE_DEVICES: '0,2', LOCAL_RANK: '1' }, { name: 'H100', deviceId: 1 }],
  [[H100, H100], { BOXWOOD_RANK: '3' }, { name: 'H100', deviceId: 1 }],
  [[H100, L4], {}, { name: 'NVIDIA', deviceId: 0 }],
  [[V100, L4], { CUDA_DEVICE_ORDER: 'PCI_BUS_ID' }, { name: 'L4', deviceId: 1 }],
  [[V100, L4], { CUDA_VISIBLE_DEVICES: 'GPU-V' }, problem('compute capability')],
  [[H100], { CUDA_VISIBLE_DEVICES: '' }, problem('hides every GPU')],
  [[H100], { CUDA_VISIBLE_DEVICES: '3' }, problem('names no GPU')],
  [[H100], { SLURM_JOB_ID: '7' }, problem('Slurm')],
  [[card('H100', 9, '550.54.15')], {}, problem('550.54.15')],
  [[V100], {}, problem('compute capability')],
  [[], {}, problem('no GPU')],
])("CUDA is judged by nvidia-smi's list %j and the variables %j", ([gpus, variables, expected]) => {
  expect(cudaGpuOf(gpus, variables)).toEqual(expected);
});

test('the build for CUDA has the version that the binding needs', () => {
  const { packages } = JSON.parse(readFileSync(join(packageRoot, 'core/setup/transformers/lock.json'), 'utf8'));
  expect(CUDA_WHEELS[0]).toBe(`onnxruntime-gpu==${packages['node_modules/onnxruntime-node'].version}`);
});

test('doctor says where models would run, and offers CUDA only where there is a driver', () => {
  const gpu = { device: 'gpu: X (WebGPU)', software: false };
  expect(checkModels(gpu, undefined, false)).toEqual({ name: 'Models', status: 'ok', detail: 'On gpu: X (WebGPU)' });
  expect(checkModels({ ...gpu, software: true }, undefined, false).detail).toMatch(
    /^On the CPU, and with --device gpu/,
  );
  expect(checkModels(gpu, undefined, true).remedy).toContain('--cuda-models');
  expect(checkModels(undefined, { problem: 'it is old' }, true).detail).toMatch(/^On the CPU\..*it is old/);
});
