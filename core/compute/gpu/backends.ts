// The GPU backends that this machine has. None is loaded until it is asked for.
import { BoxwoodError } from '../../base/errors.ts';
import type { NdArray } from '../../formats/arrays/ndarray.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';
import type { Adapter } from './adapter.ts';
import type { FileFacts, GpuSearch } from './gpu-search.ts';

export interface GpuBackend {
  /** As results name it. */
  device: string;
  software: boolean;
  /** Why it may be somebody else's GPU. */
  withheld?: string;
  openExact(vectors: NdArray, metric: BackendMetric): Promise<GpuSearch>;
  /** Gives a search, or why this backend cannot hold the index. */
  openFile(path: string, facts: FileFacts): Promise<GpuSearch | string>;
}

export function webGpuBackend(adapter: Adapter): GpuBackend {
  const { name, software, withheld } = adapter;
  return {
    device: `gpu: ${name} (WebGPU${software ? ', software' : ''})`,
    software,
    withheld,
    async openExact(vectors: NdArray, metric: BackendMetric): Promise<GpuSearch> {
      const [{ sharedGpu }, { WebGpuSearch }] = await Promise.all([
        import('./open-gpu.ts'),
        import('./webgpu-search.ts'),
      ]);
      return new WebGpuSearch(await sharedGpu(adapter), vectors, metric);
    },
    openFile: async () => 'WebGPU searches only exact indexes',
  };
}

export function cudaBackend(names: string[]): GpuBackend {
  return {
    device: `gpu: ${names.length > 1 ? `${names.length} × ` : ''}${[...new Set(names)].join(', ')} (CUDA)`,
    software: false,
    openExact: async (vectors, metric) => new (await import('./cuda-search.ts')).CudaFlatSearch(vectors, metric),
    openFile: async (path, facts) => (await import('./cuda-search.ts')).cloneToCuda(path, facts),
  };
}

/** CUDA comes first, since whoever set it up means to use it. */
export async function findGpuBackend(accepts: 'hardware' | 'any'): Promise<GpuBackend | undefined> {
  const { names } = await (await import('./cuda.ts')).findCudaDevices();
  if (names.length > 0) return cudaBackend(names);
  const adapter = await (await import('./adapter.ts')).findAdapter(accepts);
  return adapter && webGpuBackend(adapter);
}

export async function requireGpuBackend(): Promise<GpuBackend> {
  const backend = await findGpuBackend('any');
  if (backend) return backend;
  throw await noGpuFound();
}

export async function noGpuFound(): Promise<BoxwoodError> {
  const obstacle = await (await import('./adapter.ts')).findObstacle();
  const hint = `${obstacle ? `${obstacle.remedy} ` : ''}Use --device cpu, or run "boxwood doctor" to see what is missing.`;
  const reason = `no GPU was found, and no software adapter${obstacle ? `: ${obstacle.problem}` : ''}`;
  return new BoxwoodError('unavailable', reason, {}, { hint });
}
