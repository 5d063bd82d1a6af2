import { at, BoxwoodError, toBoxwoodError } from '../../../base/errors.ts';
import { batchesOf, mapInWorkers } from '../../../base/threads/pool.ts';
import type { EmbeddingModel } from '../../../compute/models/model.ts';
import { ndarray, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { readDetector } from '../../images/detector-file.ts';
import { ImageDb } from '../../images/image-db.ts';
import { isImageDb } from '../../images/locate.ts';
import { variantName, type BoxRule } from '../../images/variants.ts';
import { featuresOf, poolImages, type ImageToPool } from './image-vectors.ts';
import { BLOCK_BYTES, type Pool, type Reading, type SourceOptions } from './source.ts';
import type { VectorBlock, VectorFormat, VectorSource } from './source.ts';

/** With less to read than this, starting threads costs more than it saves. */
const BYTES_WORTH_THREADS = 64 << 20;

/** The features of the boxes that the trainer gets. An image's id is its key, and a region's is `key#row`. */
export const imageDbFormat: VectorFormat = { matches: isImageDb, open };

function open(path: string, options: SourceOptions): VectorSource {
  const { pool = 'mean' } = options;
  const { folder, imageCount, first, rule } = peek(new ImageDb(path, options));
  const dim = first.shape[1];
  // A mean of float16 values is not one itself, and rounding it would reorder near neighbours.
  const dtype = pool === 'mean' ? 'float32' : first.dtype;

  async function* blocks({ bad, context, threads }: Reading): AsyncGenerator<VectorBlock> {
    const db = new ImageDb(path, options);
    try {
      if (db.recountNotice) context.warn(db.recountNotice);
      const settings = { path: folder, pool, like: { dtype: first.dtype, shape: first.shape } };
      const batches = batchesOf(imagesOf(db), Math.ceil(BLOCK_BYTES / Math.max(1024, first.bytes.length)));
      const isSmall = db.lmdb.fileBytes < BYTES_WORTH_THREADS;
      const workers = { threads: threads ?? (isSmall ? 1 : undefined), signal: context.signal };
      for await (const { bytes, ids, errors } of mapInWorkers(poolImages, settings, batches, workers)) {
        for (const error of errors) bad.report(BoxwoodError.fromData(error));
        yield { vectors: ndarray(dtype, [ids.length, dim], bytes), ids };
      }
    } finally {
      db.close();
    }
  }

  const count = pool === 'mean' ? imageCount : undefined;
  return {
    path: folder,
    format: 'image-db',
    dim,
    dtype,
    count,
    hasIds: true,
    pool,
    model: modelOf(folder, pool, rule),
    blocks,
  };
}

function modelOf(folder: string, pool: Pool, rule: BoxRule): EmbeddingModel | undefined {
  const recorded = readDetector(folder);
  if (!recorded) return undefined;
  const { name, ...detector } = recorded.facts;
  return { name, pooling: 'mean', regions: { detector, pool, variant: variantName({ rule, compressed: false }) } };
}

function* imagesOf(db: ImageDb): Generator<ImageToPool> {
  for (const key of db.keys()) {
    try {
      yield { key, boxes: db.location.rule.mode === 'all' ? Infinity : db.nbb(key) };
    } catch (error) {
      yield { error: toBoxwoodError(error).toData() };
    }
  }
}

/** Closes `db`. `first` is the first readable image's features: reading reports the others. */
function peek(db: ImageDb): { folder: string; imageCount: number; first: NdArray; rule: BoxRule } {
  try {
    let failure: unknown;
    for (const key of db.keys()) {
      try {
        const first = at({ path: db.path, key }, () => featuresOf(db.read(key, ['features'])));
        return { folder: db.path, imageCount: db.count, first, rule: db.location.rule };
      } catch (error) {
        failure ??= error;
      }
    }
    throw failure instanceof Error ? failure : new BoxwoodError('empty-input', 'the image DB holds no images');
  } finally {
    db.close();
  }
}
