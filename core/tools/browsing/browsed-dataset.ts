// A dataset that the window is showing. It remembers what filters keep, so that any page of them is quick.
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { Dataset } from '../../data/datasets/dataset.ts';
import { withSelection } from '../../data/datasets/selection.ts';
import { DATASET_FILE } from '../../storage/layouts.ts';
import { OpenCache } from '../../storage/open-cache.ts';
import { sqliteFailure } from '../../storage/sqlite.ts';
import { rowsOfSet, type SampleSet } from './sample-sets.ts';

export interface SampleList extends SampleSet {
  /** As `--sort` takes it. */
  sort?: string;
  /** In the order of `ids`, which must be the samples' own. */
  keepOrder?: boolean;
}

const MOST_LISTS = 4;

export class BrowsedDataset {
  readonly dataset: Dataset;
  readonly #lists = new Map<string, Uint32Array>();

  constructor(path: string) {
    this.dataset = new Dataset(path);
  }

  rows({ where, ids, of, sort, keepOrder }: SampleList, context: Context): Uint32Array {
    const key = JSON.stringify([where, ids, of, sort, keepOrder]);
    const rows = this.#lists.get(key) ?? this.#list({ where, ids, of, sort, keepOrder }, context);
    this.#lists.delete(key);
    this.#lists.set(key, rows);
    if (this.#lists.size > MOST_LISTS) this.#lists.delete([...this.#lists.keys()][0]);
    return rows;
  }

  close(): void {
    this.dataset.close();
  }

  #list({ sort, keepOrder, ...set }: SampleList, context: Context): Uint32Array {
    const rows = rowsOfSet(this.dataset, set, context);
    if (!keepOrder && !sort) return rows;
    const kept = new Uint8Array(this.dataset.count);
    for (const row of rows) kept[row] = 1;
    const order = sort
      ? withSelection(this.dataset, {}, (selection) => selection.rows({ sort }))
      : Uint32Array.from([...new Set(set.ids)].flatMap((id) => this.dataset.rowOf(id) ?? []));
    return order.filter((row) => kept[row]);
  }
}

const open = new OpenCache((path) => new BrowsedDataset(path), 3);

/** `work` must not keep the dataset. */
export function browse<T>(path: string, work: (browsed: BrowsedDataset) => T): T {
  try {
    return work(open.get(path));
  } catch (error) {
    throw sqliteFailure(error, join(path, DATASET_FILE));
  }
}
