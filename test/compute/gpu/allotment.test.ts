import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { ownCores } from '../../../core/base/threads/node-share.ts';
import { webGpuAllotment } from '../../../core/compute/gpu/allotment.ts';
import { READY_MARKER } from '../../../core/setup/steps.js';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { listening } from './support.ts';

const cards = (...names) => names.map((name, index) => ({ name, uuid: `GPU-${index}f` }));
const [ONE, FOUR, UNLIKE] = [cards('A'), cards('A', 'A', 'A', 'A'), cards('A', 'B')];
const STEP = { SLURM_JOB_ID: '7', SLURM_STEP_GPUS: '2,3', SLURM_STEP_TASKS_PER_NODE: '2(x3)', SLURM_LOCALID: '1' };

test.for([
  [{}, FOUR, undefined],
  [{ CUDA_VISIBLE_DEVICES: '3' }, FOUR, 'GPU-3f'],
  [{ CUDA_VISIBLE_DEVICES: 'GPU-1' }, UNLIKE, 'GPU-1f'],
  [{ CUDA_VISIBLE_DEVICES: '1', CUDA_DEVICE_ORDER: 'PCI_BUS_ID' }, UNLIKE, 'GPU-1f'],
  [{ CUDA_VISIBLE_DEVICES: '2,-1,0', LOCAL_RANK: '1' }, FOUR, 'GPU-2f'],
  [{ LOCAL_RANK: '5', RANK: '14', WORLD_SIZE: '16' }, FOUR, 'GPU-1f'],
  [{ RANK: '2', WORLD_SIZE: '4' }, FOUR, 'GPU-2f'],
  [{ LOCAL_RANK: '1' }, UNLIKE, 'GPU-1f'],
  [{ ...STEP, CUDA_VISIBLE_DEVICES: '2,3' }, FOUR, 'GPU-3f'],
  [{ ...STEP, CUDA_VISIBLE_DEVICES: '0' }, ONE, undefined],
  [STEP, cards('A', 'A'), 'GPU-1f'],
  [STEP, FOUR, /only some of the GPUs/],
  [{ SLURM_JOB_ID: '7' }, ONE, /Slurm job has no GPU/],
  [{ SLURM_JOB_ID: '7', CUDA_VISIBLE_DEVICES: 'NoDevFiles' }, ONE, /Slurm job has no GPU/],
  [{ CUDA_VISIBLE_DEVICES: '' }, ONE, /hides every GPU/],
  [{ CUDA_VISIBLE_DEVICES: '-1' }, [], /hides every GPU/],
  [{ CUDA_VISIBLE_DEVICES: '1' }, ONE, /names no GPU/],
  [{ CUDA_VISIBLE_DEVICES: 'MIG-1' }, ONE, /MIG/],
  [{ CUDA_VISIBLE_DEVICES: '1' }, UNLIKE, /PCI_BUS_ID/],
  [{ ROCR_VISIBLE_DEVICES: '1' }, [], /which GPU ROCR_VISIBLE_DEVICES allows/],
])('with %j among %j, WebGPU gets %s', ([variables, gpus, expected]) => {
  expect(webGpuAllotment(variables, () => gpus, 'linux')).toEqual(
    expected instanceof RegExp ? { withheld: expect.stringMatching(expected) } : { uuid: expected },
  );
});

test.for([
  [{}, 64],
  [{ SLURM_CPUS_PER_TASK: '6', SLURM_CPUS_ON_NODE: '12', SLURM_STEP_TASKS_PER_NODE: '2' }, 6],
  [{ SLURM_CPUS_ON_NODE: '16', SLURM_STEP_TASKS_PER_NODE: '4(x2),3' }, 4],
  [{ SLURM_CPUS_ON_NODE: '16', SLURM_STEP_TASKS_PER_NODE: '4', SLURM_PTY_PORT: '1' }, 16],
  [{ SLURM_CPUS_PER_TASK: '128' }, 64],
  [{ LOCAL_WORLD_SIZE: '8', OMP_NUM_THREADS: '1' }, 8],
  [{ LOCAL_WORLD_SIZE: '8', SLURM_CPUS_PER_TASK: '32' }, 4],
  [{ LOCAL_WORLD_SIZE: '100' }, 1],
  [{ OMP_NUM_THREADS: '1' }, 1],
  [{ OMP_NUM_THREADS: '0', SLURM_CPUS_PER_TASK: 'many', LOCAL_WORLD_SIZE: '' }, 64],
])('with %j, a process takes %d of 64 cores', ([variables, expected]) => {
  expect(ownCores(variables, 64)).toBe(expected);
});

