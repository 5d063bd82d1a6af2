// The bare layouts of the SIFT and big-ann benchmarks. They have no mark: sizes tell them, and names their element type.
import { BoxwoodError } from '../../../base/errors.ts';
import { counted, formatCount } from '../../../base/wording.ts';
import { descrOf, DTYPES, MAX_DIM, type Dtype } from '../../../formats/arrays/ndarray.ts';
import { StoredArray } from '../../../formats/arrays/stored-array.ts';
import type { ByteSource } from '../../../formats/bytes/byte-source.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { Span } from '../../../formats/bytes/span.ts';
import { lazyMatrix, sourceOfMatrix } from './matrix.ts';
import { rowsPerBlock, type VectorFormat, type VectorSource } from './source.ts';

type Types = Record<string, Dtype | undefined>;
const VECS_TYPES: Types = { fvecs: 'float32', ivecs: 'int32', bvecs: 'uint8' };
const BIN_TYPES: Types = { fbin: 'float32', ibin: 'int32', u8bin: 'uint8', i8bin: 'int8', f16bin: 'float16' };

function extensionOf(path: string): string {
  return /\.(\w+(vecs|bin))$/i.exec(path)?.[1].toLowerCase() ?? '';
}

function nameOf(types: Types, dtype: Dtype): string {
  return Object.keys(types).find((name) => types[name] === dtype) as string;
}

function isDim(dim: number): boolean {
  return dim > 0 && dim <= MAX_DIM;
}

/** Row numbers read as floats would all be vanishingly small. */
function wordType(file: ByteSource, start: number): Dtype {
  const words = new Int32Array(new Uint8Array(file.read(start, Math.min(4096, file.size - start) & ~3)).buffer);
  return words.some((word) => word > MAX_DIM * 2 ** 9 || word < -1) ? 'float32' : 'int32';
}

function vecsType(path: string, head: Buffer): Dtype | undefined {
  const dim = head.length > 4 ? head.readInt32LE() : 0;
  if (!isDim(dim)) return undefined;
  const file = fileAt(path);
  const fits = (row: number): boolean => file.size % row === 0 && file.read(file.size - row, 4).readInt32LE() === dim;
  return VECS_TYPES[extensionOf(path)] ?? (fits(4 + 4 * dim) ? wordType(file, 4) : fits(4 + dim) ? 'uint8' : undefined);
}

/** Each row is its dimension and then its values. */
export const vecsFormat: VectorFormat = {
  matches: (path: string, head: Buffer): boolean => !BIN_TYPES[extensionOf(path)] && vecsType(path, head) !== undefined,
  fileName: /\.[fib]vecs$/i,
  open(path: string): VectorSource {
    const file = fileAt(path);
    const dtype = vecsType(path, file.read(0, 5)) as Dtype;
    const dim = file.read(0, 4).readInt32LE();
    const size = dim * DTYPES[dtype].size;
    const count = Math.floor(file.size / (4 + size));

    function read(start: number, end: number): Uint8Array {
      const bytes = file.read(start * (4 + size), (end - start) * (4 + size));
      for (let row = 0, from = 0; row < end - start; row++, from += 4 + size) {
        if (bytes.readInt32LE(from) !== dim) {
          const reason = `it has ${bytes.readInt32LE(from)} dimensions, but the first row has ${dim}`;
          throw new BoxwoodError('dimension-mismatch', reason, { row: start + row });
        }
        bytes.copyWithin(row * size, from + 4, from + 4 + size);
      }
      return bytes.subarray(0, (end - start) * size);
    }

    if (count * (4 + size) === file.size)
      return sourceOfMatrix({ path, format: nameOf(VECS_TYPES, dtype) }, lazyMatrix(dtype, count, dim, read));
    // A row of another length is the likelier cause, and has a better error.
    const step = rowsPerBlock(dtype, dim);
    for (let start = 0; start < count; start += step) read(start, Math.min(count, start + step));
    throw new BoxwoodError('truncated', `truncated, or of another length than the ${dim} of the first`, { row: count });
  },
};

function binType(path: string, head: Buffer): Dtype | undefined {
  if (head.length < 8 || !isDim(head.readUInt32LE(4))) return undefined;
  const file = fileAt(path);
  const size = (file.size - 8) / (head.readUInt32LE(0) * head.readUInt32LE(4));
  return BIN_TYPES[extensionOf(path)] ?? (size === 4 ? wordType(file, 8) : size === 1 ? 'uint8' : undefined);
}

/** The count, the dimension, and the values. A ground-truth file has distances after them. */
export const binFormat: VectorFormat = {
  matches: (path: string, head: Buffer): boolean => binType(path, head) !== undefined,
  fileName: /\.(f|i|u8|i8|f16)bin$/i,
  open(path: string): VectorSource {
    const file = fileAt(path);
    const head = file.read(0, 8);
    const [dtype, count, dim] = [binType(path, head) as Dtype, head.readUInt32LE(0), head.readUInt32LE(4)];
    const held = (file.size - 8) / (dim * DTYPES[dtype].size);
    if (held !== count && !(dtype === 'int32' && held === 2 * count)) {
      const reason = `its header counts ${counted(count, 'vector')}, but it has room for ${formatCount(Math.floor(held))}`;
      const hint = 'If you cropped it on purpose, write the new count into its first four bytes.';
      throw new BoxwoodError(held < count ? 'truncated' : 'corrupt', reason, {}, { hint });
    }
    const array = new StoredArray({
      data: new Span(file, 8, file.size - 8),
      descr: descrOf(dtype),
      shape: [count, dim],
    });
    const notice =
      dtype === 'uint8' && !BIN_TYPES[extensionOf(path)]
        ? 'its bytes are read as unsigned; name it .i8bin for signed'
        : undefined;
    return { ...sourceOfMatrix({ path, format: nameOf(BIN_TYPES, dtype) }, array), notice };
  },
};
