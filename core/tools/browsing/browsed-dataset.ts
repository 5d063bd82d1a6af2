// A dataset that the window is showing. It remembers what filters keep, so that any page of them is quick.
import { dirname, join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { toBoxwoodError } from '../../base/errors.ts';
import { mapInWorkers } from '../../base/threads/pool.ts';
import { isDataset } from '../../data/datasets/dataset-file.ts';
import { Dataset, withDataset } from '../../data/datasets/dataset.ts';
import { rulesOf } from '../../data/datasets/filter/rules.ts';
import { chosenRows, withSelection, type SampleChoice } from '../../data/datasets/selection.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { DATASET_FILE } from '../../storage/layouts.ts';
import { OpenCache } from '../../storage/open-cache.ts';
import { sqliteFailure } from '../../storage/sqlite.ts';
import type { ColumnReader } from './facets/column-reader.ts';
import type { Page } from './page.ts';
import { Recent } from './recent.ts';
import { rowsOfSet, type SampleSet } from './sample-sets.ts';
import { sortRows } from './sort-rows.ts';

export interface SampleList extends SampleSet {
  /** As `--sort` takes it. */
  sort?: string;
  /** In the order of `ids`, which must be the samples' own. */
  keepOrder?: boolean;
}

/** A 1 for each row that is kept. */
export type Mask = Uint8Array;

interface Sorting {
  rows?: Uint32Array;
  work?: Promise<void>;
}

/** Finding the first so many takes one pass. Few people scroll further, which needs all rows sorted. */
const SORTED_HEAD = 2400;
/** Whatever reads tags has this in its key. */
const READS_TAGS = /tag/i;
/** Where SQLite's header counts the transactions that changed the file. */
const CHANGE_COUNTER_AT = 24;

export class BrowsedDataset {
  readonly dataset: Dataset;
  readonly columns = new Recent<ColumnReader>(32);
  /** By the conditions that all hold, as JSON. */
  readonly #masks = new Recent<Mask>(16);
  readonly #orders = new Recent<Sorting>(3);
  readonly #lists = new Recent<Uint32Array>(4);

  constructor(path: string) {
    this.dataset = new Dataset(path);
  }

  /** The rows from `start` up to `end` of a list. A promise means: ask again once it has settled. */
  slice(list: SampleList, start: number, end: number, context: Context): Page<number> | Promise<unknown> {
    const { where, ids, of, sort, keepOrder } = list;
    const key = JSON.stringify([where, ids, of, sort, keepOrder]);
    const sliceOf = (rows: Uint32Array, total = rows.length): Page<number> => ({
      total,
      items: [...rows.subarray(start, end)],
    });
    const sorting = sort ? this.#orders.get(sort, () => ({})) : undefined;
    if (sort && sorting && !sorting.rows) {
      const sorted = (choice: SampleChoice, limit?: number): Uint32Array =>
        withSelection(this.dataset, choice, (selection) => selection.rows({ sort, limit }));
      if (this.dataset.count <= SORTED_HEAD) sorting.rows = sorted({});
      else if (ids || end > SORTED_HEAD) return (sorting.work ??= this.#sortAll(sort, sorting));
      else {
        const head = this.#lists.get(`head ${key}`, () => sorted({ where }, SORTED_HEAD));
        return sliceOf(head, this.#lists.get(`all ${where}`, () => this.#kept({ where }, undefined, context)).length);
      }
    }
    const order = (): ArrayLike<number> | undefined => sorting?.rows ?? (keepOrder ? this.#rowsNamed(ids) : undefined);
    return sliceOf(this.#lists.get(key, () => this.#kept({ where, ids, of }, order(), context)));
  }

  /** Undefined where all are kept. */
  mask({ where, ids, of }: SampleSet, context: Context): Mask | undefined {
    const kept = where === undefined ? undefined : this.#filter(where);
    return ids ? this.#within(kept, rowsOfSet(this.dataset, { ids, of }, context)) : kept;
  }

  /** Takes over what does not depend on tags. */
  inherit(before: BrowsedDataset): void {
    const isStillTrue = (key: string): boolean => !READS_TAGS.test(key);
    this.columns.adopt(before.columns, isStillTrue);
    this.#masks.adopt(before.#masks, isStillTrue);
    this.#lists.adopt(before.#lists, isStillTrue);
    this.#orders.adopt(before.#orders, () => true);
  }

  close(): void {
    this.dataset.close();
  }

  /** A filter mostly grows or changes by one rule, so only what an earlier one did not cover is run. */
  #filter(where: string): Mask {
    const conditions = rulesOf(where, this.dataset).map(({ text }) => text);
    return this.#masks.get(JSON.stringify(conditions), () => {
      const [covered = [], known] =
        this.#masks
          .entries()
          .map(([key, mask]) => [JSON.parse(key) as string[], mask] as const)
          .filter(([earlier]) => earlier.every((condition) => conditions.includes(condition)))
          .sort(([a], [b]) => b.length - a.length)
          .at(0) ?? [];
      const rest = conditions.filter((condition) => !covered.includes(condition));
      if (known && rest.length === 0) return known;
      // One condition may guard another against an error, as in `json_valid(a) AND a ->> 'b'`.
      const isGuarded = rest.some((condition) => /json|->/i.test(condition));
      return this.#within(known, chosenRows(this.dataset, { where: isGuarded ? where : rest.join(' AND ') }));
    });
  }

  #within(kept: Mask | undefined, rows: Uint32Array): Mask {
    const mask = new Uint8Array(this.dataset.count);
    for (let place = 0; place < rows.length; place++) mask[rows[place]] = kept ? kept[rows[place]] : 1;
    return mask;
  }

  #kept(set: SampleSet, order: ArrayLike<number> | undefined, context: Context): Uint32Array {
    const kept = this.mask(set, context);
    const rows = new Uint32Array(this.dataset.count);
    let length = 0;
    for (let place = 0; place < (order ?? rows).length; place++) {
      const row = order ? order[place] : place;
      if (!kept || kept[row]) rows[length++] = row;
    }
    return rows.slice(0, length);
  }

  /** No one request can cancel it, since every page waits for it. */
  async #sortAll(sort: string, sorting: Sorting): Promise<void> {
    const options = { threads: 1, isBlocking: true, signal: new AbortController().signal };
    try {
      for await (const rows of mapInWorkers(sortRows, this.dataset.folder, [sort], options)) sorting.rows = rows;
    } finally {
      sorting.work = undefined;
    }
  }

  #rowsNamed(ids?: string[]): number[] | undefined {
    return ids && [...new Set(ids)].flatMap((id) => this.dataset.rowOf(id) ?? []);
  }
}

