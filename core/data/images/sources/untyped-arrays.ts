// Arrays that were saved as Python lists, bare bytes or base64, which state no type.
import { BoxwoodError } from '../../../base/errors.ts';
import { formatCount } from '../../../base/wording.ts';
import { toFloat32 } from '../../../formats/arrays/array-values.ts';
import { byteLengthOf, ndarray, type Dtype, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { decodeBase64 } from '../../../formats/bytes/base64.ts';
import { asBuffer } from '../../../formats/bytes/byte-source.ts';
import type { FloatType } from './source.ts';

const MOST_PIXELS = 50_000;
/** The first of each is what the extractors write. */
const FLOATS: Dtype[] = ['float32', 'float64', 'float16'];
const INTEGERS: Dtype[] = ['int64', 'int32'];

/** What an array has for each box. A vector's length is unknown, so its bytes cannot tell its type. */
export type PerBox = 'id' | 'score' | 'corners' | 'vector';

export function isUntyped(value: unknown): value is string | Uint8Array {
  return typeof value === 'string' || value instanceof Uint8Array;
}

export function untypedArray(value: unknown, perBox: PerBox, rows?: number, type?: FloatType): NdArray | undefined {
  if (Array.isArray(value)) return arrayOfList(value, perBox);
  if (!isUntyped(value)) return undefined;
  const bytes = bytesIn(value);
  if (rows === undefined) throw new BoxwoodError('missing-field', 'it states no shape, and there is no num_boxes');
  if (perBox === 'vector') return matrixOfBytes(bytes, rows, type);
  const dtypes = perBox === 'id' ? INTEGERS : FLOATS;
  const shape = perBox === 'corners' ? [rows, 4] : [rows];
  const dtype = dtypes.find((one) => bytes.length === byteLengthOf(one, shape));
  if (dtype && (dtype === dtypes[0] || perBox !== 'corners' || areCorners({ dtype, shape, bytes })))
    return { dtype, shape, bytes };
  const held = Number((bytes.length / byteLengthOf(dtypes[0], shape.slice(1))).toFixed(2));
  throw new BoxwoodError('shape-mismatch', `the box count is ${rows}, but the data is for ${held}`);
}

function arrayOfList(list: unknown[], perBox: PerBox): NdArray | undefined {
  const shape = Array.isArray(list[0]) ? [list.length, list[0].length] : [list.length];
  const numbers = list.flat();
  const isRagged = list.some((row) => (row as unknown[] | undefined)?.length !== shape[1]);
  if (isRagged || !numbers.every((item) => typeof item === 'number')) return undefined;
  return perBox === 'id' && numbers.every(Number.isInteger)
    ? ndarray('int64', shape, BigInt64Array.from(numbers, BigInt))
    : ndarray('float64', shape, Float64Array.from(numbers));
}

function bytesIn(value: string | Uint8Array): Buffer {
  if (typeof value !== 'string') {
    const bytes = asBuffer(value);
    // Text that is damaged further on must not pass for numbers, so only its start is asked about.
    return /^(b')?[A-Za-z\d+/=\s']+$/.test(bytes.toString('latin1', 0, 32)) ? bytesIn(bytes.toString('latin1')) : bytes;
  }
  // Python's encodebytes breaks lines, and Python 3's CSV writer spells bytes as b'…'.
  const digits = value.replaceAll('\n', '');
  return decodeBase64(digits.startsWith("b'") && digits.endsWith("'") ? digits.slice(2, -1) : digits);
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

function matrixOfBytes(bytes: Buffer, rows: number, dtype: FloatType = 'float32'): NdArray {
  const width = bytes.length / byteLengthOf(dtype, [rows]);
  if (Number.isInteger(width))
    return ndarray('float32', [rows, width], toFloat32({ dtype, shape: [rows, width], bytes }));
  const reason = `the box count is ${rows}, but ${formatCount(bytes.length)} bytes of ${dtype} do not divide into as many rows`;
  throw new BoxwoodError('shape-mismatch', reason);
}
