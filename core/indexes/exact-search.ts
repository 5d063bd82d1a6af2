// Exact top-k over a matrix: what exact indexes, ground truth and retrieval scores all rest on.
import { BoxwoodError } from '../base/errors.ts';
import { DTYPES, type NdArray } from '../formats/ndarray.ts';
import { runJob } from '../native/job.ts';
import { scanAddon } from '../native/scan.ts';
import { threadCount } from '../parallel/pool.ts';
import { emptyHits, type DeviceChoice, type EngineMetric, type Hits, type Work } from './hits.ts';

/** A matrix made ready on one device. */
export interface ExactSearch {
  /** As results name it. */
  device: string;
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
  requireDevice(device);
  return cpuSearch(vectors, metric);
}

export function requireDevice(device: DeviceChoice): void {
  if (device !== 'gpu') return;
  throw new BoxwoodError('unavailable', 'this version of Boxwood has no GPU engine', {}, { hint: 'Use --device cpu.' });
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
