import { requireRange, type ByteSource } from './byte-source.ts';

/** A stretch of another source. Its bytes stay there until they are read. */
export class Span implements ByteSource {
  readonly size: number;
  readonly #source: ByteSource;
  readonly #start: number;

  constructor(source: ByteSource, start: number, size: number) {
    requireRange(source.size, start, size);
    this.size = size;
    this.#source = source;
    this.#start = start;
  }

  read(offset: number, length: number): Buffer {
    requireRange(this.size, offset, length);
    return this.#source.read(this.#start + offset, length);
  }
}
