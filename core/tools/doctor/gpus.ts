import { findAdapter, findObstacle, type Adapter, type Obstacle } from '../../compute/gpu/adapter.ts';
import { whyNoGpu } from '../../compute/gpu/allotment.ts';
import { findCudaDevices, type CudaDevices } from '../../compute/gpu/cuda.ts';
import { sharedGpu } from '../../compute/gpu/open-gpu.ts';
import { findCudaGpu, type CudaGpu } from '../../compute/onnx/cuda-provider.ts';
import { findModelGpu, type ModelGpu } from '../../compute/onnx/device.ts';
import { runtimeProblem } from '../../compute/onnx/runtime-package.ts';
import { hasNvidiaDriver, isCudaSetUp } from '../../setup/cuda.js';
import { whyNoModels } from '../../setup/transformers.js';
import type { Check } from './check.ts';

const GIVE_A_GPU = 'Ask Slurm for a GPU, or name one in CUDA_VISIBLE_DEVICES.';

export type GpuDevice = { type: 'gpu'; name: string; engine: 'webgpu' | 'cuda'; software: boolean };

export async function examineGpus(): Promise<{ devices: GpuDevice[]; checks: Check[] }> {
  const [adapter, cuda] = await Promise.all([findAdapter('any'), findCudaDevices()]);
  const devices = cuda.names.map((name): GpuDevice => ({ type: 'gpu', name, engine: 'cuda', software: false }));
  if (adapter) devices.push({ type: 'gpu', name: adapter.name, engine: 'webgpu', software: adapter.software });
  const webGpu = await checkWebGpu(adapter, await findObstacle());
  const models = checkModelRuntime() ?? checkModels(await findModelGpu('any'), findCudaGpu(), hasNvidiaDriver());
  return { devices, checks: [webGpu, checkCuda(cuda, hasNvidiaDriver(), isCudaSetUp()), models] };
}

function checkModelRuntime(): Check | undefined {
  const obstacle = whyNoModels();
  if (obstacle) return { name: 'Models', status: 'warning', detail: obstacle.problem, remedy: obstacle.remedy };
  const problem = runtimeProblem();
  if (!problem) return undefined;
  const remedy = 'If it is damaged, delete transformers-* from the cache.';
  return { name: 'Models', status: 'warning', detail: `onnxruntime does not load (${problem})`, remedy };
}

export function checkModels(gpu: ModelGpu | undefined, cuda: CudaGpu | undefined, hasDriver: boolean): Check {
  const name = 'Models';
  const onCpu = gpu ? `On the CPU, and with --device gpu on ${gpu.device}` : 'On the CPU';
  const detail = gpu && !gpu.software && !gpu.withheld ? `On ${gpu.device}` : onCpu;
  if (cuda?.problem) {
    const remedy = whyNoGpu()
      ? GIVE_A_GPU
      : 'CUDA for models needs an NVIDIA GPU from 2018 or later, with a driver for CUDA 13.';
    return { name, status: 'warning', detail: `${detail}. CUDA is set up for them, but ${cuda.problem}`, remedy };
  }
  if (cuda || !hasDriver) return { name, status: 'ok', detail };
  const remedy = 'Run "boxwood setup --cuda-models" (1.3 GB).';
  return { name, status: 'warning', detail: `${detail}. CUDA is not set up for them`, remedy };
}

async function checkWebGpu(adapter: Adapter | undefined, obstacle: Obstacle | undefined): Promise<Check> {
  const name = 'WebGPU';
  if (obstacle) {
    const uses = adapter
      ? `--device gpu uses ${adapter.software ? 'the software adapter ' : ''}${adapter.name}, and --device auto the CPU`
      : 'No adapter: --device auto uses the CPU';
    return { name, status: 'warning', detail: `${uses}, because ${obstacle.problem}`, remedy: obstacle.remedy };
  }
  const gpu = adapter as Adapter;
  return sharedGpu(gpu).then(
    () => ({ name, status: 'ok', detail: gpu.name }),
    ({ message }: Error) => ({
      name,
      status: 'warning',
      detail: `${gpu.name}: ${message}`,
      remedy: 'Update its driver.',
    }),
  );
}

export function checkCuda({ names, problem }: CudaDevices, hasDriver: boolean, isSetUp: boolean): Check {
  const name = 'CUDA';
  if (names.length > 0) return { name, status: 'ok', detail: `FAISS on ${names.join(', ')}` };
  if (isSetUp) {
    const remedy = whyNoGpu() ? GIVE_A_GPU : 'It needs an NVIDIA GPU from 2018 or later, with a driver for CUDA 12.';
    return { name, status: 'warning', detail: `Set up, but ${problem}`, remedy };
  }
  if (!hasDriver) return { name, status: 'ok', detail: 'No NVIDIA driver, so the CUDA backend is not needed' };
  const remedy = 'Run "boxwood setup --cuda" (1.8 GB). In a checkout, "npm run setup:cuda" does the same.';
  return { name, status: 'warning', detail: 'There is an NVIDIA driver, but the CUDA backend is not set up', remedy };
}
