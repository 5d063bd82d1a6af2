// Where each text's images lie among some image DBs. txt2img.json is streamed, so that no key is held twice.
import { join } from 'node:path';
import { Column } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { at } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { ONE_STRING, OTHER_VALUE, type JsonMembers } from '../../formats/json/json-members.ts';
import { keyAt, KeyTable, packKeys, type PackedKeys } from '../../formats/text/key-table.ts';
import type { ImageListing } from '../images/image-listing.ts';
import { ImageUses } from '../text/image-uses.ts';
import { IMAGES_FILE, readSidePieces } from '../text/side-files.ts';
import type { TextDb } from '../text/text-db.ts';

/** A place is one number for the first DB that lists an image and its row there. */
export class ImagePlaces {
  readonly #text: TextDb;
  readonly #ids: KeyTable;
  readonly #listings: ImageListing[];
  readonly #uses = new ImageUses();
  readonly #isBroken = new Column();
  /** The keys that no DB lists. It counts as one more DB. */
  readonly #lacking = new KeyTable();

  private constructor(text: TextDb, ids: KeyTable, listings: ImageListing[]) {
    this.#text = text;
    this.#ids = ids;
    this.#listings = listings;
  }

  static async read(text: TextDb, listings: ImageListing[], context: Context): Promise<ImagePlaces> {
    const { ids } = await text.readListing(context);
    const places = new ImagePlaces(text, ids, listings);
    const path = join(text.path, IMAGES_FILE);
    let likelyRow = 0;
    for await (const piece of isFile(path) ? readSidePieces(text.path, IMAGES_FILE, context) : []) {
      places.#store(
        ids.findAll(
          at({ path }, () => piece.names()),
          likelyRow,
        ),
        piece,
      );
      likelyRow += piece.count;
    }
    return places;
  }

  /** A text that txt2img.json lacks is looked up in its record. */
  of(row: number): number | number[] {
    // That throws, and names the place.
    if (this.#isBroken.get(row)) this.#text.imagesAt(row);
    const own = this.#uses.get(row);
    if (own !== undefined) return own;
    const id = this.#ids.at(row);
    // id2len.json may list it twice.
    return this.#uses.get(this.#ids.indexOf(id)) ?? this.#placesOf([this.#text.read(id).img_fname ?? []].flat());
  }

  /** The count of the DBs, if none lists it. */
  holderOf(place: number): number {
    return place % (this.#listings.length + 1);
  }

  rowOf(place: number): number {
    return Math.floor(place / (this.#listings.length + 1));
  }

  lackingKey(place: number): string {
    return this.#lacking.at(this.rowOf(place));
  }

  #store(rows: Int32Array, piece: JsonMembers): void {
    const { keys, counts } = piece.strings();
    const places = this.#find(keys);
    let next = 0;
    rows.forEach((row, index) => {
      const count = counts[index];
      const own = count === ONE_STRING ? places[next++] : places.subarray(next, (next += Math.max(0, count)));
      if (row < 0) return;
      if (count !== OTHER_VALUE) return this.#uses.set(row, own);
      try {
        const value = piece.valueAt(index);
        this.#uses.set(row, this.#placesOf(Array.isArray(value) ? value : [value]));
      } catch {
        this.#isBroken.set(row, 1);
      }
    });
  }

  #placesOf(keys: unknown[]): number[] {
    return [...this.#find(packKeys(keys.map(String)))];
  }

  #find(keys: PackedKeys): Uint32Array {
    const listings = this.#listings;
    const found = listings.map((listing) => listing.keys.findAll(keys));
    return keys.ends.map((_, index) => {
      const holder = found.findIndex((rows) => rows[index] >= 0);
      const row = holder < 0 ? this.#lacking.add(keyAt(keys, index)) : found[holder][index];
      return row * (listings.length + 1) + (holder < 0 ? listings.length : holder);
    });
  }
}
