// Exact top-k over a matrix: what exact indexes, ground truth and retrieval scores all rest on.
import { DTYPES, type NdArray } from '../formats/ndarray.ts';
import { DeviceSearch, exactJob } from '../gpu/device-search.ts';
import { requireGpuEngine } from '../gpu/engines.ts';
import { runJob } from '../native/job.ts';
import { scanAddon } from '../native/scan.ts';
import { threadCount } from '../parallel/pool.ts';
import { emptyHits, type DeviceChoice, type EngineMetric, type Hits, type Work } from './hits.ts';

/** A matrix made ready on one device. */
export interface ExactSearch {
  /** As results name it. Read it after searching: `auto` chooses when it sees the work. */
  readonly device: string;
  /** Chooses the device for all the queries to come and loads it, so that a search's time is its own. */
  prepare?(queryCount: number, k: number, work: Work): Promise<void>;
  /** `queries` is [count, dim], finite and not empty. Labels are rows; of equal scores, the earlier row comes first. */
  search(queries: Float32Array, k: number, work: Work): Promise<Hits>;
  close(): void;
}

/** `vectors` is float16 or float32 [count, dim]. It may be mapped, and must stay unchanged until `close`. */
export async function openExactSearch(
  vectors: NdArray,
  metric: EngineMetric,
  device: DeviceChoice,
): Promise<ExactSearch> {
  await requireDevice(device);
  const cpu = cpuSearch(vectors, metric);
  return device === 'cpu' ? cpu : new DeviceSearch(exactJob(vectors, metric), cpu, device);
}

/** Fails if a GPU is demanded and the machine has none. */
export async function requireDevice(device: DeviceChoice): Promise<void> {
  if (device === 'gpu') await requireGpuEngine();
}

function cpuSearch({ dtype, shape: [, dim], bytes }: NdArray, metric: EngineMetric): ExactSearch {
  const addon = scanAddon();
  return {
    device: 'cpu',
    async search(queries: Float32Array, k: number, { signal, threads }: Work): Promise<Hits> {
      const { scores, labels } = emptyHits(queries.length / dim, k);
      const { size } = DTYPES[dtype];
      await runJob(signal, (cancel) =>
        addon.search(bytes, size, dim, metric === 'l2', queries, scores, labels, threadCount(threads), cancel),
      );
      return { scores, labels };
    },
    close(): void {},
  };
}
