import { BoxwoodError } from '../../base/errors.ts';
import { formatArrayType } from '../../base/wording.ts';
import { ndarray, type NdArray } from '../../formats/ndarray.ts';
import { ImageDb } from '../../images/image-db.ts';
import { isImageDb } from '../../images/locate.ts';
import { requireField } from '../../images/record.ts';
import { meanOfRows } from '../maths.ts';
import { BLOCK_BYTES, type Reading, type SourceOptions } from './source.ts';
import type { VectorBlock, VectorFormat, VectorSource } from './source.ts';

/** The features of the boxes that the trainer gets. An image's id is its key, and a region's is `key#row`. */
export const imageDbFormat: VectorFormat = { matches: isImageDb, open };

function open(path: string, options: SourceOptions): VectorSource {
  const { pool = 'mean' } = options;
  const { folder, images, first } = peek(new ImageDb(path, options));
  const dim = first.shape[1];
  // A mean of float16 values is not one itself, and rounding it would reorder near neighbours.
  const dtype = pool === 'mean' ? 'float32' : first.dtype;

  function vectorsOf(db: ImageDb, key: string): NdArray {
    const features = featuresOf(db, key);
    if (features.shape[1] !== dim || (pool === 'regions' && features.dtype !== dtype)) {
      const reason = `its features are ${formatArrayType(features)}, but the first image's are ${formatArrayType(first)}`;
      throw new BoxwoodError('dimension-mismatch', reason);
    }
    if (pool === 'regions') return features;
    if (features.shape[0] === 0) throw new BoxwoodError('empty-input', 'it has no boxes to take the mean of');
    return meanOfRows(features);
  }

  function* blocks({ bad, context }: Reading): Generator<VectorBlock> {
    const db = new ImageDb(path, options);
    try {
      if (db.recountNotice) context.warn(db.recountNotice);
      const keys = db.keys();
      for (let next = 0; next < keys.length;) {
        const parts: Uint8Array[] = [];
        const ids: string[] = [];
        // A block is sized by what is read, so that progress and cancelling stay prompt with means too.
        const end = Math.min(keys.length, next + Math.ceil(BLOCK_BYTES / Math.max(1024, first.bytes.length)));
        for (const key of keys.slice(next, end)) {
          const vectors = bad.attempt({ path: folder, key }, () => vectorsOf(db, key));
          if (!vectors) continue;
          parts.push(vectors.bytes);
          for (let row = 0; row < vectors.shape[0]; row++) ids.push(pool === 'mean' ? key : `${key}#${row}`);
        }
        next = end;
        yield { vectors: ndarray(dtype, [ids.length, dim], Buffer.concat(parts)), ids };
      }
    } finally {
      db.close();
    }
  }

  const count = pool === 'mean' ? images : undefined;
  return { path: folder, format: 'image-db', dim, dtype, count, hasIds: true, pool, blocks };
}

/** Closes `db`. `first` is the first readable image's features: reading reports the others. */
function peek(db: ImageDb): { folder: string; images: number; first: NdArray } {
  try {
    let failure: unknown;
    for (const key of db.keys()) {
      try {
        return { folder: db.path, images: db.count, first: featuresOf(db, key) };
      } catch (error) {
        failure ??= error;
      }
    }
    throw failure instanceof Error ? failure : new BoxwoodError('empty-input', 'the image DB holds no images');
  } finally {
    db.close();
  }
}

function featuresOf(db: ImageDb, key: string): NdArray {
  const features = requireField(db.read(key, ['features']), 'features');
  if (features.shape.length === 2) return features;
  throw new BoxwoodError('shape-mismatch', `features must be a matrix, not ${formatArrayType(features)}`);
}
