// A msgpack map of named arrays, as the msgpack-numpy package writes it.
import { decode } from '@msgpack/msgpack';
import { at, BoxwoodError } from '../../base/errors.ts';
import { lazyPackage } from '../../base/lazy-package.ts';
import { asBuffer } from '../bytes/byte-source.ts';
import { descrOf, isShape, normalizedArray, type NdArray } from './ndarray.ts';

const msgpackr = lazyPackage<typeof import('msgpackr')>('msgpackr');

/** Python reads neither msgpackr's record extension nor its other ones, and bin keys need real Maps. */
const PLAIN_MSGPACK = { useRecords: false, mapsAsObjects: false, moreTypes: false, structuredClone: false };

/** Byte for byte what `msgpack.dumps(arrays, use_bin_type=True)` gives. The result owns its memory. */
export function encodeMsgpackArrays(arrays: ReadonlyMap<string, NdArray>): Uint8Array {
  const fields = new Map<string, Map<Buffer, unknown>>();
  for (const [name, { dtype, shape, bytes }] of arrays) {
    const parts = { nd: true, type: descrOf(dtype), kind: Buffer.alloc(0), shape, data: asBuffer(bytes) };
    // These keys are bin. With str keys Python returns a plain dict instead of an array.
    fields.set(name, new Map(Object.entries(parts).map(([key, part]) => [Buffer.from(key), part])));
  }
  return new Uint8Array(new (msgpackr().Packr)(PLAIN_MSGPACK).pack(fields));
}

/** Of a map whose first key is text or bytes. */
export function isMsgpackMap(head: Uint8Array): boolean {
  const firstKey = head[0] === 0xde ? head[3] : head[0] > 0x80 && head[0] < 0x90 ? head[1] : 0;
  return (firstKey > 0xa0 && firstKey < 0xc0) || firstKey === 0xc4 || firstKey === 0xd9;
}

/** Strings stay bytes, since msgpack had no other type for an array's data before `use_bin_type`. */
export function readMsgpackMap(bytes: Uint8Array): Map<string, unknown> {
  let value: unknown;
  try {
    value = decode(bytes, { rawStrings: true, maxArrayLength: bytes.length, mapKeyConverter: markedKey });
  } catch (cause) {
    throw new BoxwoodError('corrupt', 'the record is not valid msgpack', {}, { cause });
  }
  const map = mapOf(value);
  if (map) return map;
  throw new BoxwoodError('corrupt', 'the record is not a msgpack map of arrays');
}

/** The library makes objects of maps. A mark before each key keeps integer-like ones in their order. */
function markedKey(key: unknown): string {
  return `:${key instanceof Uint8Array ? asBuffer(key) : key}`;
}

function mapOf(value: unknown): Map<string, unknown> | undefined {
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return undefined;
  return new Map(Object.entries(value).map(([key, item]) => [key.slice(1), item]));
}

/** A value of `readMsgpackMap`, as an array or a map where it is one. */
export function msgpackValue(value: unknown): unknown {
  const parts = mapOf(value);
  return parts?.has('data') && parts.has('type') ? decodeArray(parts) : (parts ?? value);
}

/** The arrays are views of `bytes`. */
export function decodeMsgpackArrays(bytes: Uint8Array): Map<string, NdArray> {
  const arrays = new Map<string, NdArray>();
  for (const [field, value] of readMsgpackMap(bytes)) {
    const array = at({ field }, () => decodeArray(mapOf(value) ?? new Map()));
    arrays.set(field, array);
  }
  return arrays;
}

function decodeArray(parts: Map<string, unknown>): NdArray {
  const text = (name: string): string => {
    const part = parts.get(name);
    return part instanceof Uint8Array ? asBuffer(part).toString() : '';
  };
  const kind = text('kind');
  if (kind === 'V' || kind === 'O') {
    throw new BoxwoodError('unsupported-format', `the array holds ${kind === 'O' ? 'pickled objects' : 'records'}`);
  }
  const data = parts.get('data');
  const shape = parts.get('nd') === false ? [] : parts.get('shape');
  if (!(data instanceof Uint8Array) || !parts.has('type') || !isShape(shape)) {
    throw new BoxwoodError('corrupt', 'the value is not a msgpack-numpy array');
  }
  return normalizedArray(text('type'), shape, data);
}
