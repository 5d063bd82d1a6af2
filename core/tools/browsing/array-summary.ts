import { toNumbers } from '../../formats/arrays/array-values.ts';
import type { NdArray } from '../../formats/arrays/ndarray.ts';

const FIRST_VALUES = 6;

export interface ArraySummary {
  name: string;
  dtype: string;
  shape: number[];
  /** As in NumPy, one NaN makes all three NaN. */
  min: number;
  max: number;
  mean: number;
  first: number[];
}

export function summarizeArray(name: string, array: NdArray): ArraySummary {
  const values = toNumbers(array);
  let [min, max, sum] = [values[0] ?? NaN, values[0] ?? NaN, 0];
  for (const value of values) {
    min = Math.min(min, value);
    max = Math.max(max, value);
    sum += value;
  }
  const { dtype, shape } = array;
  return { name, dtype, shape, min, max, mean: sum / values.length, first: values.slice(0, FIRST_VALUES) };
}
