import { BoxwoodError } from '../../base/errors.ts';

/** NumPy's numeric types, with the code that follows the byte order in `<f2`. */
export const DTYPES = {
  float16: { code: 'f2', size: 2 },
  float32: { code: 'f4', size: 4 },
  float64: { code: 'f8', size: 8 },
  int8: { code: 'i1', size: 1 },
  int16: { code: 'i2', size: 2 },
  int32: { code: 'i4', size: 4 },
  int64: { code: 'i8', size: 8 },
  uint8: { code: 'u1', size: 1 },
  uint16: { code: 'u2', size: 2 },
  uint32: { code: 'u4', size: 4 },
  uint64: { code: 'u8', size: 8 },
  bool: { code: 'b1', size: 1 },
} as const;

export type Dtype = keyof typeof DTYPES;

/** A dense array, always little-endian and row-major. `bytes` may be an unaligned view of a larger buffer. */
export interface NdArray {
  dtype: Dtype;
  shape: number[];
  bytes: Uint8Array;
}

export function isFloat(dtype: Dtype): boolean {
  return dtype.startsWith('float');
}

/** As in NumPy. */
const MAX_DIMENSIONS = 64;

export function isShape(value: unknown): value is number[] {
  const isLength = (item: unknown): boolean => Number.isSafeInteger(item) && (item as number) >= 0;
  return Array.isArray(value) && value.length <= MAX_DIMENSIONS && value.every(isLength);
}

export function elementCount(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

export function byteLengthOf(dtype: Dtype, shape: readonly number[]): number {
  return elementCount(shape) * DTYPES[dtype].size;
}

/** Shares the memory of `values`. */
export function ndarray(dtype: Dtype, shape: number[], values: ArrayBufferView): NdArray {
  const needed = byteLengthOf(dtype, shape);
  if (values.byteLength !== needed) {
    const reason = `${dtype} [${shape.join(', ')}] needs ${needed} bytes, but there are ${values.byteLength}`;
    throw new BoxwoodError('shape-mismatch', reason);
  }
  return { dtype, shape, bytes: new Uint8Array(values.buffer, values.byteOffset, values.byteLength) };
}

/** Rows [start, end), as a view. Like a NumPy slice, it stops at the last row. */
export function sliceRows({ dtype, shape, bytes }: NdArray, start: number, end: number): NdArray {
  const [rows, ...rest] = shape;
  const first = Math.min(start, rows);
  const last = Math.min(end, rows);
  const rowBytes = byteLengthOf(dtype, rest);
  return { dtype, shape: [last - first, ...rest], bytes: bytes.subarray(first * rowBytes, last * rowBytes) };
}

/** NumPy's `dtype.str`, such as `<f2`. */
export function descrOf(dtype: Dtype): string {
  return (DTYPES[dtype].size === 1 ? '|' : '<') + DTYPES[dtype].code;
}

const DTYPE_BY_CODE = new Map<string, Dtype>(Object.entries(DTYPES).map(([name, { code }]) => [code, name as Dtype]));

export function parseDescr(descr: string): { dtype: Dtype; bigEndian: boolean } {
  const code = descr.replace(/^[<>|=]/, '');
  const dtype = DTYPE_BY_CODE.get(code);
  if (dtype) return { dtype, bigEndian: descr.startsWith('>') };
  const kinds: Record<string, string> = {
    O: 'pickled objects',
    U: 'text',
    S: 'text',
    V: 'records',
    c: 'complex numbers',
  };
  throw new BoxwoodError('unsupported-format', `the array holds ${kinds[code[0]] ?? 'an unknown type'} (${descr})`);
}

/** An array from stored elements in any byte order and axis order. It copies only when it must. */
export function normalizedArray(descr: string, shape: number[], stored: Uint8Array, fortranOrder = false): NdArray {
  const { dtype, bigEndian } = parseDescr(descr);
  let array = ndarray(dtype, fortranOrder ? shape.toReversed() : shape, stored);
  if (bigEndian) array = { ...array, bytes: swapBytes(array.bytes, DTYPES[dtype].size) };
  return fortranOrder ? transpose(array) : array;
}

function swapBytes(bytes: Uint8Array, size: number): Uint8Array {
  return bytes.map((_, index) => bytes[index ^ (size - 1)]);
}

/** Reverses the axes, like NumPy's `.T`, into a new row-major array. */
export function transpose(array: NdArray): NdArray {
  if (array.shape.length < 2) return array;
  const { size } = DTYPES[array.dtype];
  const shape = array.shape.toReversed();
  const strides = shape.map((_, axis) => elementCount(shape.slice(0, axis)) * size);
  const bytes = new Uint8Array(array.bytes.length);
  let written = 0;
  const copyAxis = (axis: number, start: number): void => {
    for (let index = 0, from = start; index < shape[axis]; index++, from += strides[axis]) {
      if (axis + 1 < shape.length) copyAxis(axis + 1, from);
      else for (let byte = 0; byte < size; byte++) bytes[written++] = array.bytes[from + byte];
    }
  };
  if (bytes.length > 0) copyAxis(0, 0);
  return { dtype: array.dtype, shape, bytes };
}

export const MAX_DIM = 1 << 20;

export type FloatType = 'float16' | 'float32';
