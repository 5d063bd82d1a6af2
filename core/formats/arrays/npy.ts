// NumPy's .npy: magic, version, header length, a Python dict literal, raw elements.
import { BoxwoodError } from '../../base/errors.ts';
import { memorySource, startsWith, type ByteSource } from '../bytes/byte-source.ts';
import { byteLengthOf, descrOf, isShape, normalizedArray, parseDescr, type Dtype, type NdArray } from './ndarray.ts';
import { columnMajorStrides, StoredArray } from './stored-array.ts';
import { Span } from '../bytes/span.ts';

const MAGIC = Buffer.from('\x93NUMPY', 'latin1');
const MAX_HEADER_BYTES = 1 << 20;
const DATA_ALIGNMENT = 64;
/** NumPy leaves room for the first axis to grow to this many digits. */
const GROWTH_DIGITS = 21;

export interface NpyHeader {
  descr: string;
  fortranOrder: boolean;
  shape: number[];
  dataOffset: number;
}

export function isNpy(head: Uint8Array): boolean {
  return startsWith(head, MAGIC);
}

export function readNpyHeader(source: ByteSource): NpyHeader {
  if (!isNpy(source.read(0, Math.min(source.size, MAGIC.length)))) {
    throw new BoxwoodError('unknown-format', 'not a NumPy .npy array');
  }
  const major = source.read(6, 1)[0];
  if (major < 1 || major > 3) throw new BoxwoodError('unsupported-format', `.npy version ${major} is unknown`);
  const lengthBytes = major === 1 ? 2 : 4;
  const length = source.read(8, lengthBytes).readUIntLE(0, lengthBytes);
  if (length > MAX_HEADER_BYTES) {
    throw new BoxwoodError(
      'limit-exceeded',
      `the .npy header claims ${length} bytes; the limit is ${MAX_HEADER_BYTES}`,
    );
  }
  const text = source.read(8 + lengthBytes, length).toString('latin1');
  return { ...parseHeaderText(text), dataOffset: 8 + lengthBytes + length };
}

function parseHeaderText(text: string): Omit<NpyHeader, 'dataOffset'> {
  if (/['"]descr['"]\s*:\s*\[/.test(text)) {
    throw new BoxwoodError('unsupported-format', 'the array is a structured one, with named fields');
  }
  const descr = /['"]descr['"]\s*:\s*['"]([^'"]+)['"]/.exec(text)?.[1];
  const order = /['"]fortran_order['"]\s*:\s*(True|False)/.exec(text)?.[1];
  const lengths = /['"]shape['"]\s*:\s*\(([^)]*)\)/.exec(text)?.[1].split(',');
  const shape = lengths
    ?.map((length) => length.trim())
    .filter(Boolean)
    .map((length) => (/^\d+L?$/.test(length) ? parseInt(length, 10) : NaN));
  if (!descr || !order || !isShape(shape)) {
    throw new BoxwoodError('corrupt', `the .npy header is damaged: ${JSON.stringify(text.trim().slice(0, 100))}`);
  }
  return { descr, fortranOrder: order === 'True', shape };
}

/** The elements stay in `source` until they are asked for. */
export function storedNpy(source: ByteSource, header = readNpyHeader(source)): StoredArray {
  const { descr, fortranOrder, shape, dataOffset } = header;
  const data = new Span(source, dataOffset, byteLengthOf(parseDescr(descr).dtype, shape));
  return new StoredArray({ data, descr, shape, strides: fortranOrder ? columnMajorStrides(shape) : undefined });
}

/** The result may be a view of `bytes`. */
export function decodeNpy(bytes: Uint8Array): NdArray {
  const source = memorySource(bytes);
  const { descr, fortranOrder, shape, dataOffset } = readNpyHeader(source);
  const data = source.read(dataOffset, byteLengthOf(parseDescr(descr).dtype, shape));
  return normalizedArray(descr, shape, data, fortranOrder);
}

/** The same bytes as `numpy.save` puts before the elements. */
export function encodeNpyHeader(dtype: Dtype, shape: readonly number[]): Buffer {
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const growthRoom = ' '.repeat(shape.length > 0 ? GROWTH_DIGITS - String(shape[0]).length : 0);
  const text = `{'descr': '${descrOf(dtype)}', 'fortran_order': False, 'shape': (${tuple}), }${growthRoom}`;
  const header = Buffer.alloc((Math.floor((10 + text.length + 1) / DATA_ALIGNMENT) + 1) * DATA_ALIGNMENT, ' ');
  header.set([...MAGIC, 1, 0]);
  header.writeUInt16LE(header.length - 10, 8);
  header.write(text, 10, 'latin1');
  header.write('\n', header.length - 1);
  return header;
}

export function encodeNpy(array: NdArray): Buffer {
  const header = encodeNpyHeader(array.dtype, array.shape);
  const file = Buffer.allocUnsafe(header.length + array.bytes.length);
  file.set(header);
  file.set(array.bytes, header.length);
  return file;
}
