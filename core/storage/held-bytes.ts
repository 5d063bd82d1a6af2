// Bytes that are gathered in memory or, when they are many, in a temporary file that is then mapped.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { at } from '../base/errors.ts';
import { mapFile } from './map-file.ts';
import { temporaryFolder, type TemporaryFolder } from './temporary-folder.ts';

const MOST_IN_MEMORY = 1 << 30;

export class HeldBytes {
  readonly #expected: number;
  readonly #limit: number;
  #memory = new Uint8Array();
  #filled = 0;
  #folder: TemporaryFolder | undefined;

  /** `expected` is 0 if the size is not known. */
  constructor(expected: number, limit = MOST_IN_MEMORY) {
    this.#expected = expected;
    this.#limit = limit;
  }

  append(bytes: Uint8Array): void {
    const needed = this.#filled + bytes.length;
    if (this.#folder || Math.max(needed, this.#expected) > this.#limit) {
      const path = fileIn((this.#folder ??= temporaryFolder()));
      for (const part of [this.#memory.subarray(0, this.#filled), bytes])
        at({ path }, () => appendFileSync(path, part));
      [this.#memory, this.#filled] = [new Uint8Array(), 0];
      return;
    }
    if (needed > this.#memory.length) {
      const larger = new Uint8Array(needed <= this.#expected ? this.#expected : Math.min(2 * needed, this.#limit));
      larger.set(this.#memory);
      this.#memory = larger;
    }
    this.#memory.set(bytes, this.#filled);
    this.#filled = needed;
  }

  /** Read-only. They outlast `close`. */
  all(): Uint8Array {
    return this.#folder ? new Uint8Array(mapFile(fileIn(this.#folder))) : this.#memory.subarray(0, this.#filled);
  }

  close(): void {
    this.#folder?.remove();
  }
}

function fileIn({ path }: TemporaryFolder): string {
  return join(path, 'bytes');
}
