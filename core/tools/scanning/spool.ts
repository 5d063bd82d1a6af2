// Holds photos of sequential containers, which would be inflated again and again if they were read out of order.
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at } from '../../base/errors.ts';

/** Any thread of the process can read it. */
export interface Spooled {
  descriptor: number;
  offset: number;
  length: number;
}

export class Spool {
  readonly #folder: string;
  #descriptor: number | undefined;
  #end = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Returns its offset. */
  add(bytes: Buffer): number {
    return at({ path: this.#folder }, () => {
      const descriptor = (this.#descriptor ??= this.#open());
      writeFileSync(descriptor, bytes);
      this.#end += bytes.length;
      return this.#end - bytes.length;
    });
  }

  placeOf(offset: number, length: number): Spooled {
    return { descriptor: this.#descriptor ?? -1, offset, length };
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
  }

  /** It has no name, so that nothing is left after a kill. */
  #open(): number {
    const path = join(this.#folder, 'spool');
    const descriptor = openSync(path, 'w+');
    unlinkSync(path);
    return descriptor;
  }
}

export function readSpooled({ descriptor, offset, length }: Spooled): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, length, offset));
}
