// One pass over sources on worker threads, with the checks that every pass makes, so that all agree on what is bad.
import type { BadItems } from '../../../base/bad-items.ts';
import { checkpoint, type Context } from '../../../base/context.ts';
import { BoxwoodError, toBoxwoodError, type ErrorData, type Place } from '../../../base/errors.ts';
import { release } from '../../../base/release.ts';
import { mapInWorkers, threadCount, type Shortcut } from '../../../base/threads/pool.ts';
import type { Task } from '../../../base/threads/tasks.ts';
import { checkKey } from '../../../storage/lmdb/lmdb-writer.ts';
import { pairId } from '../distinct-keys.ts';
import { plainImageName } from '../image-names.ts';
import { requireField, type ImageRecord } from '../record.ts';
import { itemReader, itemsOf, type Item } from './items.ts';
import { decodeImage, type NamedImage, type Naming } from './naming.ts';
import type { FloatType, PendingImage, SourceFile } from './source.ts';
import { Spool } from './spool.ts';

/** Smaller arrays may lie in Node's pool of buffers, or in a cached page of an LMDB. */
const LARGEST_SHARED_BYTES = 64 << 10;

interface GoodEntry<Value> extends Pick<NamedImage, 'key' | 'name' | 'dropped' | 'isAnnotated'> {
  place: Place;
  dim: number;
  value: Value;
}

export type ScanEntry<Value> = GoodEntry<Value> | { error: ErrorData };

export interface ScannedImage<Value> extends GoodEntry<Value> {
  /** With its folders. Images of different names may have the same `key`, which a build then replaces. */
  name: string;
}

export interface ItemResult<Value> extends Pick<Item, 'progress' | 'continues'> {
  lines: number;
  outcomes: ScanEntry<Value>[];
  /** Lets the values' memory be used again. */
  release?(): void;
}

/** The worker's half. `work` is told the image's position in its item, and must copy what it keeps of its arrays. */
export function forEachImage<Value>(
  naming: Naming,
  work: (image: NamedImage, place: Place, position: number) => Value,
): (item: Item) => Promise<ItemResult<Value>> {
  const read = itemReader(naming.featureType);
  return async (item) => {
    const outcomes: ScanEntry<Value>[] = [];
    const lines = await read(item, (pending) => {
      const { place } = pending;
      try {
        const image = decodeImage(pending, naming);
        const value = work(image, place, outcomes.length);
        const { key, name, dropped, isAnnotated, record } = image;
        outcomes.push({
          place,
          key,
          name,
          dropped,
          isAnnotated,
          dim: requireField(record, 'features').shape[1],
          value,
        });
        if (pending.ownsBuffers) freeBuffers(record);
      } catch (error) {
        outcomes.push({ error: toBoxwoodError(error, place).toData() });
      }
    });
    return { lines, outcomes, progress: item.progress, continues: item.continues };
  };
}

/** V8 answers every 64 MB of buffers that await collection with a full one, which can double a build's time. */
function freeBuffers(record: ImageRecord): void {
  for (const { bytes } of record.values()) {
    if (bytes.buffer.byteLength > LARGEST_SHARED_BYTES) release(new Uint8Array(bytes.buffer));
  }
}

export interface Scan<Value = never> {
  files: SourceFile[];
  stage: string;
  badItems: BadItems;
  threads?: number;
  shortcut?: Shortcut<Item, ItemResult<Value>>;
}

