// From the ids that people give to a DB's rows.
import type { BadItems } from '../../base/bad-items.ts';
import { closing } from '../../base/closing.ts';
import { checkpoint, inSteps, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { parseImageName } from '../../data/images/image-names.ts';
import { findKeys, ownKey } from '../../data/images/key-finder.ts';
import { aliasesOf, NameIndex } from '../../data/images/name-index.ts';
import { TextDb } from '../../data/text/text-db.ts';
import { KeyTable } from '../../formats/text/key-table.ts';
import { imagesOfRows, keyTableOf, nounOf, placesByKey, rowsWhere, type Database } from './collection.ts';
import { isRowLike, readLongIdList, requireId } from './id-list.ts';
import { ROWS_PER_STEP } from './row-images.ts';

/** The rows of image `n` end at `ends[n]`. */
interface RowsByImage {
  images: KeyTable;
  rows: Uint32Array;
  ends: Uint32Array;
}

/** Finds rows by key. An image also goes by its file's name or, in an image DB, its number; it stands for all its texts. */
export class KeyLookup {
  readonly #db: Database;
  #keys!: KeyTable;
  #byImage: RowsByImage | undefined;
  #names: NameIndex | undefined;

  constructor(db: Database) {
    this.#db = db;
  }

  /** `hasKey`, `knows` and `rowsOf` then answer for these ids. An index of every image's name would be too large. */
  async prepare(ids: Iterable<string>, context: Context): Promise<void> {
    await this.#indexKeys(context);
    await closing(new KeyTable(), async (aliases) => {
      let done = 0;
      for (const id of ids) {
        if (++done % ROWS_PER_STEP === 0) await checkpoint(context);
        if (this.hasKey(id) || !this.#mayBeImage(id)) continue;
        this.#byImage ??= await this.#indexImages(context);
        if (ownKey(id, this.#isImage)) continue;
        for (const alias of aliasesOf(parseImageName(id))) if (alias !== undefined) aliases.add(alias);
      }
      this.#names = aliases.count > 0 ? await this.#indexNames(aliases, context) : undefined;
    });
  }

  hasKey(id: string): boolean {
    return this.#keys.has(id);
  }

  knows(id: string): boolean {
    return this.rowsOf(id).length > 0;
  }

  rowsOf(id: string): number[] {
    const own = this.#keys.indexOf(id);
    if (own >= 0) return [own];
    if (!this.#mayBeImage(id)) return [];
    const keys = findKeys(id, undefined, this.#isImage, () => this.#names as NameIndex).map(({ key }) => key);
    if (keys.length < 2) return keys.flatMap((key) => Array.from(this.#rowsOfImage(key)));
    throw new BoxwoodError('ambiguous', `it could be ${someOf(keys)}`, { key: id });
  }

  /**
   * Visits the rows that a file of ids, or the ids themselves, name. Then it visits each id that is unknown or ambiguous,
   * unless the file is no list of ids.
   */
  visit(
    source: string | string[],
    context: Context,
    onRow: (row: number) => void,
    onStray: (id: string) => void,
  ): Promise<void> {
    return closing(new KeyTable(), async (ids) => {
      const { path, lines } = await readLongIdList(source, ids, context);
      const each = (places: Uint32Array, work: (place: number) => void): Promise<void> =>
        inSteps(places.length, context, (from, to) => places.subarray(from, to).forEach(work), ROWS_PER_STEP);
      const own = await (await this.#indexKeys(context)).rowsOf(ids, context);
      const others = await rowsWhere(own.length, context, (place) => own[place] < 0);
      await this.prepare(
        others.values().map((place) => ids.at(place)),
        context,
      );
      const strays = await rowsWhere(own.length, context, (place) => {
        if (own[place] >= 0) return (onRow(own[place]), false);
        const rows = this.#sureRowsOf(ids.at(place));
        for (const row of rows) onRow(row);
        return rows.length === 0;
      });
      if (lines) {
        let isTable = strays.length === own.length;
        await each(strays, (place) => (isTable &&= isRowLike(ids.at(place))));
        await each(strays, (place) =>
          requireId(ids.at(place), isTable, { path, line: lines[place] }, (id) => this.knows(id)),
        );
      }
      await each(strays, (place) => onStray(ids.at(place)));
    });
  }

  /** An id that the DB lacks is a bad item. */
  require(
    source: string | string[],
    badItems: BadItems,
    context: Context,
    onRow: (row: number) => void,
  ): Promise<void> {
    const path = typeof source === 'string' ? source : undefined;
    const hint = '--skip-bad goes on without such ids.';
    return this.visit(source, context, onRow, (key) =>
      badItems.attempt({ path, key }, () => {
        if (this.knows(key)) return;
        throw new BoxwoodError('unknown-key', `there is no such ${nounOf(this.#db)} in ${this.#db.path}`, {}, { hint });
      }),
    );
  }

  /** None for an ambiguous id. */
  #sureRowsOf(id: string): number[] {
    try {
      return this.rowsOf(id);
    } catch (error) {
      if (error instanceof BoxwoodError && error.code === 'ambiguous') return [];
      throw error;
    }
  }

  /** A number that is no text's id must not be taken for an image's. */
  #mayBeImage(id: string): boolean {
    return !(this.#db instanceof TextDb && /^\d+$/.test(id));
  }

  readonly #isImage = (key: string): boolean => this.#rowsOfImage(key).length > 0;

  #rowsOfImage(key: string): Uint32Array {
    const { images, rows, ends } = this.#byImage as RowsByImage;
    const image = images.indexOf(key);
    // The table may hold the images of other DBs too.
    if (image < 0 || image >= ends.length) return rows.subarray(0, 0);
    return rows.subarray(image > 0 ? ends[image - 1] : 0, ends[image]);
  }

  async #indexKeys(context: Context): Promise<KeyTable> {
    this.#keys = await keyTableOf(this.#db, context);
    await this.#keys.index(context);
    return this.#keys;
  }

  async #indexImages(context: Context): Promise<RowsByImage> {
    const used = await (await imagesOfRows(this.#db, context)).complete(context);
    const { keys: images, lists } = used.table;
    await images.index(context);
    const most = used.uses.length + lists.length;
    const [imageOfUse, rowOfUse] = [new Uint32Array(most), new Uint32Array(most)];
    let [row, count] = [0, 0];
    const note = (image: number): void => {
      imageOfUse[count] = image;
      rowOfUse[count++] = row;
    };
    await inSteps(used.uses.length, context, (_, to) => {
      for (; row < to; row++) used.each(row, note);
    });
    const { places: rows, ends } = await placesByKey(imageOfUse.subarray(0, count), images.count, context);
    await inSteps(count, context, (from, to) => {
      for (let place = from; place < to; place++) rows[place] = rowOfUse[rows[place]];
    });
    return { images, rows, ends };
  }

  async #indexNames(aliases: KeyTable, context: Context): Promise<NameIndex> {
    const [db, { images, ends }] = [this.#db, this.#byImage as RowsByImage];
    const [names, isAsked] = [new NameIndex([]), (alias: string): boolean => aliases.has(alias)];
    await inSteps(
      ends.length,
      context,
      (from, to) => {
        for (let image = from; image < to; image++) {
          if (ends[image] === (image > 0 ? ends[image - 1] : 0)) continue;
          const key = images.at(image);
          names.add(key, db instanceof TextDb ? key : db.nameOf(key), isAsked);
        }
        context.progress({ stage: 'Matching names', done: to, total: ends.length, unit: 'images' });
      },
      ROWS_PER_STEP,
    );
    return names;
  }
}
