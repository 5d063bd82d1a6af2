import { checkpoint, type Context } from '../../base/context.ts';
import { findNonFinite, toFloat32 } from '../../formats/arrays/array-values.ts';
import { ndarray, sliceRows, type NdArray } from '../../formats/arrays/ndarray.ts';

/** float32 [1, dim], summed in double precision. */
export function meanOfRows(matrix: NdArray): NdArray {
  const [rows, dim] = matrix.shape;
  const values = toFloat32(matrix);
  const sums = new Float64Array(dim);
  for (let start = 0; start < values.length; start += dim) {
    for (let column = 0; column < dim; column++) sums[column] += values[start + column];
  }
  const mean = new Float32Array(dim);
  for (let column = 0; column < dim; column++) mean[column] = sums[column] / rows;
  return ndarray('float32', [1, dim], mean);
}

/** The step of k-means that moves the centres. `assigned` has each point's cluster. An empty cluster's mean is zero. */
export async function clusterMeans(
  points: Float32Array,
  assigned: BigInt64Array | Uint32Array,
  clusters: number,
  context: Context,
): Promise<{ means: Float32Array; sizes: Float64Array }> {
  const dim = points.length / assigned.length;
  const sums = new Float64Array(clusters * dim);
  const sizes = new Float64Array(clusters);
  for (let point = 0; point < assigned.length; point++) {
    if (point % 4096 === 0) await checkpoint(context);
    const cluster = Number(assigned[point]);
    sizes[cluster]++;
    addRow(sums, cluster * dim, points.subarray(point * dim, (point + 1) * dim));
  }
  return { means: new Float32Array(sums.map((sum, at) => sum / (sizes[Math.floor(at / dim)] || 1))), sizes };
}

function addRow(sums: Float64Array, start: number, row: Float32Array): void {
  for (let column = 0; column < row.length; column++) sums[start + column] += row[column];
}

/** A copy with each row scaled to length 1. A row of zeros stays one, as in FAISS. */
export function unitRows(values: Float32Array, dim: number): Float32Array {
  const units = new Float32Array(values.length);
  for (let start = 0; start < values.length; start += dim) {
    let squares = 0;
    for (let index = start; index < start + dim; index++) squares += values[index] * values[index];
    const scale = squares > 0 ? 1 / Math.sqrt(squares) : 0;
    for (let index = start; index < start + dim; index++) units[index] = values[index] * scale;
  }
  return units;
}

/** Each row that has a NaN or an infinity, with the first such column. */
export function* nonFiniteRows(vectors: NdArray): Generator<{ row: number; column: number }> {
  const [rows, dim] = vectors.shape;
  for (let row = 0; row < rows; row++) {
    const index = findNonFinite(sliceRows(vectors, row, rows));
    if (index < 0) return;
    row += Math.floor(index / dim);
    yield { row, column: index % dim };
  }
}
