import { findAdapter, type Adapter } from '../../compute/gpu/adapter.ts';
import { findCudaDevices, type CudaDevices } from '../../compute/gpu/cuda.ts';
import { findCudaGpu, type CudaGpu } from '../../compute/onnx/cuda-provider.ts';
import { findModelGpu, type ModelGpu } from '../../compute/onnx/device.ts';
import { hasNvidiaDriver, isCudaSetUp } from '../../setup/cuda.js';
import type { Check } from './check.ts';

export type GpuDevice = { type: 'gpu'; name: string; engine: 'webgpu' | 'cuda'; software: boolean };

export async function examineGpus(): Promise<{ devices: GpuDevice[]; checks: Check[] }> {
  const [adapter, cuda] = await Promise.all([findAdapter('any'), findCudaDevices()]);
  const devices = cuda.names.map((name): GpuDevice => ({ type: 'gpu', name, engine: 'cuda', software: false }));
  if (adapter) devices.push({ type: 'gpu', name: adapter.name, engine: 'webgpu', software: adapter.software });
  const models = checkModels(await findModelGpu('any'), findCudaGpu(), hasNvidiaDriver());
  return { devices, checks: [checkWebGpu(adapter), checkCuda(cuda, hasNvidiaDriver(), isCudaSetUp()), models] };
}

export function checkModels(gpu: ModelGpu | undefined, cuda: CudaGpu | undefined, hasDriver: boolean): Check {
  const name = 'Models';
  const onCpu = gpu ? `On the CPU, and with --device gpu on ${gpu.device}` : 'On the CPU';
  const detail = gpu && !gpu.software ? `On ${gpu.device}` : onCpu;
  if (cuda?.problem) {
    const remedy = 'CUDA for models needs an NVIDIA GPU from 2018 or later, with a driver for CUDA 13.';
    return { name, status: 'warning', detail: `${detail}. CUDA is set up for them, but ${cuda.problem}`, remedy };
  }
  if (cuda || !hasDriver) return { name, status: 'ok', detail };
  const remedy = 'Run "boxwood setup --cuda-models" (1.3 GB).';
  return { name, status: 'warning', detail: `${detail}. CUDA is not set up for them`, remedy };
}

function checkWebGpu(adapter: Adapter | undefined): Check {
  const name = 'WebGPU';
  if (adapter && !adapter.software) return { name, status: 'ok', detail: adapter.name };
  const detail = adapter
    ? `No GPU, only the software adapter ${adapter.name}: --device gpu uses it, and --device auto the CPU`
    : 'No adapter: --device auto uses the CPU';
  const driver = process.platform === 'linux' ? 'Vulkan driver' : 'driver';
  return { name, status: 'warning', detail, remedy: `If this machine has a GPU, install its maker's ${driver}.` };
}

export function checkCuda({ names, problem }: CudaDevices, hasDriver: boolean, isSetUp: boolean): Check {
  const name = 'CUDA';
  if (names.length > 0) return { name, status: 'ok', detail: `FAISS on ${names.join(', ')}` };
  if (isSetUp) {
    const remedy = 'It needs an NVIDIA GPU with a driver for CUDA 12.';
    return { name, status: 'warning', detail: `Set up, but ${problem}`, remedy };
  }
  if (!hasDriver) return { name, status: 'ok', detail: 'No NVIDIA driver, so the CUDA backend is not needed' };
  const remedy = 'Run "boxwood setup --cuda" (1.8 GB). In a checkout, "npm run setup:cuda" does the same.';
  return { name, status: 'warning', detail: 'There is an NVIDIA driver, but the CUDA backend is not set up', remedy };
}
