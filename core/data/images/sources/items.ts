// From source files to items on the main thread, and from items to images on any thread.
import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Context, Progress } from '../../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../../base/errors.ts';
import { DEFAULT_RULE } from '../variants.ts';
import { discover } from './discover.ts';
import { formatOf } from './formats.ts';
import { filesItem } from './image-files.ts';
import { withVariants } from './resolve.ts';
import {
  IMAGES_PER_ITEM,
  type FloatType,
  type ItemReader,
  type Pass,
  type SourceFile,
  type SourceItem,
} from './source.ts';
import type { Spool } from './spool.ts';

/** `progress` is that of all the sources, once this item is done. */
export type Item = SourceItem & { progress?: Omit<Progress, 'stage'> };

type Reading = Pick<Context, 'signal' | 'encoding'>;

function isImageFile(file: SourceFile): boolean {
  return !formatOf(file).items;
}

function bytesOf(file: SourceFile): number {
  const [path] = formatOf(file).filesRead(file);
  return statSync(path as string, { throwIfNoEntry: false })?.size ?? 0;
}

/** Progress is in images where each has its file, and otherwise in bytes. */
export async function* itemsOf(files: SourceFile[], spool: Spool, context: Reading): AsyncGenerator<Item> {
  const unit = files.every(isImageFile) ? 'images' : 'bytes';
  const weights = files.map((file) => (unit === 'images' ? 1 : bytesOf(file)));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  let done = 0;
  let isEmpty = !files.some(isImageFile);
  const batch: SourceFile[] = [];
  const pass: Pass = { ...context, spool, unpackedItems: (archive, isAll) => unpackedItems(archive, isAll, pass) };
  for (const [index, file] of files.entries()) {
    if (isImageFile(file)) {
      done += weights[index];
      const next = files.at(index + 1);
      if (batch.push(file) < IMAGES_PER_ITEM && next && isImageFile(next)) continue;
      yield { ...filesItem(batch.splice(0), 1), progress: { done, total, unit } };
      continue;
    }
    try {
      for await (const item of formatOf(file).items?.(file, pass) ?? []) {
        isEmpty = false;
        const within = Math.round(Math.min(1, item.through) * weights[index]);
        yield { ...item, progress: { done: done + within, total, unit } };
      }
    } catch (error) {
      throw toBoxwoodError(error, { path: file.path });
    }
    done += weights[index];
  }
  if (isEmpty) throw new BoxwoodError('empty-input', 'there are no region features in it', { path: files[0].path });
}

async function* unpackedItems(archive: string, isAll: boolean, pass: Pass): AsyncGenerator<Item> {
  const folder = pass.spool.folderOf(archive);
  if (!folder) return;
  const found = discover(folder, { depth: Infinity, looks: Infinity });
  if (found.files.length === 0) {
    if (found.refusal && isAll) throw found.refusal;
    return;
  }
  const copies = withVariants([found], DEFAULT_RULE).files.map((file) => ({ ...file, beside: dirname(archive) }));
  for await (const item of itemsOf(copies, pass.spool, pass)) {
    yield { ...item, through: !isAll || !item.progress?.total ? 1 : item.progress.done / item.progress.total };
  }
}

/** One for each thread. */
export function itemReader(featureType?: FloatType): ItemReader<Item> {
  const readers = new Map<string, ItemReader<Item>>();
  return (item, visit) => {
    const read = readers.get(item.format) ?? (formatOf(item).reader?.(featureType) as ItemReader<Item>);
    readers.set(item.format, read);
    return read(item, visit);
  };
}
