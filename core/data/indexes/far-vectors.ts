// Far from the origin, float32 sums cancel. That spoils FAISS's PCA, and its codes of vectors that are not residuals.
import { meanOfRows } from '../../compute/vectors/maths.ts';
import { squaredNorm } from '../../compute/vectors/score-range.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';

/** Of the mean's length to the spread around it. */
const FAR = 200;
const ROWS_MEASURED = 1000;

/** Undefined unless the type is one of those, and the sample is far enough out to suffer. */
export function farVectorsWarning(factory: string, sample: Float32Array, dim: number): string | undefined {
  if (!/PCA|IMI|Refine\(SQfp16/.test(factory) && (factory.includes('IVF') || !/PQ|SQfp16/.test(factory)))
    return undefined;
  const rows = Math.min(ROWS_MEASURED, sample.length / dim);
  const values = sample.subarray(0, rows * dim);
  const mean = toFloat32(meanOfRows(ndarray('float32', [rows, dim], values)));
  const variance = values.reduce((sum, value, at) => sum + (value - mean[at % dim]) ** 2, 0) / rows;
  if (variance === 0 || squaredNorm(mean, 0, dim) <= FAR ** 2 * variance) return undefined;
  const remedy = 'Subtract their mean, or use a plain IVF type';
  return `The vectors lie close together and far from the origin, where ${factory} may lose precision. ${remedy}`;
}
