// Exact top-k over a matrix: what exact indexes, ground truth and retrieval scores all rest on.
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { sliceRows, type NdArray } from '../../formats/arrays/ndarray.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';
import { requireGpuBackend } from '../gpu/backends.ts';
import { cpuSearch } from '../vectors/cpu-search.ts';
import {
  LARGEST_FLOAT32,
  wrapSearch,
  type CallOptions,
  type DeviceChoice,
  type ExactSearch,
  type Hits,
} from '../vectors/hits.ts';
import { nonFiniteRows } from '../vectors/maths.ts';
import { requireScoresInRange, ScoreRangeError, squaredNorm } from '../vectors/score-range.ts';
import { DeviceSearch, exactJob } from './device-search.ts';

/** A query with a smaller norm overflows float32 only against values beyond 1e32. */
const LONG_QUERY = 2 ** 20;

/** `vectors` is float16 or float32 [count, dim]. It may be mapped, and must stay unchanged until `close`. */
export async function openExactSearch(
  vectors: NdArray,
  metric: BackendMetric,
  device: DeviceChoice,
): Promise<ExactSearch> {
  await requireDevice(device);
  const cpu = cpuSearch(vectors, metric);
  const search = device === 'cpu' ? cpu : new DeviceSearch(exactJob(vectors, metric), cpu, device);
  return withRangeChecks(search, vectors, metric);
}

/** Fails if a GPU is demanded and the machine has none. */
export async function requireDevice(device: DeviceChoice): Promise<void> {
  if (device === 'gpu') await requireGpuBackend();
}

function withRangeChecks(search: ExactSearch, vectors: NdArray, metric: BackendMetric): ExactSearch {
  const [count, dim] = vectors.shape;
  // Each takes a pass over the matrix, which ordinary searches never need.
  let finiteRows: number | undefined;
  let longestRow: number | undefined;
  // Another tool's index may hold NaN, which is never a hit.
  const isTooFew = (found: number): boolean =>
    found < count && found < (finiteRows ??= count - [...nonFiniteRows(vectors)].length);
  return wrapSearch(search, {
    async search(queries: Float32Array, k: number, work: CallOptions): Promise<Hits> {
      // A distance that overflows is beyond every hit. A product may overflow both ways at once, and hide the best one.
      for (let query = 0; metric === 'ip' && query < queries.length / dim; query++) {
        const norm = Math.sqrt(squaredNorm(queries, query, dim));
        if (norm < LONG_QUERY || norm * (longestRow ??= largestFiniteNorm(vectors)) <= LARGEST_FLOAT32) continue;
        throw new ScoreRangeError(query, 'overflow');
      }
      return requireScoresInRange(queries, k, await search.search(queries, k, work), isTooFew);
    },
  });
}

function largestFiniteNorm(vectors: NdArray): number {
  const [count, dim] = vectors.shape;
  let largest = 0;
  for (let row = 0; row < count; row++) {
    const squared = squaredNorm(toFloat32(sliceRows(vectors, row, row + 1)), 0, dim);
    if (squared > largest && Number.isFinite(squared)) largest = squared;
  }
  return Math.sqrt(largest);
}
