// Tensors or arrays pickled end to end, as in graphlearn's feats.pkl. They are one matrix, joined along the first axis.
import { BoxwoodError } from '../../../base/errors.ts';
import { formatArrayType } from '../../../base/wording.ts';
import { StoredArray } from '../../../formats/arrays/stored-array.ts';
import type { ByteSource } from '../../../formats/bytes/byte-source.ts';
import { decodePickles } from '../../../formats/python/pickle.ts';
import { TORCH_CONSTRUCTORS } from '../../../formats/python/torch.ts';
import { rowsPerBlock, type VectorBlock, type VectorSource } from './source.ts';

/** Undefined unless the file holds several pickles, of which the first is a matrix. */
export function appendedTensors(path: string, file: ByteSource): VectorSource | undefined {
  const pickles = decodePickles(file, { lazy: true, constructors: TORCH_CONSTRUCTORS });
  const first: unknown = pickles.next().value;
  if (!(first instanceof StoredArray) || first.shape.length !== 2) return undefined;
  const [dtype, dim] = [first.dtype, first.shape[1]];
  const chunks = [first];
  for (const chunk of pickles) {
    if (
      !(chunk instanceof StoredArray) ||
      chunk.dtype !== dtype ||
      chunk.shape.length !== 2 ||
      chunk.shape[1] !== dim
    ) {
      const found = chunk instanceof StoredArray ? formatArrayType(chunk) : 'no tensor';
      throw new BoxwoodError(
        'shape-mismatch',
        `pickle ${chunks.length + 1} is ${found}, but the first is ${formatArrayType(first)}`,
      );
    }
    chunks.push(chunk);
  }
  if (chunks.length === 1) return undefined;

  function* blocks(): Generator<VectorBlock> {
    const step = rowsPerBlock(dtype, dim);
    for (const chunk of chunks) {
      for (let start = 0; start < chunk.shape[0]; start += step) yield { vectors: chunk.rows(start, start + step) };
    }
  }
  const count = chunks.reduce((rows, { shape }) => rows + shape[0], 0);
  return { path, format: 'appended tensors', dim, dtype, count, hasIds: false, blocks };
}
