// Finds repeats among any number of ids.
import { KeyTable } from '../formats/text/key-table.ts';

/** The first ids are in a `Set`. Millions there would take gigabytes, and stall the thread each time it grew. */
export class SeenIds {
  readonly #first = new Set<string>();
  readonly #mostInSet: number;
  #others: KeyTable | undefined;
  #otherCount = 0;

  constructor(mostInSet = 1 << 16) {
    this.#mostInSet = mostInSet;
  }

  /** False if it was seen before. */
  add(id: string): boolean {
    if (this.#first.has(id)) return false;
    if (this.#first.size < this.#mostInSet) this.#first.add(id);
    else if ((this.#others ??= new KeyTable()).add(id) < this.#otherCount) return false;
    else this.#otherCount++;
    return true;
  }

  close(): void {
    this.#others?.close();
  }
}
