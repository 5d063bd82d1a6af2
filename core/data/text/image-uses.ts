// Which images each text names, as numbers in some table of image keys.
import { Column } from '../../base/columns.ts';

/** Above this lies one image's number, and below it a place in the lists. */
const SINGLE = 2 ** 31;

export class ImageUses {
  readonly #uses = new Column();
  /** A count and then its numbers. The first list is the empty one. */
  readonly #lists = new Column();

  constructor() {
    this.#lists.push(0);
  }

  set(row: number, images: number | ArrayLike<number>): void {
    if (typeof images === 'number') return this.#uses.set(row, SINGLE + images);
    this.#uses.set(row, this.#lists.length);
    this.#lists.push(images.length);
    for (let place = 0; place < images.length; place++) this.#lists.push(images[place]);
  }

  /** As it was set. */
  get(row: number): number | number[] | undefined {
    const use = this.#uses.get(row);
    if (use >= SINGLE) return use - SINGLE;
    if (use === 0) return undefined;
    return Array.from({ length: this.#lists.get(use) }, (_, place) => this.#lists.get(use + 1 + place));
  }

  listAt(row: number): number[] {
    const images = this.get(row) ?? [];
    return typeof images === 'number' ? [images] : images;
  }

  /** As `ChosenTexts` takes them. */
  toArrays(count: number): [uses: Uint32Array, lists: Uint32Array] {
    const uses = this.#uses.toArray(count);
    for (let row = 0; row < count; row++) uses[row] ^= SINGLE;
    return [uses, this.#lists.toArray()];
  }

  close(): void {
    this.#uses.close();
    this.#lists.close();
  }
}