afterEach(() => void vi.unstubAllEnvs());

const H100 = { create: () => ({ requestAdapter: async () => ({ info: { device: 'nvidia-h100' } }) }) };

/** The code as a new process has it, on a machine whose Dawn is this one. */
async function machine(variables, dawn = () => H100, loaderFailure = undefined) {
  vi.resetModules();
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  vi.doMock('webgpu', () => ({
    get create() {
      return dawn().create;
    },
  }));
  vi.doMock('../../../core/compute/gpu/vulkan.ts', () => ({
    areDriversNamed: () => true,
    hasGpuDeviceFile: () => true,
    loadVulkanLoader: () => loaderFailure,
  }));
  const { backendFor, announce } = await import('../../../core/compute/gpu/choice.ts');
  const { findModelGpu } = await import('../../../core/compute/onnx/device.ts');
  const { examineGpus } = await import('../../../core/tools/doctor/gpus.ts');
  const auto = async () => [(await backendFor('auto'))?.device, (await findModelGpu('hardware'))?.device];
  return { backendFor, announce, auto, doctor: async () => (await examineGpus()).checks[0] };
}

test('auto takes a GPU for searches and models, unless it was withheld', async () => {
  expect(await (await machine({})).auto()).toEqual(Array(2).fill('gpu: NVIDIA H100 (WebGPU)'));
  const { auto, backendFor, announce, doctor } = await machine({ CUDA_VISIBLE_DEVICES: '' });
  expect(await auto()).toEqual([undefined, undefined]);
  expect((await doctor()).detail).toMatch(/auto the CPU, because CUDA_VISIBLE_DEVICES hides every GPU/);
  const work = listening();
  announce(await backendFor('gpu'), work);
  expect(work.warnings).toEqual([expect.stringMatching(/H100.*may not be yours/)]);
  expect(await auto()).toEqual([undefined, undefined]);
});

test('in a Slurm job without a GPU, --device gpu does not take one either', async () => {
  const { auto, backendFor } = await machine({ SLURM_JOB_ID: '7' });
  expect(await auto()).toEqual([undefined, undefined]);
  const { reason, hint } = await failureOf(backendFor('gpu'));
  expect([reason, hint]).toEqual([expect.stringMatching(/Slurm job has no GPU/), expect.stringMatching(/gres/)]);
});

test('doctor tells a Dawn that does not load from a missing loader and from a missing driver', async () => {
  const tooOld = () => {
    throw new Error("libc.so.6: version `GLIBC_2.34' not found");
  };
  const driverless = () => ({ create: () => ({ requestAdapter: async () => null }) });
  for (const [parts, detail, remedy] of [
    [[tooOld], /GLIBC_2.34' not found/, /glibc 2.34 or macOS 15/],
    [[undefined, 'libvulkan.so.1: cannot open'], /loader does not load \(libvulkan/, /libvulkan1/],
    [[driverless], /no driver offers a GPU/, /maker's Vulkan driver/],
  ]) {
    const check = await (await machine({}, ...parts)).doctor();
    expect(check).toMatchObject({ detail: expect.stringMatching(detail), remedy: expect.stringMatching(remedy) });
  }
});

test('doctor gives the reason when SQLite or onnxruntime does not load', async () => {
  const folder = writeBrokenRuntime();
  vi.doMock('../../../core/setup/transformers.js', () => ({
    ensureTransformers: () => folder,
    transformersFolder: () => folder,
    whyNoModels: () => undefined,
  }));
  vi.doMock('../../../core/storage/sqlite.ts', () => ({
    openSqlite() {
      throw new Error("version `GLIBC_2.34' not found");
    },
  }));
  await machine({ CUDA_VISIBLE_DEVICES: '' });
  const { checks } = await (await import('../../../core/tools/doctor/doctor.ts')).examineMachine();
  const detailOf = (wanted) => checks.find(({ name, status }) => name === wanted && status === 'warning').detail;
  expect(detailOf('SQLite')).toContain('GLIBC_2.34');
  expect(detailOf('Models')).toContain("Cannot find module './darwin/x64/binding.node'");
});

function writeBrokenRuntime() {
  const folder = tempFolder();
  mkdirSync(join(folder, 'node_modules'));
  writeFileSync(join(folder, 'node_modules/onnxruntime-node.js'), "require('./darwin/x64/binding.node');");
  writeFileSync(join(folder, READY_MARKER), '');
  return folder;
}
