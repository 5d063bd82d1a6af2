// A narrower type turns small values into zeros. Beside larger values that is harmless; a whole row of them is lost.
import { toFloat16, toFloat32, toNumbers } from '../../formats/arrays/array-values.ts';
import { DTYPES, ndarray, sliceRows, type FloatType, type NdArray } from '../../formats/arrays/ndarray.ts';

/** Of the row's length. Ordinary rounding to float16 stays twenty times below this. */
const LARGEST_ERROR = 0.01;

export function asType(vectors: NdArray, dtype: FloatType): NdArray {
  if (vectors.dtype === dtype) return vectors;
  return dtype === 'float16' ? toFloat16(vectors) : ndarray(dtype, vectors.shape, toFloat32(vectors));
}

/** The rows of `narrowed`, which is float16 or float32, that no longer resemble those of `original`. */
export function* underflowedRows(original: NdArray, narrowed: NdArray): Generator<{ row: number; reason: string }> {
  if (original.dtype === narrowed.dtype || !original.dtype.startsWith('float')) return;
  const { dtype, bytes, shape } = narrowed;
  const { size } = DTYPES[dtype];
  const rowBytes = shape[1] * size;
  // A value with any of these bits in its last byte has its full precision. Most rows show one at once.
  const exponentBits = dtype === 'float16' ? 0x7c : 0x7f;
  for (let row = 0; row < shape[0]; row++) {
    const end = (row + 1) * rowBytes;
    let at = row * rowBytes + size - 1;
    while (at < end && (bytes[at] & exponentBits) === 0) at += size;
    if (at < end) continue;
    const [before, after] = [original, narrowed].map((array) => toNumbers(sliceRows(array, row, row + 1)));
    const largest = before.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    const squares = (values: number[]): number => values.reduce((sum, value) => sum + (value / largest) ** 2, 0);
    if (squares(before.map((value, column) => value - after[column])) > LARGEST_ERROR ** 2 * squares(before)) {
      const reason = `its values, of at most ${largest.toPrecision(2)}, are too small for ${dtype}; scale the vectors up`;
      yield { row, reason };
    }
  }
}
