// removed.json: the ids that were taken out of an index, in order. Its sources still hold them, so whatever reads those
// again passes over them. An id may be added again later, so each part of the index has its own stretch of the list.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { readIdTable, type IdTable } from '../../storage/id-table.ts';

export const REMOVED_FILE = 'removed.json';

/** The start and the end of the stretch. */
export type Stretch = [number, number];

export class RemovedIds {
  readonly count: number;
  readonly #path: string;
  #table: IdTable | undefined;
  #isBack: ((id: string) => boolean) | undefined;

  /** Undefined if nothing was removed. */
  static of(folder: string, parts: { removed?: Stretch }[]): RemovedIds | undefined {
    const count = Math.max(0, ...parts.map(({ removed }) => removed?.[1] ?? 0));
    return count > 0 ? new RemovedIds(join(folder, REMOVED_FILE), count) : undefined;
  }

  private constructor(path: string, count: number) {
    [this.#path, this.count] = [path, count];
  }

  get table(): IdTable {
    const table = (this.#table ??= readIdTable(this.#path));
    if (table.count === this.count) return table;
    const reason = `it lists ${table.count} ids, but ${this.count} were removed from the index`;
    throw new BoxwoodError('corrupt', reason, { path: this.#path });
  }

  has(id: string, stretch: Stretch | undefined): boolean {
    return stretch !== undefined && this.table.labelOf(id, stretch[0]) !== undefined && !this.#isBack?.(id);
  }

  /** Without the ids that were added again, for vectors that belong to no one part. */
  except(isBack: (id: string) => boolean): RemovedIds {
    const others = new RemovedIds(this.#path, this.count);
    others.#isBack = isBack;
    return others;
  }

  copyTo(folder: string): void {
    copyFileSync(this.#path, join(folder, REMOVED_FILE));
  }
}
