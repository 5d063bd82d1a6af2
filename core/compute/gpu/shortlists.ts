// From the rows that a GPU shortlists on rounded values to exact hits.
import { threadCount } from '../../base/threads/pool.ts';
import { DTYPES, type NdArray } from '../../formats/arrays/ndarray.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';
import { runJob } from '../../native/job.ts';
import { scanAddon } from '../../native/scan.ts';
import { LARGEST_FLOAT32, unfilledHits, type Hits, type CallOptions } from '../vectors/hits.ts';

/** The limit of FAISS on CUDA. WebGPU keeps to it too, so that a command works on both. */
export const MAX_GPU_K = 2048;

/** How many rows to shortlist for k hits, so that rounding seldom pushes a hit off the list. */
export function shortlistWidth(k: number): number {
  return k + 7 + Math.min(505, Math.ceil(k / 2));
}

/** How far a score computed in float32 can be from the true q·x or −|q − x|²/2, after rounding to fp16. */
export function errorBound(
  query: Float32Array,
  largestNorm: number,
  metric: BackendMetric,
  rounded: 'nothing' | 'rows' | 'both',
): number {
  const dim = query.length;
  let squares = 0;
  for (let column = 0; column < dim; column++) squares += query[column] * query[column];
  const queryNorm = Math.sqrt(squares);
  const reach = queryNorm + largestNorm;
  if (reach ** 2 > LARGEST_FLOAT32) return Infinity;
  const rounding = (norm: number): number => 2 ** -11 * norm + 2 ** -25 * Math.sqrt(dim);
  const rowShift = rounded === 'nothing' ? 0 : rounding(largestNorm);
  const queryShift = rounded === 'both' ? rounding(queryNorm) : 0;
  const summing = (dim + 2) * 2 ** -24;
  if (metric === 'l2') return (rowShift + queryShift) * (reach + rowShift + queryShift) + (summing * reach ** 2) / 2;
  return rowShift * (queryNorm + queryShift) + queryShift * largestNorm + summing * queryNorm * largestNorm;
}

export interface SearchJob {
  vectors: NdArray;
  metric: BackendMetric;
  queries: Float32Array;
  k: number;
  /** Filled in as queries are settled. */
  hits: Hits;
  work: CallOptions;
}

export function searchJob(
  { vectors, metric }: Pick<SearchJob, 'vectors' | 'metric'>,
  queries: Float32Array,
  k: number,
  work: CallOptions,
): { job: SearchJob; positions: number[] } {
  const [count, dim] = vectors.shape;
  const hits = unfilledHits(queries.length / dim, k, metric);
  const positions = Array.from({ length: count > 0 ? queries.length / dim : 0 }, (_, position) => position);
  return { job: { vectors, metric, queries, k, hits, work }, positions };
}

/** For the queries at `positions`. Both arrays are [positions, width], highest score first. */
export interface Shortlists {
  positions: number[];
  scores: Float32Array;
  rows: Uint32Array;
}

export const NO_ROW = 0xffffffff;

/** Rescores each shortlist that is sure to hold its query's hits, and gives the positions of the other queries. */
export async function settle(
  job: SearchJob,
  lists: Shortlists,
  errorOf: (query: Float32Array) => number,
): Promise<number[]> {
  const { positions, scores, rows } = lists;
  const [count, dim] = job.vectors.shape;
  const width = rows.length / positions.length;
  const open = positions.filter((position, index) => {
    const [first, end] = [index * width, (index + 1) * width];
    const error = errorOf(job.queries.subarray(position * dim, (position + 1) * dim));
    // A row that scores below this is truly behind k others.
    const bar = scores[first + Math.min(job.k, width) - 1] - 2 * error;
    let cut = first;
    while (cut < end && scores[cut] >= bar) cut++;
    const isOpen = !Number.isFinite(bar) || rows[end - 1] === NO_ROW || (cut === end && width < count);
    rows.fill(NO_ROW, isOpen ? first : cut, end);
    return isOpen;
  });
  await rescore(job, lists);
  return open;
}

function rescore({ vectors, metric, queries, hits, work }: SearchJob, lists: Shortlists): Promise<void> {
  const { dtype, shape, bytes } = vectors;
  const matrix = [bytes, DTYPES[dtype].size, shape[1], metric === 'l2'] as const;
  const asked = [queries, Uint32Array.from(lists.positions), lists.rows] as const;
  return runJob(work.signal, (cancel) =>
    scanAddon().rescore(...matrix, ...asked, hits.scores, hits.labels, threadCount(work.threads), cancel),
  );
}

/** `positions` ascend. */
export function gather(queries: Float32Array, dim: number, positions: number[]): Float32Array {
  const [first, end] = [positions[0], positions[positions.length - 1] + 1];
  if (end - first === positions.length) return queries.subarray(first * dim, end * dim);
  const gathered = new Float32Array(positions.length * dim);
  positions.forEach((at, index) => gathered.set(queries.subarray(at * dim, (at + 1) * dim), index * dim));
  return gathered;
}
