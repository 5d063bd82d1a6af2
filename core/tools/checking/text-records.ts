// What the scan found in each record of a text DB, in a few bytes for each.
import { Column, eachRow } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { ImageUses } from '../../data/text/image-uses.ts';
import { KeyTable, packKeys } from '../../formats/text/key-table.ts';
import type { TextFacts } from './examine-text.ts';

export class TextRecords {
  /** The records' ids in key order. After them come those that only a side file has. */
  readonly ids = new KeyTable();
  /** Shared by all the DBs of one check. */
  readonly imageKeys: KeyTable;
  readonly images = new ImageUses();
  /** How many tokens are UNK. */
  readonly unknown = new Column();
  /** How many of the ids have a record. */
  size = 0;
  /** Of the first record that is of use. */
  first: TextFacts | undefined;
  /** One more than each length, so that 0 means a record of no use. */
  readonly #lengths = new Column();
  #referentImages: number[] = [];
  #referentObjects: unknown[] = [];

  constructor(imageKeys: KeyTable) {
    this.imageKeys = imageKeys;
  }

  store(rows: Uint32Array, batch: (TextFacts | undefined)[]): void {
    const images = this.imageKeys.addAll(packKeys(batch.flatMap((facts) => facts?.images ?? [])));
    let next = 0;
    batch.forEach((facts, index) => {
      if (!facts) return;
      const row = rows[index];
      this.first ??= facts;
      this.#lengths.set(row, facts.length + 1);
      if (facts.unknown) this.unknown.set(row, facts.unknown);
      if (typeof facts.images === 'string') this.images.set(row, images[next++]);
      else if (facts.images) this.images.set(row, images.subarray(next, (next += facts.images.length)));
      if (!facts.referent) return;
      this.#referentImages[row] = facts.referent.image;
      this.#referentObjects[row] = facts.referent.object;
    });
    this.size = this.ids.count;
  }

  has(row: number): boolean {
    return row >= 0 && row < this.size;
  }

  /** Undefined where there is no record, or none of use. */
  lengthAt(row: number): number | undefined {
    const stored = this.#lengths.get(row);
    return stored > 0 ? stored - 1 : undefined;
  }

  referentAt(row: number): TextFacts['referent'] {
    const image = this.#referentImages.at(row);
    return image === undefined ? undefined : { image, object: this.#referentObjects[row] };
  }

  /** As the record has them. */
  imageKeysAt(row: number): string | string[] {
    const images = this.images.get(row) ?? [];
    return typeof images === 'number' ? this.imageKeys.at(images) : images.map((image) => this.imageKeys.at(image));
  }

  each(context: Context, visit: (row: number) => void): Promise<void> {
    return eachRow(this.size, context, visit);
  }

  close(): void {
    for (const part of [this.ids, this.images, this.unknown, this.#lengths]) part.close();
    [this.#referentImages, this.#referentObjects] = [[], []];
  }
}
