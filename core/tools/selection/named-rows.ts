// From the ids that people give to a DB's rows.
import type { BadItems } from '../../base/bad-items.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { KeyFinder } from '../../data/images/key-finder.ts';
import { TextDb } from '../../data/text/text-db.ts';
import { imagesAt, keysOf, nounOf, type Database } from './collection.ts';
import { requireIds, type IdList } from './id-list.ts';

/** Finds rows by key. An image also goes by its file's name or, in an image DB, its number; it stands for all its texts. */
export class RowFinder {
  readonly #db: Database;
  readonly #rowsByKey: Map<string, number>;
  #rowsByImage: Map<string, number[]> | undefined;
  #images: KeyFinder | undefined;

  constructor(db: Database) {
    this.#db = db;
    this.#rowsByKey = new Map(keysOf(db).map((key, row) => [key, row]));
  }

  hasKey(id: string): boolean {
    return this.#rowsByKey.has(id);
  }

  knows(id: string): boolean {
    return this.rowsOf(id).length > 0;
  }

  rowsOf(id: string): number[] {
    const own = this.#rowsByKey.get(id);
    if (own !== undefined) return [own];
    const db = this.#db;
    // A number that is no text's id must not be taken for an image's.
    if (db instanceof TextDb && /^\d+$/.test(id)) return [];
    const rowsByImage = (this.#rowsByImage ??= this.#indexImages());
    this.#images ??= new KeyFinder(rowsByImage.keys(), db instanceof TextDb ? undefined : (key) => db.nameOf(key));
    const keys = this.#images.find(id).map(({ key }) => key);
    if (keys.length < 2) return rowsByImage.get(keys[0]) ?? [];
    throw new BoxwoodError('ambiguous', `it could be ${someOf(keys)}`, { key: id });
  }

  /** An id that the DB lacks is a bad item. */
  require(list: IdList, badItems: BadItems): Set<number> {
    const { path, ids } = list;
    requireIds(list, (id) => this.knows(id));
    const rows = new Set<number>();
    for (const id of ids) {
      badItems.attempt({ path, key: id }, () => {
        const found = this.rowsOf(id);
        if (found.length === 0) {
          const hint = '--skip-bad goes on without such ids.';
          throw new BoxwoodError(
            'unknown-key',
            `there is no such ${nounOf(this.#db)} in ${this.#db.path}`,
            {},
            { hint },
          );
        }
        for (const row of found) rows.add(row);
      });
    }
    return rows;
  }

  #indexImages(): Map<string, number[]> {
    const index = new Map<string, number[]>();
    for (const row of this.#rowsByKey.values()) {
      for (const key of imagesAt(this.#db, row)) if (!index.get(key)?.push(row)) index.set(key, [row]);
    }
    return index;
  }
}