/** Yields the good images in their sources' order, each valid until the next. Having none is an error. */
export async function* scanImages<Setup, Value>(
  task: Task<Setup, Item, ItemResult<Value>>,
  setup: Setup,
  { files, stage, badItems, threads, shortcut }: Scan<Value>,
  context: Context,
): AsyncGenerator<ScannedImage<Value>> {
  const { signal } = context;
  const spool = new Spool();
  const origins = new Map<string, Place>();
  let first: { key: string; dim: number } | undefined;
  let linesBefore = 0;
  try {
    const items = itemsOf(files, spool, context);
    // Native threads are soon through the usual number, while a build looks at its sources.
    const itemsAhead = shortcut && 4 * threadCount(threads) + 8;
    for await (const result of mapInWorkers(task, setup, items, { threads, signal, shortcut, itemsAhead })) {
      if (!result.continues) linesBefore = 0;
      const placed = (place: Place): Place => shownPlace(place, spool, linesBefore);
      for (const outcome of result.outcomes) {
        if ('error' in outcome) {
          badItems.report(BoxwoodError.fromData({ ...outcome.error, place: placed(outcome.error.place) }));
          continue;
        }
        const place = placed(outcome.place);
        const image = { ...outcome, place, name: plainImageName(outcome.name ?? nameAt(place)) };
        if (!badItems.attempt(place, () => checkAgainstEarlier(image, first, origins))) continue;
        origins.set(pairId(image), place);
        first ??= { key: outcome.key, dim: outcome.dim };
        yield image;
      }
      result.release?.();
      linesBefore += result.lines;
      if (result.progress) context.progress({ stage, ...result.progress });
    }
  } catch (error) {
    throw shownError(error, spool);
  } finally {
    spool.close();
  }
  badItems.requireSome(origins.size, 'image', { path: files[0].path });
}

export interface Search<Value> {
  /** The last that was gone through. */
  item: Item;
  /** The images so far. */
  count: number;
  found?: Value;
  /** Of the first image on which `take` failed. */
  failure?: BoxwoodError;
}

/** Offers images to `take` on this thread until it gives a value, and then only counts them. Yields after each item. */
export async function* findImage<Value>(
  files: SourceFile[],
  context: Context,
  take: (pending: PendingImage) => Value | undefined,
  featureType?: FloatType,
): AsyncGenerator<Search<Value>> {
  const spool = new Spool();
  const read = itemReader(featureType);
  const search: Omit<Search<Value>, 'item'> = { count: 0 };
  let linesBefore = 0;
  const visit = (pending: PendingImage): void => {
    search.count++;
    const place = shownPlace(pending.place, spool, linesBefore);
    try {
      search.found ??= take({ ...pending, place });
    } catch (error) {
      search.failure ??= shownError(toBoxwoodError(error, place), spool);
    }
  };
  try {
    for await (const item of itemsOf(files, spool, context)) {
      await checkpoint(context);
      if (!item.continues) linesBefore = 0;
      if (search.found && item.count !== undefined) search.count += item.count;
      else linesBefore += await read(item, visit);
      yield { ...search, item };
    }
  } catch (error) {
    throw shownError(error, spool);
  } finally {
    spool.close();
  }
}

/** An archive counts as the folder that it would be unpacked to. */
function nameAt({ key, path = '' }: Place): string {
  return key ?? path.replace(/\.gz$/i, '').replace(/\.(tar|tar\.gz|tgz|zip)\//gi, '/');
}

function shownPlace(place: Place, spool: Spool, linesBefore = 0): Place {
  return { ...place, path: place.path && spool.shown(place.path), line: place.line && place.line + linesBefore };
}

function shownError(thrown: unknown, spool: Spool): BoxwoodError {
  const data = toBoxwoodError(thrown).toData();
  return BoxwoodError.fromData({ ...data, place: shownPlace(data.place, spool) });
}

function checkAgainstEarlier(
  { key, name, dim }: ScannedImage<unknown>,
  first: { key: string; dim: number } | undefined,
  origins: Map<string, Place>,
): true {
  checkKey(key);
  const origin = origins.get(pairId({ key, name }));
  if (origin) {
    const where = origin.line ? `line ${origin.line} of ${origin.path}` : origin.path;
    throw new BoxwoodError('duplicate-key', `duplicate key; ${where} has it too`, { key });
  }
  if (first && dim !== first.dim) {
    const reason = `it has ${dim} values for each box, but ${first.key} has ${first.dim}`;
    throw new BoxwoodError('dimension-mismatch', reason, { field: 'features' });
  }
  return true;
}
