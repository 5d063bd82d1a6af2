// NumPy's arrays, scalars and dtypes, as they are pickled.
import { BoxwoodError } from '../../base/errors.ts';
import { valuesOf } from '../arrays/array-values.ts';
import { elementCount, normalizedArray } from '../arrays/ndarray.ts';
import { columnMajorStrides, StoredArray, storedItemSize } from '../arrays/stored-array.ts';
import { memorySource, type ByteSource } from '../bytes/byte-source.ts';
import { Span } from '../bytes/span.ts';
import { damaged, lengthsOf, narrowInteger, type Constructors, type PickleValue } from './pickle-values.ts';

/** Arrays share one through the memo, and BUILD gives it its byte order afterwards. */
class PickledDtype {
  readonly code: string;
  order = '<';

  constructor(code: unknown) {
    if (typeof code !== 'string' || !/^[a-zA-Z]\d{0,9}$/.test(code)) throw damaged('a dtype has no valid code');
    if (code[0] === 'V')
      throw new BoxwoodError('unsupported-format', 'an array is a structured one, with named fields');
    this.code = code;
  }
}

function descrOf(dtype: unknown): string {
  if (dtype instanceof PickledDtype) return dtype.order + dtype.code;
  throw damaged('an array has no dtype');
}

/** Text here is a Python 2 string that happened to be valid UTF-8. */
export function rawData(raw: unknown): ByteSource {
  if (raw instanceof Span) return raw;
  if (raw instanceof Uint8Array) return memorySource(raw);
  if (typeof raw === 'string') return memorySource(Buffer.from(raw));
  throw damaged('bytes are expected');
}

/** NumPy's text: fixed-width UTF-32 (`<U8`) or bytes (`|S8`), padded with zeros. */
export function decodeTextItems(descr: string, bytes: Buffer): string[] {
  const width = Number(descr.slice(2)) * (descr[1] === 'U' ? 4 : 1);
  return Array.from({ length: width && bytes.length / width }, (_, row) => {
    const item = bytes.subarray(row * width, (row + 1) * width);
    if (descr[1] === 'S') return item.toString('utf8', 0, item.findLastIndex((byte) => byte !== 0) + 1);
    let text = '';
    for (let offset = 0; offset < width; offset += 4) {
      const point = descr[0] === '>' ? item.readUInt32BE(offset) : item.readUInt32LE(offset);
      if (point > 0x10ffff) throw new BoxwoodError('corrupt', 'this is not Unicode text', { row });
      if (point !== 0) text += String.fromCodePoint(point);
    }
    return text;
  });
}

function scalar([dtype, raw]: unknown[]): PickleValue {
  const descr = descrOf(dtype);
  const data = rawData(raw);
  const bytes = data.read(0, data.size);
  if (descr === '<i8' && bytes.length === 8) return narrowInteger(bytes.readBigInt64LE());
  if (/^.[US]/.test(descr)) return decodeTextItems(descr, bytes)[0] ?? '';
  const [value] = valuesOf(normalizedArray(descr, [], bytes));
  return typeof value === 'bigint' ? narrowInteger(value) : descr.endsWith('b1') ? value !== 0 : value;
}

function fill(array: StoredArray, lengths: unknown, dtype: unknown, fortranOrder: boolean, raw: unknown): StoredArray {
  const shape = lengthsOf(lengths);
  const descr = descrOf(dtype);
  if (/^.[OUS]/.test(descr)) {
    const data = descr[1] === 'O' ? undefined : rawData(raw);
    const items = data ? decodeTextItems(descr, data.read(0, data.size)) : raw;
    if (!Array.isArray(items) || items.length !== elementCount(shape)) throw damaged('an array lacks items');
    if (data && fortranOrder && shape.length > 1) {
      throw new BoxwoodError('unsupported-format', 'a text array is in Fortran order');
    }
    // The memo already holds this object, so it changes its kind in place.
    Reflect.deleteProperty(Object.setPrototypeOf(array, Object.prototype) as object, 'dtype');
    return Object.assign(array, { shape, items });
  }
  const data = rawData(raw);
  if (data.size !== elementCount(shape) * storedItemSize(descr)) {
    throw damaged(`an array of ${descr} [${shape.join(', ')}] has ${data.size} bytes`);
  }
  array.place({ data, descr, shape, strides: fortranOrder ? columnMajorStrides(shape) : undefined });
  return array;
}

/** BUILD. False if the target is none of NumPy's. */
export function setNumpyState(target: unknown, state: unknown): boolean {
  if (!Array.isArray(state)) return false;
  if (target instanceof PickledDtype) target.order = state[1] === '>' ? '>' : state[1] === '|' ? '|' : '<';
  else if (target instanceof StoredArray) {
    const [shape, dtype, fortranOrder, raw] = state.slice(-4) as unknown[];
    fill(target, shape, dtype, Boolean(fortranOrder), raw);
  } else return false;
  return true;
}

export const NUMPY_CONSTRUCTORS: Constructors = {
  'numpy.dtype': ([code]) => new PickledDtype(code),
  'numpy.ndarray': null,
};
for (const core of ['numpy.core', 'numpy._core']) {
  NUMPY_CONSTRUCTORS[`${core}.multiarray.scalar`] = scalar;
  NUMPY_CONSTRUCTORS[`${core}.multiarray._reconstruct`] = () => new StoredArray();
  NUMPY_CONSTRUCTORS[`${core}.numeric._frombuffer`] = ([raw, dtype, shape, order]) => {
    if (order !== 'C' && order !== 'F') throw new BoxwoodError('unsupported-format', 'an array has permuted axes');
    return fill(new StoredArray(), shape, dtype, order === 'F', raw);
  };
}
