// Tensors or arrays pickled end to end, as in graphlearn's feats.pkl. They are one matrix, joined along the first axis.
import { BoxwoodError } from '../../../base/errors.ts';
import { formatArrayType } from '../../../base/wording.ts';
import { StoredArray } from '../../../formats/arrays/stored-array.ts';
import type { ByteSource } from '../../../formats/bytes/byte-source.ts';
import { decodePickles } from '../../../formats/python/pickle.ts';
import { TORCH_CONSTRUCTORS } from '../../../formats/python/torch.ts';
import { sourceOfMatrix } from './matrix.ts';
import type { AnnotatedBlock, Reading, VectorSource } from './source.ts';

/** Undefined unless the file holds several pickles, of which the first is a matrix. */
export function appendedTensors(path: string, file: ByteSource): VectorSource | undefined {
  const pickles = decodePickles(file, { lazy: true, constructors: TORCH_CONSTRUCTORS });
  const first: unknown = pickles.next().value;
  if (!(first instanceof StoredArray) || first.shape.length !== 2) return undefined;
  const [dtype, dim] = [first.dtype, first.shape[1]];
  const chunks = [first];
  for (const chunk of pickles) {
    if (!(chunk instanceof StoredArray) || chunk.dtype !== dtype || String(chunk.shape.slice(1)) !== String(dim)) {
      const found = chunk instanceof StoredArray ? formatArrayType(chunk) : 'no tensor';
      throw new BoxwoodError(
        'shape-mismatch',
        `pickle ${chunks.length + 1} is ${found}, but the first is ${formatArrayType(first)}`,
      );
    }
    chunks.push(chunk);
  }
  if (chunks.length === 1) return undefined;

  const origin = { path, format: 'appended tensors' };
  async function* blocks(reading: Reading): AsyncGenerator<AnnotatedBlock> {
    for (const chunk of chunks) yield* sourceOfMatrix(origin, chunk).blocks(reading);
  }
  const count = chunks.reduce((rows, { shape }) => rows + shape[0], 0);
  return { ...origin, dim, dtype, count, hasIds: false, blocks };
}
