// safetensors: the length of a JSON header, the header, and row-major data.
import { BoxwoodError } from '../../base/errors.ts';
import type { ByteSource } from '../bytes/byte-source.ts';
import { Span } from '../bytes/span.ts';
import { parsePythonJson } from '../json/python-json.ts';
import { byteLengthOf, descrOf, DTYPES, elementCount, isShape, type Dtype, type NdArray } from './ndarray.ts';
import { StoredArray, storedItemSize } from './stored-array.ts';

/** The format's own limit. */
const MAX_HEADER_BYTES = 100_000_000;

function codeOf(dtype: Dtype): string {
  return dtype.replace(/^(f|i|u)[a-z]+/, '$1').toUpperCase();
}

const DESCRS = new Map<unknown, string>(
  (Object.keys(DTYPES) as Dtype[]).map((dtype) => [codeOf(dtype), descrOf(dtype)]),
).set('BF16', 'bfloat16');

export function isSafetensors(head: Buffer): boolean {
  return head.length > 9 && head.readBigUInt64LE() <= MAX_HEADER_BYTES && /^\{\s*["}]/.test(head.toString('latin1', 8));
}

/** Tensors of types that NumPy lacks, other than bfloat16, are left out. */
export function readSafetensors(source: ByteSource): Map<string, StoredArray> {
  const length = Number(source.read(0, 8).readBigUInt64LE());
  if (length > MAX_HEADER_BYTES) throw new BoxwoodError('limit-exceeded', 'its header claims more than 100 MB');
  const header = parsePythonJson(source.read(8, length).toString());
  const tensors = new Map<string, StoredArray>();
  for (const [field, entry] of header instanceof Map ? header : []) {
    const descr = entry instanceof Map && field !== '__metadata__' ? DESCRS.get(entry.get('dtype')) : undefined;
    if (!descr || !(entry instanceof Map)) continue;
    const shape = entry.get('shape');
    const offsets = entry.get('data_offsets');
    if (
      !isShape(shape) ||
      !isShape(offsets) ||
      offsets[1] - offsets[0] !== elementCount(shape) * storedItemSize(descr)
    ) {
      throw new BoxwoodError('corrupt', "the tensor's shape does not fit its offsets", { field });
    }
    const start = 8 + length + offsets[0];
    const size = offsets[1] - offsets[0];
    tensors.set(field, new StoredArray({ data: new Span(source, start, size), descr, shape }));
  }
  return tensors;
}

/** For tensors whose data follows in this order. It is padded to `size`, so that room can be left for it. */
export function encodeSafetensorsHeader(tensors: Record<string, Omit<NdArray, 'bytes'>>, size: number): Buffer {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, { dtype, shape }]) => {
    const offsets = [end, (end += byteLengthOf(dtype, shape))];
    return [name, { dtype: codeOf(dtype), shape, data_offsets: offsets }];
  });
  const header = Buffer.alloc(size, ' ');
  header.writeBigUInt64LE(BigInt(size - 8));
  header.set(Buffer.from(JSON.stringify(Object.fromEntries(entries))), 8);
  return header;
}
