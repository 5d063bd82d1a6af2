import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import { asBuffer } from '../../formats/bytes/byte-source.ts';

const MEMORY_BYTES = 256 << 20;

/** Keeps bytes that are needed later in another order: in memory up to a limit, and from there on in a file. */
export class Spool {
  readonly #path: string;
  /** Each part, or its offset in the file. */
  readonly #parts: (Buffer | number)[] = [];
  #memoryLeft: number;
  #fileBytes = 0;
  #descriptor = -1;

  constructor(path: string, memoryBytes = MEMORY_BYTES) {
    this.#path = path;
    this.#memoryLeft = memoryBytes;
  }

  /** Of the file, or -1 while there is none. */
  get descriptor(): number {
    return this.#descriptor;
  }

  /** Returns the part's number. */
  add(bytes: Uint8Array): number {
    return this.#parts.push(this.spill(bytes) ?? asBuffer(bytes)) - 1;
  }

  /** The offset at which it wrote the bytes, or undefined if the caller may keep them in memory. */
  spill(bytes: Uint8Array): number | undefined {
    if ((this.#memoryLeft -= bytes.length) >= 0) return undefined;
    if (this.#descriptor < 0) this.#descriptor = openSync(this.#path, 'w+');
    writeFileSync(this.#descriptor, bytes);
    return (this.#fileBytes += bytes.length) - bytes.length;
  }

  read(part: number, start: number, end: number): Buffer {
    const stored = this.#parts[part];
    if (typeof stored !== 'number') return stored.subarray(start, end);
    const bytes = Buffer.allocUnsafe(end - start);
    readSync(this.#descriptor, bytes, 0, bytes.length, stored + start);
    return bytes;
  }

  close(): void {
    if (this.#descriptor >= 0) closeSync(this.#descriptor);
    this.#descriptor = -1;
  }
}
