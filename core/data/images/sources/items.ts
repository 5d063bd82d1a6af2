// From source files to items on the main thread, and from items to images on any thread.
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Progress } from '../../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../../base/errors.ts';
import { LMDB_DATA_FILE } from '../../../storage/lmdb/lmdb-reader.ts';
import { DEFAULT_RULE } from '../variants.ts';
import { archiveItems } from './archive.ts';
import { sourceVariant } from './choose-variant.ts';
import { discover } from './discover.ts';
import { hdf5Items, readHdf5, type Hdf5Item } from './hdf5.ts';
import { filesItem, readFiles, type FilesItem, type ImageFile } from './image-files.ts';
import { lmdbItems, readLmdb, type LmdbItem } from './lmdb.ts';
import { IMAGES_PER_ITEM, type FloatType, type ItemReader, type SourceFile } from './source.ts';
import type { Spool } from './spool.ts';
import { tsvItems, tsvReader, type TsvItem } from './tsv.ts';

/** `progress` is that of all the sources, once this item is done. */
export type Item = (FilesItem | TsvItem | Hdf5Item | LmdbItem) & { progress?: Omit<Progress, 'stage'> };

function isImageFile(file: SourceFile): file is SourceFile & ImageFile {
  return file.format === 'npz' || file.format === 'npy';
}

export function bytesOf({ format, path }: SourceFile): number {
  const isLmdb = format === 'image-db' || format === 'mmf-lmdb';
  return statSync(isLmdb ? join(path, LMDB_DATA_FILE) : path, { throwIfNoEntry: false })?.size ?? 0;
}

/** Progress is in images where each has its file, and otherwise in bytes. */
export async function* itemsOf(files: SourceFile[], spool: Spool, signal: AbortSignal): AsyncGenerator<Item> {
  const unit = files.every(isImageFile) ? 'images' : 'bytes';
  const weights = files.map((file) => (unit === 'images' ? 1 : bytesOf(file)));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  let [done, yielded] = [0, 0];
  let batch: ImageFile[] = [];
  for (const [index, file] of files.entries()) {
    if (isImageFile(file)) {
      done += weights[index];
      const next = files.at(index + 1);
      if (batch.push(file) < IMAGES_PER_ITEM && next && isImageFile(next)) continue;
      yielded++;
      yield { ...filesItem(batch, 1), progress: { done, total, unit } };
      batch = [];
      continue;
    }
    try {
      for await (const item of itemsOfFile(file, spool, signal)) {
        yielded++;
        yield {
          ...item,
          progress: { done: done + Math.round(Math.min(1, item.through) * weights[index]), total, unit },
        };
      }
    } catch (error) {
      throw toBoxwoodError(error, { path: file.path });
    }
    done += weights[index];
  }
  if (yielded === 0)
    throw new BoxwoodError('empty-input', 'there are no region features in it', { path: files[0].path });
}

async function* itemsOfFile(file: SourceFile, spool: Spool, signal: AbortSignal): AsyncGenerator<Item> {
  if (file.format === 'tsv') return yield* tsvItems(file);
  if (file.format === 'hdf5') return yield* hdf5Items(file);
  if (file.format !== 'archive') return yield* lmdbItems(file);
  let streamed = false;
  for await (const item of archiveItems(file.path, spool, signal)) {
    streamed = true;
    yield item;
  }
  const folder = spool.folderOf(file.path);
  const found = folder ? discover(folder, { depth: Infinity, looks: Infinity }) : undefined;
  if (found?.refusal && !streamed && found.files.length === 0) throw found.refusal;
  if (!found?.files.length) return;
  const copies = found.files.map(({ format, path }) => ({
    format,
    path: format === 'image-db' ? sourceVariant(path, DEFAULT_RULE).folder : path,
    beside: dirname(file.path),
  }));
  for await (const item of itemsOf(copies, spool, signal)) {
    yield { ...item, through: streamed || !item.progress?.total ? 1 : item.progress.done / item.progress.total };
  }
}

/** One for each thread. */
export function itemReader(featureType?: FloatType): ItemReader<Item> {
  const readTsv = tsvReader(featureType);
  return (item, visit) => {
    if (item.format === 'files') return readFiles(item, visit);
    if (item.format === 'tsv') return readTsv(item, visit);
    return item.format === 'hdf5' ? readHdf5(item, visit) : readLmdb(item, visit);
  };
}
