// Whether models can run on CUDA here. It is told without loading onnxruntime, since that decides which build is loaded.
import type { Variables } from '../../base/threads/node-share.ts';
import { cudaModelFiles } from '../../setup/cuda-models.js';
import { isReady } from '../../setup/steps.js';
import { nvidiaGpus, shareOf, visibleGpus, whyNoGpu, type NvidiaGpu } from '../gpu/allotment.ts';

/** What CUDA 13 needs. */
const [OLDEST_DRIVER, OLDEST_CAPABILITY] = [580, 7.5];

/** This process's GPU and CUDA's number for it, or why there is none. */
export type CudaGpu =
  { name: string; deviceId: number; problem?: undefined } | { name?: undefined; deviceId?: undefined; problem: string };

/** Undefined unless it is set up. */
export function findCudaGpu(): CudaGpu | undefined {
  return isReady(cudaModelFiles().folder) ? cudaGpuOf(nvidiaGpus(), process.env) : undefined;
}

export function cudaGpuOf(gpus: NvidiaGpu[], variables: Variables): CudaGpu {
  if (gpus.length === 0) return { problem: 'nvidia-smi lists no GPU' };
  const problem = whyNoGpu(variables, () => gpus);
  if (problem) return { problem };
  const [{ driver }] = gpus;
  if (parseInt(driver) < OLDEST_DRIVER) return { problem: `the driver is ${driver}, and ${OLDEST_DRIVER} is needed` };
  const visible = visibleGpus(gpus, variables).map((gpu, deviceId) => ({ gpu, deviceId }));
  if (visible.length === 0) return { problem: 'CUDA_VISIBLE_DEVICES names no GPU of this machine' };
  const isOld = ({ capability }: NvidiaGpu): boolean => capability < OLDEST_CAPABILITY;
  const usable = visible.filter(({ gpu }) => !(gpu ? [gpu] : gpus).every(isOld));
  if (usable.length === 0) {
    return { problem: `the ${(visible[0].gpu ?? gpus[0]).name} has a compute capability below ${OLDEST_CAPABILITY}` };
  }
  const [{ gpu, deviceId }] = shareOf(usable, variables);
  return { name: gpu?.name ?? 'NVIDIA', deviceId };
}
