// The GPU engines that this machine has. None is loaded until it is asked for.
import { BoxwoodError } from '../../base/errors.ts';
import type { NdArray } from '../../formats/arrays/ndarray.ts';
import type { EngineMetric } from '../../formats/faiss/metric.ts';
import type { Adapter } from './adapter.ts';
import type { GpuSearch } from './gpu-search.ts';

export interface GpuEngine {
  /** As results name it. */
  device: string;
  software: boolean;
  openExact(vectors: NdArray, metric: EngineMetric): Promise<GpuSearch>;
  /** Gives a search, or why this engine cannot hold the index. */
  openFile(path: string, savedProbes: number): Promise<GpuSearch | string>;
}

export function webGpuEngine(adapter: Adapter): GpuEngine {
  const { name, software } = adapter;
  return {
    device: `gpu: ${name} (WebGPU${software ? ', software' : ''})`,
    software,
    async openExact(vectors: NdArray, metric: EngineMetric): Promise<GpuSearch> {
      const [{ sharedGpu }, { WebGpuSearch }] = await Promise.all([import('./gpu.ts'), import('./webgpu-search.ts')]);
      return new WebGpuSearch(await sharedGpu(adapter), vectors, metric);
    },
    openFile: async () => 'WebGPU searches only exact indexes',
  };
}

export function cudaEngine(names: string[]): GpuEngine {
  return {
    device: `gpu: ${names.length > 1 ? `${names.length} × ` : ''}${[...new Set(names)].join(', ')} (CUDA)`,
    software: false,
    openExact: async (vectors, metric) => new (await import('./cuda-search.ts')).CudaFlatSearch(vectors, metric),
    openFile: async (path, savedProbes) => (await import('./cuda-search.ts')).cloneToCuda(path, savedProbes),
  };
}

/** CUDA comes first, since whoever set it up means to use it. */
export async function findGpuEngine(accepts: 'hardware' | 'any'): Promise<GpuEngine | undefined> {
  const { names } = await (await import('./cuda.ts')).findCudaDevices();
  if (names.length > 0) return cudaEngine(names);
  const adapter = await (await import('./adapter.ts')).findAdapter(accepts);
  return adapter && webGpuEngine(adapter);
}

export async function requireGpuEngine(): Promise<GpuEngine> {
  const engine = await findGpuEngine('any');
  if (engine) return engine;
  const hint = 'Use --device cpu, or run "boxwood doctor" to see what is missing.';
  throw new BoxwoodError('unavailable', 'no GPU was found, and no software adapter', {}, { hint });
}
