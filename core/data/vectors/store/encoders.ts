// The files that vectors are exported to. Each is written as its rows come, and gets its header last.
import { BoxwoodError } from '../../../base/errors.ts';
import { byteLengthOf, sliceRows, type FloatType, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { encodeNpyHeader } from '../../../formats/arrays/npy.ts';
import { encodeSafetensorsHeader } from '../../../formats/arrays/safetensors.ts';
import { OP } from '../../../formats/python/pickle-tokens.ts';
import { PICKLE_GROUP, PickleWriter } from '../../../formats/python/pickle-writer.ts';
import { encodePickledTensors } from '../../../formats/python/torch-writer.ts';
import { integerId } from '../../../storage/ids.ts';
import type { CheckedBlock } from '../read-vectors.ts';
import { MEGATRON_KEY } from '../sources/by-id.ts';

export type ExportFormat = 'npy' | 'fvecs' | 'megatron' | 'safetensors' | 'tensors';

export interface Encoder {
  dtype: FloatType;
  /** Its length does not depend on the count. */
  header(count: number): Uint8Array;
  rows(block: CheckedBlock): Uint8Array;
  /** Called before the last `header`. */
  footer?(): Uint8Array;
}

const SAFETENSORS_HEADER_BYTES = 256;

/** `dtype` is the sources' own, which a format keeps if it can. */
export const ENCODERS: Record<ExportFormat, (dtype: FloatType, dim: number) => Encoder> = {
  npy: (dtype, dim) => ({
    dtype,
    header: (count) => encodeNpyHeader(dtype, [count, dim]),
    rows: ({ vectors }) => vectors.bytes,
  }),
  fvecs: () => ({ dtype: 'float32', header: () => new Uint8Array(), rows: ({ vectors }) => fvecsRows(vectors) }),
  safetensors,
  megatron,
  tensors: (dtype) => ({ dtype, header: () => new Uint8Array(), rows: ({ vectors }) => encodePickledTensors(vectors) }),
};

function fvecsRows({ shape: [rows, dim], bytes }: NdArray): Buffer {
  const size = byteLengthOf('float32', [dim]);
  const encoded = Buffer.allocUnsafe(rows * (4 + size));
  for (let row = 0; row < rows; row++) {
    encoded.set(bytes.subarray(row * size, (row + 1) * size), encoded.writeInt32LE(dim, row * (4 + size)));
  }
  return encoded;
}

/** With a tensor `ids` if they are all integers. */
function safetensors(dtype: FloatType, dim: number): Encoder {
  let integers: Uint8Array[] | undefined = [];
  return {
    dtype,
    header(count: number): Buffer {
      const ids = integers && { ids: { dtype: 'int64' as const, shape: [count] } };
      return encodeSafetensorsHeader({ embeddings: { dtype, shape: [count, dim] }, ...ids }, SAFETENSORS_HEADER_BYTES);
    },
    rows({ vectors, ids }: CheckedBlock): Uint8Array {
      const values = Array.isArray(ids) ? ids.map(integerId) : [...ids];
      if (values.every((value) => value !== undefined))
        integers?.push(new Uint8Array(BigInt64Array.from(values).buffer));
      else integers = undefined;
      return vectors.bytes;
    },
    footer: () => Buffer.concat(integers ?? []),
  };
}

function megatron(_: FloatType, dim: number): Encoder {
  const writer = new PickleWriter();
  const header = writer.op(OP.EMPTY_DICT).value(MEGATRON_KEY).op(OP.EMPTY_DICT).output.take();
  return {
    dtype: 'float16',
    header: () => header,
    rows({ vectors, ids }: CheckedBlock): Uint8Array {
      for (let start = 0; start < ids.length; start += PICKLE_GROUP) {
        writer.op(OP.MARK);
        for (let row = start; row < Math.min(ids.length, start + PICKLE_GROUP); row++) {
          writer
            .value(megatronId(ids[row]))
            .value({ dtype: 'float16', shape: [dim], bytes: sliceRows(vectors, row, row + 1).bytes });
        }
        writer.op(OP.SETITEMS);
      }
      return writer.output.take();
    },
    footer: () => Uint8Array.of(OP.SETITEM, OP.STOP),
  };
}

function megatronId(id: string | bigint): bigint {
  const integer = typeof id === 'string' ? integerId(id) : id;
  if (integer !== undefined) return integer;
  const hint = 'Export npy or safetensors, or import again with --id-column none or --ids.';
  throw new BoxwoodError(
    'bad-key',
    "Megatron's ids are 64-bit integers, and this is not one",
    { key: String(id) },
    { hint },
  );
}
