// One pass over sources on worker threads, with the checks that every pass makes, so that all agree on what is bad.
import type { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError, type ErrorData, type Place } from '../../base/errors.ts';
import { withScratch } from '../../base/scratch.ts';
import { mapInWorkers, type Shortcut } from '../../parallel/pool.ts';
import type { Task } from '../../parallel/tasks.ts';
import { checkKey } from '../../storage/lmdb-writer.ts';
import { requireField } from '../record.ts';
import { itemReader, itemsOf, type Item } from './items.ts';
import { decodeImage, type NamedImage, type Naming } from './naming.ts';
import type { SourceFile } from './source.ts';
import { Spool } from './spool.ts';

export type Outcome<Value> = { place: Place; key: string; dim: number; value: Value } | { error: ErrorData };

export interface ItemResult<Value> extends Pick<Item, 'progress' | 'continues'> {
  lines: number;
  outcomes: Outcome<Value>[];
  /** Lets the values' memory be used again. */
  release?(): void;
}

/** The worker's half. `work` runs inside `withScratch`, and is told the image's position in its item. */
export function forEachImage<Value>(
  naming: Naming,
  work: (image: NamedImage, place: Place, position: number) => Value,
): (item: Item) => Promise<ItemResult<Value>> {
  const read = itemReader();
  return async (item) => {
    const outcomes: Outcome<Value>[] = [];
    const lines = await read(item, (pending) => {
      const { place } = pending;
      try {
        withScratch(() => {
          const image = decodeImage(pending, naming);
          const value = work(image, place, outcomes.length);
          outcomes.push({ place, key: image.key, dim: requireField(image.record, 'features').shape[1], value });
        });
      } catch (error) {
        outcomes.push({ error: toBoxwoodError(error, place).toData() });
      }
    });
    return { lines, outcomes, progress: item.progress, continues: item.continues };
  };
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
): AsyncGenerator<{ key: string; dim: number; value: Value }> {
  const { signal } = context;
  const spool = new Spool();
  const origins = new Map<string, Place>();
  let first: { key: string; dim: number } | undefined;
  let linesBefore = 0;
  try {
    for await (const result of mapInWorkers(task, setup, itemsOf(files, spool, signal), {
      threads,
      signal,
      shortcut,
    })) {
      if (!result.continues) linesBefore = 0;
      const placed = (place: Place): Place => shownPlace(place, spool, linesBefore);
      for (const outcome of result.outcomes) {
        if ('error' in outcome) {
          badItems.report(BoxwoodError.fromData({ ...outcome.error, place: placed(outcome.error.place) }));
          continue;
        }
        const place = placed(outcome.place);
        if (!badItems.attempt(place, () => checkAgainstEarlier(outcome, first, origins))) continue;
        origins.set(outcome.key, place);
        first ??= { key: outcome.key, dim: outcome.dim };
        yield outcome;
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

export function shownPlace(place: Place, spool: Spool, linesBefore = 0): Place {
  return { ...place, path: place.path && spool.shown(place.path), line: place.line && place.line + linesBefore };
}

export function shownError(thrown: unknown, spool: Spool): BoxwoodError {
  const data = toBoxwoodError(thrown).toData();
  return BoxwoodError.fromData({ ...data, place: shownPlace(data.place, spool) });
}

function checkAgainstEarlier(
  { key, dim }: { key: string; dim: number },
  first: { key: string; dim: number } | undefined,
  origins: Map<string, Place>,
): true {
  checkKey(key);
  const origin = origins.get(key);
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
