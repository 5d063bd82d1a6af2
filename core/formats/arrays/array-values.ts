// The numbers inside an NdArray.
import { kernels } from '../../native/kernels.ts';
import { DTYPES, elementCount, isFloat, ndarray, type Dtype, type NdArray } from './ndarray.ts';
import { roundToHalf } from './rounding.ts';

export { LARGEST_FLOAT16, roundTo } from './rounding.ts';

const VIEWS = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  bool: Uint8Array,
};

export type Values = InstanceType<(typeof VIEWS)[keyof typeof VIEWS]>;

/** The elements in their own type, float16 widened to float32. Shares the array's memory where alignment allows. */
export function valuesOf({ dtype, shape, bytes }: NdArray): Values {
  if (dtype === 'float16') {
    const floats = new Float32Array(elementCount(shape));
    kernels().halvesToFloats(bytes, floats);
    return floats;
  }
  const aligned = bytes.byteOffset % DTYPES[dtype].size === 0 ? bytes : new Uint8Array(bytes);
  return new VIEWS[dtype](aligned.buffer as ArrayBuffer, aligned.byteOffset, elementCount(shape));
}

/** May share the array's memory. */
export function toFloat32(array: NdArray): Float32Array {
  const values = valuesOf(array);
  if (values instanceof Float32Array) return values;
  return isBigInts(values) ? Float32Array.from(values, Number) : new Float32Array(values);
}

export function toNumbers(array: NdArray): number[] {
  return Array.from(valuesOf(array) as ArrayLike<number | bigint>, Number);
}

function isBigInts(values: Values): values is BigInt64Array<ArrayBuffer> | BigUint64Array<ArrayBuffer> {
  return values instanceof BigInt64Array || values instanceof BigUint64Array;
}

/** Rounds as NumPy's `astype` does: to nearest, ties to even, and to infinity from 65,520. */
export function toFloat16(array: NdArray): NdArray {
  if (array.dtype === 'float16') return array;
  const halves = new Uint16Array(elementCount(array.shape));
  if (array.dtype === 'float32') kernels().floatsToHalves(array.bytes, halves);
  // Going through float32 unrounded would round twice.
  else kernels().floatsToHalves(Float32Array.from(toNumbers(array), roundToHalf), halves);
  return ndarray('float16', array.shape, halves);
}

/** The flat index of the first NaN or infinity, or -1. */
export function findNonFinite({ dtype, bytes }: NdArray): number {
  return isFloat(dtype) ? kernels().findNonFinite(bytes, DTYPES[dtype].size) : -1;
}

/** An array as `--json` prints it. */
export interface ArrayJson {
  dtype: Dtype;
  shape: number[];
  /** Flat. What JSON has no exact number for is text: `NaN`, `Infinity`, and integers past 2^53. */
  data: (number | string)[];
}

export function arrayToJson(array: NdArray): ArrayJson {
  const data = Array.from(valuesOf(array) as ArrayLike<number | bigint>, numberToJson);
  return { dtype: array.dtype, shape: array.shape, data };
}

export function numberToJson(value: number | bigint): number | string {
  const exact = typeof value === 'bigint' ? Number.isSafeInteger(Number(value)) : Number.isFinite(value);
  return exact ? Number(value) : String(value);
}