/** By the SQLite file, since a running scan keeps changing another file in the folder. */
const open = new OpenCache((file) => new BrowsedDataset(dirname(file)), 3);

/** `work` must not keep the dataset. */
export function browse<T>(path: string, work: (browsed: BrowsedDataset) => T): T {
  const file = join(path, DATASET_FILE);
  try {
    return work(isDataset(path) ? open.get(file) : new BrowsedDataset(path));
  } catch (thrown) {
    throw toBoxwoodError(sqliteFailure(thrown, file));
  }
}

/** Gives `read` a part of a list, and its length. */
export async function browseList<T>(
  { path, ...list }: SampleList & { path: string },
  [start, end]: [number, number],
  context: Context,
  read: (dataset: Dataset, rows: Page<number>) => T,
): Promise<T> {
  for (;;) {
    const step = browse(path, (browsed) => {
      const rows = browsed.slice(list, start, end, context);
      return rows instanceof Promise ? rows : { result: read(browsed.dataset, rows) };
    });
    if (!(step instanceof Promise)) return step.result;
    await step;
    context.signal.throwIfAborted();
  }
}

/**
 * For one transaction that changes only tags or notes. What is known of the fields stays, unless another program has
 * written too.
 */
export async function annotate<T>(path: string, work: (dataset: Dataset) => T): Promise<T> {
  const changes = (): number =>
    withFile(join(path, DATASET_FILE), (file) => file.read(CHANGE_COUNTER_AT, 4).readUInt32BE());
  const changesBefore = isDataset(path) ? changes() : 0;
  const before = browse(path, (browsed) => browsed);
  let hasWritten = false;
  const result = await withDataset(path, 'write', (dataset) => {
    const value = work(dataset);
    hasWritten = dataset.value('SELECT total_changes()') !== 0;
    return value;
  });
  if (hasWritten) {
    open.forget(join(path, DATASET_FILE));
    browse(path, (after) => changes() === changesBefore + 1 && after.inherit(before));
  }
  return result;
}
