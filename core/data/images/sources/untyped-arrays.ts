// Arrays that were saved as bare bytes or base64, with neither type nor shape.
import { at, BoxwoodError } from '../../../base/errors.ts';
import { formatCount } from '../../../base/wording.ts';
import { toFloat32 } from '../../../formats/arrays/array-values.ts';
import { byteLengthOf, ndarray, type Dtype, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { decodeBase64 } from '../../../formats/bytes/base64.ts';
import type { FloatType } from './source.ts';

const MOST_PIXELS = 50_000;
/** The first of each is what the extractors write. */
export const FLOATS: Dtype[] = ['float32', 'float64', 'float16'];
export const INTEGERS: Dtype[] = ['int64', 'int32'];

/** Python 3 runs the extractors' code, but their CSV writer then spells the bytes as b'…'. */
export function bytesIn(text: Buffer, field?: string): Buffer {
  const digits = text.toString('latin1');
  const isRepr = digits.startsWith("b'") && digits.endsWith("'");
  return at({ field }, () => decodeBase64(isRepr ? digits.slice(2, -1) : digits));
}

/** Takes the first of `dtypes` whose size fits the bytes. */
export function arrayOfBytes(bytes: Buffer, field: string, dtypes: Dtype[], shape: number[]): NdArray {
  const dtype = dtypes.find((one) => bytes.length === byteLengthOf(one, shape));
  if (dtype && (dtype === dtypes[0] || field !== 'boxes' || areCorners({ dtype, shape, bytes })))
    return { dtype, shape, bytes };
  const held = Number((bytes.length / byteLengthOf(dtypes[0], shape.slice(1))).toFixed(2));
  throw new BoxwoodError('shape-mismatch', `the box count is ${shape[0]}, but the data is for ${held}`, { field });
}

/** A box count that is wrong by a factor of two gives the length of another type too, but then not boxes in pixels. */
function areCorners(boxes: NdArray): boolean {
  const values = toFloat32(boxes);
  const isEdge = (value: number, index: number): boolean =>
    Math.abs(value) < MOST_PIXELS && (index % 4 < 2 || value > values[index - 2]);
  const isUnlikeFloat32 = (): boolean =>
    !areCorners({ ...boxes, dtype: 'float32', shape: [boxes.bytes.length / 16, 4] });
  return values.every(isEdge) && (boxes.dtype === 'float32' || boxes.bytes.length % 16 > 0 || isUnlikeFloat32());
}

export function matrixOfBytes(bytes: Buffer, rows: number, dtype: FloatType, field = 'features'): NdArray {
  const width = bytes.length / byteLengthOf(dtype, [rows]);
  if (Number.isInteger(width)) {
    const matrix: NdArray = { dtype, shape: [rows, width], bytes };
    return dtype === 'float32' ? matrix : ndarray('float32', matrix.shape, toFloat32(matrix));
  }
  const reason = `the box count is ${rows}, but ${formatCount(bytes.length)} bytes of ${dtype} do not divide into as many rows`;
  throw new BoxwoodError('shape-mismatch', reason, { field });
}
