// An exact FAISS index holds its vectors as they are, so it can be exported, or built into an index of another type.
import { BoxwoodError } from '../../../base/errors.ts';
import { byteLengthOf } from '../../../formats/arrays/ndarray.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { isFaissFile } from '../../../formats/faiss/faiss-file.ts';
import { StoredIndex } from '../../index-files/stored-index.ts';
import { lazyMatrix, sourceOfMatrix } from './matrix.ts';
import type { SourceOptions, VectorFormat, VectorSource } from './source.ts';

export const faissFormat: VectorFormat = {
  matches: (_path: string, head: Buffer): boolean => isFaissFile(head),
  open,
};

async function open(path: string, { idColumn }: SourceOptions): Promise<VectorSource> {
  const index = new StoredIndex(path);
  if (!index.layout) {
    const hint = 'Name the vectors that it was built from. "boxwood index search --reconstruct" shows single ones.';
    throw new BoxwoodError('unsupported-format', 'only an exact index can be read as vectors', {}, { hint });
  }
  const { dtype, dim, count, rowsOffset, idsOffset } = index.layout;
  const hasIds = idColumn !== 'none' && (idsOffset !== undefined || index.idTable !== undefined);
  const file = fileAt(path);

  function idsOf(start: number, rows: number): string[] {
    const labels = idsOffset === undefined ? undefined : file.read(idsOffset + start * 8, rows * 8);
    return Array.from({ length: rows }, (_, row) => index.idOf(labels?.readBigInt64LE(row * 8) ?? BigInt(start + row)));
  }

  const size = byteLengthOf(dtype, [dim]);
  const matrix = lazyMatrix(dtype, count, dim, (start, end) =>
    file.read(rowsOffset + start * size, (end - start) * size),
  );
  const source = sourceOfMatrix({ path, format: 'faiss' }, matrix, () => {
    index.verify();
    return (start, end) => ({ ids: hasIds ? idsOf(start, end - start) : undefined });
  });
  const notice = index.metric === 'cosine' ? 'a cosine index holds its vectors scaled to length 1' : undefined;
  const { model, partialModel } = index.provenance?.options ?? {};
  return { ...source, hasIds, model, partialModel, notice };
}
