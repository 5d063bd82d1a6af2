import { BoxwoodError } from '../../base/errors.ts';
import { formatArrayType } from '../../base/wording.ts';
import { requireRange } from '../../formats/byte-source.ts';
import { byteLengthOf, DTYPES, normalizedArray, parseDescr } from '../../formats/ndarray.ts';
import { isNpy, readNpyHeader } from '../../formats/npy.ts';
import { FileSource, isFile, readHead, withFile } from '../../storage/files.ts';
import { BLOCK_BYTES, type VectorBlock, type VectorFormat, type VectorSource } from './source.ts';

/** A matrix with a vector in each row, or one vector. */
export const npyFormat: VectorFormat = {
  matches: (path: string): boolean => isFile(path) && isNpy(readHead(path)),
  open: (path: string): VectorSource => withFile(path, describe),
};

function describe(opened: FileSource): VectorSource {
  const { path } = opened;
  const { descr, fortranOrder, shape, dataOffset } = readNpyHeader(opened);
  const { dtype } = parseDescr(descr);
  // Models often leave an axis of length one: [N, 1, d].
  const leading = shape.slice(0, -1).filter((length) => length !== 1);
  if (shape.length === 0 || leading.length > 1) {
    const reason = `vectors have the shape [count, dimension], but this array is ${formatArrayType({ dtype, shape })}`;
    throw new BoxwoodError('shape-mismatch', reason);
  }
  const [count = 1] = leading;
  const dim = shape[shape.length - 1];
  const { size } = DTYPES[dtype];
  requireRange(opened.size, dataOffset, byteLengthOf(dtype, shape));

  function readRows(file: FileSource, start: number, rows: number): Buffer {
    if (!fortranOrder) return file.read(dataOffset + start * dim * size, rows * dim * size);
    const readColumn = (column: number): Buffer => file.read(dataOffset + (column * count + start) * size, rows * size);
    return Buffer.concat(Array.from({ length: dim }, (_, column) => readColumn(column)));
  }

  function* blocks(): Generator<VectorBlock> {
    const step = Math.ceil(BLOCK_BYTES / (dim * size));
    const file = new FileSource(path);
    try {
      for (let start = 0; start < count; start += step) {
        const rows = Math.min(step, count - start);
        yield { vectors: normalizedArray(descr, [rows, dim], readRows(file, start, rows), fortranOrder) };
      }
    } finally {
      file.close();
    }
  }

  return { path, format: 'npy', dim, dtype, count, hasIds: false, blocks };
}
