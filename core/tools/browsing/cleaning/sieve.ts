// What each rule of a filter removes. It is kept for each rule, so that moving one slider reads one column.
import { join } from 'node:path';
import { checkpoint, type Context } from '../../../base/context.ts';
import { withDataset, type Dataset } from '../../../data/datasets/dataset.ts';
import { findField } from '../../../data/datasets/fields.ts';
import { chosenRows } from '../../../data/datasets/selection.ts';
import { DATASET_FILE } from '../../../storage/layouts.ts';
import { changeStamp } from '../../../storage/open-cache.ts';
import { Recent } from '../recent.ts';

const VALUES_KEPT = 24;

/** Of the last dataset only. */
let kept = { stamp: '', values: new Recent<unknown>(VALUES_KEPT) };

export class Sieve {
  readonly dataset: Dataset;
  readonly #context: Context;
  readonly #values: Recent<unknown>;

  constructor(dataset: Dataset, context: Context) {
    const file = join(dataset.folder, DATASET_FILE);
    const stamp = `${file}\n${changeStamp(file)}`;
    if (kept.stamp !== stamp) kept = { stamp, values: new Recent(VALUES_KEPT) };
    this.dataset = dataset;
    this.#context = context;
    this.#values = kept.values;
  }

  /** Other lookups get their turn before each value is made. */
  async remember<Value>(name: string, make: () => Value): Promise<Value> {
    if (!this.#values.has(name)) await checkpoint(this.#context);
    return this.#values.get(name, make) as Value;
  }

  /** By row: 1 if the rule removes it. */
  removedBy(rule: string): Promise<Uint8Array> {
    return this.remember(`rule ${rule}`, () => {
      const removed = new Uint8Array(this.dataset.count);
      // Most rules remove few samples, so those are the ones to list.
      for (const row of chosenRows(this.dataset, { where: `NOT coalesce((${rule}), 0)` })) removed[row] = 1;
      return removed;
    });
  }

  async removedByAny(rules: readonly string[]): Promise<Uint8Array> {
    const removed = new Uint8Array(this.dataset.count);
    for (const rule of rules) {
      const own = await this.removedBy(rule);
      for (let row = 0; row < own.length; row++) removed[row] |= own[row];
    }
    return removed;
  }

  /** A source may have a column of the same name, which is no finding. */
  hasMeasured(name: string): boolean {
    return (findField(this.dataset.fields, name)?.origin ?? 'source') !== 'source';
  }
}

export function withSieve<T>(path: string, context: Context, work: (sieve: Sieve) => Promise<T>): Promise<T> {
  return withDataset(path, 'read', (dataset) => work(new Sieve(dataset, context)));
}

/** After a write, which a coarse clock may not show in the file's time. */
export function forgetSieve(): void {
  kept.stamp = '';
}
