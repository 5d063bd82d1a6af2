// A GPU's shortlist, scored again from the original values.
import { toFloat32 } from '../formats/array-values.ts';
import { sliceRows, type NdArray } from '../formats/ndarray.ts';
import { LARGEST_FLOAT32, type EngineMetric, type Hits } from '../indexes/hits.ts';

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
  metric: EngineMetric,
  rounded: 'nothing' | 'rows' | 'both',
): number {
  const dim = query.length;
  const queryNorm = Math.sqrt(innerProduct(query, query));
  const reach = queryNorm + largestNorm;
  if (reach ** 2 > LARGEST_FLOAT32) return Infinity;
  const rounding = (norm: number): number => 2 ** -11 * norm + 2 ** -25 * Math.sqrt(dim);
  const rowShift = rounded === 'nothing' ? 0 : rounding(largestNorm);
  const queryShift = rounded === 'both' ? rounding(queryNorm) : 0;
  const summing = (dim + 2) * 2 ** -24;
  if (metric === 'l2') return (rowShift + queryShift) * (reach + rowShift + queryShift) + (summing * reach ** 2) / 2;
  return rowShift * (queryNorm + queryShift) + queryShift * largestNorm + summing * queryNorm * largestNorm;
}

/** Highest score first. */
export interface Shortlist {
  width: number;
  scoreAt(rank: number): number;
  rowAt(rank: number): number;
}

/** The rows that may truly be among the best k, or undefined if such a row may be missing from the shortlist. */
export function contenders(shortlist: Shortlist, k: number, rowCount: number, error: number): number[] | undefined {
  const { width, scoreAt, rowAt } = shortlist;
  // A row that scores below this is truly behind k others.
  const bar = scoreAt(Math.min(k, width) - 1) - 2 * error;
  if (!Number.isFinite(bar) || (width < rowCount && scoreAt(width - 1) >= bar)) return undefined;
  const rows: number[] = [];
  while (rows.length < width && scoreAt(rows.length) >= bar) rows.push(rowAt(rows.length));
  return rows;
}

/** `positions` ascend. */
export function gather(queries: Float32Array, dim: number, positions: number[]): Float32Array {
  const [first, end] = [positions[0], positions[positions.length - 1] + 1];
  if (end - first === positions.length) return queries.subarray(first * dim, end * dim);
  const gathered = new Float32Array(positions.length * dim);
  positions.forEach((at, index) => gathered.set(queries.subarray(at * dim, (at + 1) * dim), index * dim));
  return gathered;
}

/** Writes the best k of `rows` as the hits of query number `position`. */
export function rescore(
  { vectors, metric }: { vectors: NdArray; metric: EngineMetric },
  query: Float32Array,
  rows: number[],
  { hits, position, k }: { hits: Hits; position: number; k: number },
): void {
  const [scoreOf, sign] = metric === 'l2' ? [squaredDistance, 1] : [innerProduct, -1];
  rows
    .map((row) => ({ row, score: Math.fround(scoreOf(toFloat32(sliceRows(vectors, row, row + 1)), query)) }))
    .sort((a, b) => sign * (a.score - b.score) || a.row - b.row)
    .slice(0, k)
    .forEach(({ row, score }, rank) => {
      hits.scores[position * k + rank] = score;
      hits.labels[position * k + rank] = BigInt(row);
    });
}

function innerProduct(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}

function squaredDistance(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] - b[index]) * (a[index] - b[index]);
  return sum;
}
