// The work for each image when an image DB is read as vectors. It runs on worker threads.
import { BoxwoodError, toBoxwoodError, type ErrorData } from '../../../base/errors.ts';
import { defineTask } from '../../../base/threads/tasks.ts';
import { formatArrayType } from '../../../base/wording.ts';
import { meanOfRows } from '../../../compute/vectors/maths.ts';
import { sliceRows, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { withLmdb } from '../../../storage/lmdb/lmdb-reader.ts';
import { decodeImageRecord, requireField, type ImageRecord } from '../../images/record.ts';
import type { Pool } from './source.ts';

export interface PoolSettings {
  /** The LMDB's folder. */
  path: string;
  pool: Pool;
  /** The first image's features, which the others must be like. */
  like: Pick<NdArray, 'dtype' | 'shape'>;
}

/** An image and how many of its boxes count, or why that is not known. */
export type ImageToPool = { key: string; boxes: number } | { error: ErrorData };

export interface PooledImages {
  bytes: Uint8Array;
  ids: string[];
  errors: ErrorData[];
}

export const poolImages = defineTask(
  import.meta.url,
  'poolImages',
  (settings: PoolSettings) =>
    (images: ImageToPool[]): PooledImages =>
      withLmdb(settings.path, (lmdb) => {
        const parts: Uint8Array[] = [];
        const ids: string[] = [];
        const errors: ErrorData[] = [];
        for (const image of images) {
          if ('error' in image) {
            errors.push(image.error);
            continue;
          }
          const { key, boxes } = image;
          try {
            const { bytes, shape } = vectorsOf(lmdb.get(key), boxes, settings);
            parts.push(bytes);
            for (let row = 0; row < shape[0]; row++) ids.push(settings.pool === 'mean' ? key : `${key}#${row}`);
          } catch (error) {
            errors.push(toBoxwoodError(error, { path: settings.path, key }).toData());
          }
        }
        return { bytes: Buffer.concat(parts), ids, errors };
      }),
);

function vectorsOf(stored: Uint8Array | undefined, boxes: number, { pool, like }: PoolSettings): NdArray {
  if (!stored) throw new BoxwoodError('unknown-key', 'the image is listed, but has no record');
  const features = sliceRows(featuresOf(decodeImageRecord(stored, ['features'])), 0, boxes);
  if (features.shape[1] !== like.shape[1] || (pool === 'regions' && features.dtype !== like.dtype)) {
    const reason = `its features are ${formatArrayType(features)}, but the first image's are ${formatArrayType(like)}`;
    throw new BoxwoodError('dimension-mismatch', reason);
  }
  if (pool === 'regions') return features;
  if (features.shape[0] === 0) throw new BoxwoodError('empty-input', 'it has no boxes to take the mean of');
  return meanOfRows(features);
}

export function featuresOf(record: ImageRecord): NdArray {
  const features = requireField(record, 'features');
  if (features.shape.length === 2) return features;
  throw new BoxwoodError('shape-mismatch', `features must be a matrix, not ${formatArrayType(features)}`);
}
