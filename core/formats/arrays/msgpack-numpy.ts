// A msgpack map of named arrays, as the msgpack-numpy package writes it.
import { Packr } from 'msgpackr';
import { at, BoxwoodError } from '../../base/errors.ts';
import { asBuffer } from '../bytes/byte-source.ts';
import { descrOf, isShape, normalizedArray, type NdArray } from './ndarray.ts';

let made: Packr | undefined;

/** Made when it is first needed, because loading the package takes 12 ms. */
function packr(): Packr {
  // Python reads neither msgpackr's record extension nor its other ones, and bin keys need real Maps.
  return (made ??= new Packr({ useRecords: false, mapsAsObjects: false, moreTypes: false, structuredClone: false }));
}

const PACKING_BYTES = 4 << 20;
let packingRoom: Buffer | undefined;

/** These keys are bin. With str keys Python returns a plain dict instead of an array. */
const [ND, TYPE, KIND, SHAPE, DATA] = ['nd', 'type', 'kind', 'shape', 'data'].map((key) => Buffer.from(key));

/** Byte for byte what `msgpack.dumps(arrays, use_bin_type=True)` gives. The result owns its memory. */
export function encodeMsgpackArrays(arrays: ReadonlyMap<string, NdArray>): Uint8Array {
  const fields = new Map<string, Map<Buffer, unknown>>();
  for (const [name, { dtype, shape, bytes }] of arrays) {
    const parts: [Buffer, unknown][] = [
      [ND, true],
      [TYPE, descrOf(dtype)],
      [KIND, Buffer.alloc(0)],
      [SHAPE, shape],
      [DATA, asBuffer(bytes)],
    ];
    fields.set(name, new Map(parts));
  }
  // Left alone, msgpackr allocates a new buffer of several times the record's size for every few records.
  packr().useBuffer((packingRoom ??= Buffer.allocUnsafeSlow(PACKING_BYTES)));
  return new Uint8Array(packr().pack(fields));
}

/** The arrays are views of `bytes`. */
export function decodeMsgpackArrays(bytes: Uint8Array): Map<string, NdArray> {
  const fields = unpack(bytes);
  if (!(fields instanceof Map)) throw new BoxwoodError('corrupt', 'the record is not a msgpack map of arrays');
  const arrays = new Map<string, NdArray>();
  for (const [name, value] of fields) {
    const field = String(name);
    const array = at({ field }, () => decodeArray(value));
    arrays.set(field, array);
  }
  return arrays;
}

function unpack(bytes: Uint8Array): unknown {
  try {
    return packr().unpack(asBuffer(bytes));
  } catch (cause) {
    throw new BoxwoodError('corrupt', 'the record is not valid msgpack', {}, { cause });
  }
}

function decodeArray(value: unknown): NdArray {
  const entries = value instanceof Map ? [...(value as Map<unknown, unknown>)] : [];
  const parts = new Map(entries.map(([key, part]) => [String(key), part]));
  const kind = String(parts.get('kind') ?? '');
  if (kind === 'V' || kind === 'O') {
    throw new BoxwoodError('unsupported-format', `the array holds ${kind === 'O' ? 'pickled objects' : 'records'}`);
  }
  const data = parts.get('data');
  const shape = parts.get('nd') === false ? [] : parts.get('shape');
  if (!(data instanceof Uint8Array) || !parts.has('type') || !isShape(shape)) {
    throw new BoxwoodError('corrupt', 'the value is not a msgpack-numpy array');
  }
  return normalizedArray(String(parts.get('type')), shape, data);
}
