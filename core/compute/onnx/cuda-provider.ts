// Whether models can run on CUDA here. It is told without loading onnxruntime, since that decides which build is loaded.
import { spawnSync } from 'node:child_process';
import { cudaModelFiles } from '../../setup/cuda-models.js';
import { isReady } from '../../setup/steps.js';

/** What CUDA 13 needs. */
const [OLDEST_DRIVER, OLDEST_CAPABILITY] = [580, 7.5];
const QUERY = ['--query-gpu=name,driver_version,compute_cap', '--format=csv,noheader'];

/** The GPU's name, or why there is none. */
export type CudaGpu = { name: string; problem?: undefined } | { name?: undefined; problem: string };

let found: CudaGpu | undefined;

/** Undefined unless it is set up. */
export function findCudaGpu(): CudaGpu | undefined {
  if (!isReady(cudaModelFiles().folder)) return undefined;
  if (found) return found;
  const { status, stdout } = spawnSync('nvidia-smi', QUERY, { encoding: 'utf8' });
  return (found = cudaGpuOf(status === 0 ? stdout : '', process.env.CUDA_VISIBLE_DEVICES));
}

export function cudaGpuOf(listing: string, visible: string | undefined): CudaGpu {
  const gpus = listing.split('\n').flatMap((line) => (line.includes(', ') ? [line.split(', ')] : []));
  if (gpus.length === 0) return { problem: 'nvidia-smi lists no GPU' };
  if (visible === '' || visible === '-1') return { problem: 'CUDA_VISIBLE_DEVICES hides every GPU' };
  const [[first, driver]] = gpus;
  if (parseInt(driver) < OLDEST_DRIVER) return { problem: `the driver is ${driver}, and ${OLDEST_DRIVER} is needed` };
  if (gpus.every(([, , capability]) => Number(capability) < OLDEST_CAPABILITY)) {
    return { problem: `the ${first} has a compute capability below ${OLDEST_CAPABILITY}` };
  }
  // CUDA numbers unlike GPUs in another order than nvidia-smi.
  return { name: gpus.every(([name]) => name === first) ? first : 'NVIDIA' };
}
