// The images of each of a DB's rows, as numbers.
import { join } from 'node:path';
import { inSteps, type Context } from '../../base/context.ts';
import { at } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import type { ImageDb } from '../../data/images/image-db.ts';
import { IMAGES_FILE, namesAt, readSidePieces } from '../../data/text/side-files.ts';
import { TextDb } from '../../data/text/text-db.ts';
import { asBuffer } from '../../formats/bytes/byte-source.ts';
import { ONE_STRING, OTHER_VALUE } from '../../formats/json/json-members.ts';
import { keyAt, KeyTable, packKeys, type PackedKeys } from '../../formats/text/key-table.ts';
import { DETECTED_PREFIX, GROUND_TRUTH_PREFIX, imagesOfRecord } from '../checking/examine-text.ts';

/** Few enough that a cancel is seen soon, even where each row's record is read. */
export const ROWS_PER_STEP = 4096;
/** A row's use is one image's number, or this plus a place in the table's lists. As `kImageList` in side-files.h. */
const LIST = 2 ** 31;
/** The use of a row that txt2img.json does not settle. */
const UNKNOWN = 2 ** 32 - 1;
/** A broken value is an error only when its row is needed, unless there are more than these. */
const MOST_FAILURES = 1000;

/** Numbers the images of several DBs. */
export class ImageTable {
  readonly keys = new KeyTable();
  /** For rows with other than one image: a count, and then that many numbers. */
  lists = new Uint32Array(1024);
  #listsEnd = 0;
  readonly #plain = new Map<number, number>();

  addAll(keys: PackedKeys): Uint32Array {
    const images = this.keys.addAll(keys);
    if (!asBuffer(keys.bytes).includes(DETECTED_PREFIX)) return images;
    images.forEach((image, index) => {
      this.#plain.set(image, this.keys.add(keyAt(keys, index).replace(DETECTED_PREFIX, GROUND_TRUTH_PREFIX)));
    });
    return images;
  }

  /** A referring expression's image goes by two names, for its ground-truth boxes and for detected ones. */
  plainOf(image: number): number {
    return this.#plain.size > 0 ? (this.#plain.get(image) ?? image) : image;
  }

  useOf(images: Uint32Array): number {
    if (images.length === 1) return images[0];
    const start = this.#listsEnd;
    if ((this.#listsEnd += 1 + images.length) > this.lists.length) {
      const larger = new Uint32Array(2 * this.#listsEnd);
      larger.set(this.lists);
      this.lists = larger;
    }
    this.lists[start] = images.length;
    this.lists.set(images, start + 1);
    return LIST + start;
  }

  close(): void {
    this.keys.close();
  }
}

export class RowImages {
  readonly table: ImageTable;
  /** By row. Only those of completed rows mean anything to a caller. */
  readonly uses: Uint32Array;
  readonly #db: ImageDb | TextDb;
  readonly #keys: KeyTable;
  readonly #failures = new Map<number, unknown>();

  private constructor(db: ImageDb | TextDb, keys: KeyTable, table: ImageTable) {
    this.table = table;
    this.uses = new Uint32Array(keys.count).fill(UNKNOWN);
    this.#db = db;
    this.#keys = keys;
  }

  static async read(db: ImageDb | TextDb, keys: KeyTable, table: ImageTable, context: Context): Promise<RowImages> {
    const images = new RowImages(db, keys, table);
    if (db instanceof TextDb) await images.#readImagesFile(context);
    else await inSteps(keys.count, context, (from, to) => images.uses.set(table.addAll(keys.pack(from, to)), from));
    return images;
  }

  /** Reads the records that must be read for these rows, or for all. After it, they add no image to the table. */
  async complete(context: Context, rows?: Uint32Array): Promise<this> {
    await inSteps(
      (rows ?? this.uses).length,
      context,
      (from, to) => {
        for (let place = from; place < to; place++) this.#useAt(rows ? rows[place] : place);
      },
      ROWS_PER_STEP,
    );
    return this;
  }

  some(row: number, test: (image: number) => unknown): boolean {
    const use = this.#useAt(row);
    if (use < LIST) return Boolean(test(use));
    const { lists } = this.table;
    const start = use - LIST;
    for (let place = 1; place <= lists[start]; place++) if (test(lists[start + place])) return true;
    return false;
  }

  each(row: number, visit: (image: number) => void): void {
    const use = this.#useAt(row);
    if (use < LIST) visit(use);
    else this.some(row, (image) => void visit(image));
  }

  numbersAt(row: number): number[] {
    const images: number[] = [];
    this.each(row, (image) => images.push(image));
    return images;
  }

  keysAt(row: number): string[] {
    return this.numbersAt(row).map((image) => this.table.keys.at(image));
  }

  /** A text that txt2img.json lacks is looked up in its record. */
  #useAt(row: number): number {
    if (this.uses[row] !== UNKNOWN) return this.uses[row];
    if (this.#failures.has(row)) throw this.#failures.get(row);
    const names = [imagesOfRecord((this.#db as TextDb).read(this.#keys.at(row))) ?? []].flat();
    return (this.uses[row] = this.table.useOf(this.table.addAll(packKeys(names))));
  }

  async #readImagesFile(context: Context): Promise<void> {
    const { table, uses } = this;
    const path = join(this.#db.path, IMAGES_FILE);
    if (!isFile(path)) return;
    /** Of two members with one name, the one that has the same place as in id2len.json counts, or else the last. */
    const isSettled = new Uint8Array(uses.length);
    let first = 0;
    for await (const piece of readSidePieces(this.#db.path, IMAGES_FILE, context)) {
      const rows = this.#keys.findAll(
        at({ path }, () => piece.names()),
        first,
      );
      const { keys, counts } = piece.strings();
      const images = table.addAll(keys);
      for (let member = 0, next = 0; member < rows.length; member++) {
        const [row, count, start] = [rows[member], counts[member], next];
        next += count === ONE_STRING ? 1 : Math.max(0, count);
        if (row < 0 || isSettled[row]) continue;
        if (row === first + member) isSettled[row] = 1;
        if (count === ONE_STRING) uses[row] = images[start];
        else if (count !== OTHER_VALUE) uses[row] = table.useOf(images.subarray(start, next));
        else uses[row] = this.#unusualUse(row, () => namesAt(path, piece, member));
      }
      context.progress({ stage: 'Reading', done: (first += rows.length), total: uses.length, unit: 'texts' });
    }
  }

  #unusualUse(row: number, read: () => string[]): number {
    try {
      const names = read();
      if (names.length > 0) return this.table.useOf(this.table.addAll(packKeys(names)));
    } catch (error) {
      if (this.#failures.set(row, error).size > MOST_FAILURES) throw this.#failures.values().next().value;
    }
    return UNKNOWN;
  }
}
