import { BoxwoodError } from '../../../base/errors.ts';
import type { ByteSource } from '../../bytes/byte-source.ts';
import type { RowPart } from './row-parts.ts';

const WINDOW_BYTES = 16 << 10;

/** The walk cannot go on, though FAISS may know how. */
export class UnknownPart extends Error {}

export function requireSound(isSound: boolean, part: string): void {
  if (!isSound) throw new BoxwoodError('corrupt', `the index is damaged: ${part} does not fit the rest`);
}

/** The file in which an on-disk IVF index keeps its lists. */
export interface ListsFile {
  /** As it was when the index was written. */
  path: string;
  bytes: number;
  /** Where the index spells `path`, with the length before it. */
  start: number;
  end: number;
}

/** Reads the fields of a FAISS file in order. */
export class FaissCursor {
  listsFile: ListsFile | undefined;
  /** Where the ids of each plain inverted list lie. */
  readonly idSpans: { offset: number; count: number }[] = [];
  /** In the order of the file. */
  readonly rowParts: RowPart[] = [];
  /** Set by a part whose rows depend on each other, or lie elsewhere. */
  isInterwoven = false;
  readonly #source: ByteSource;
  #offset = 0;
  #window: Buffer = Buffer.alloc(0);
  #windowStart = 0;

  constructor(source: ByteSource) {
    this.#source = source;
  }

  get offset(): number {
    return this.#offset;
  }

  /** Reads an index whose rows are not the vectors, such as centroids. */
  aside<T>(read: () => T): T {
    const [{ length }, { isInterwoven }] = [this.rowParts, this];
    const result = read();
    [this.rowParts.length, this.isInterwoven] = [length, isInterwoven];
    return result;
  }

  /** Notes the count that was just read, which is rounded up to `multiple`. */
  noteCount(multiple = 1): void {
    this.rowParts.push({ kind: 'count', start: this.#offset - 8, end: this.#offset, multiple });
  }

  /** As `array`, for one with `rowBytes` for each vector. */
  rows(elementBytes: number, rowBytes: number): number {
    const [start, length] = [this.#offset, this.array(elementBytes)];
    this.rowParts.push({ kind: 'array', start, end: this.#offset, rowBytes, elementBytes });
    return length;
  }

  skip(bytes: number): void {
    if (bytes > this.#source.size - this.#offset) {
      const reason = 'truncated, or a length in it is damaged: the file ends in the middle of the index';
      throw new BoxwoodError('truncated', reason, { offset: this.#offset });
    }
    this.#offset += bytes;
  }

  skipIds(count: number): void {
    if (count > 0) this.idSpans.push({ offset: this.#offset, count });
    this.skip(count * 8);
  }

  tag(): string {
    const start = this.#take(4);
    return this.#window.toString('latin1', start, start + 4);
  }

  byte(): number {
    const start = this.#take(1);
    return this.#window[start];
  }

  flag(): boolean {
    const value = this.byte();
    requireSound(value <= 1, 'a flag');
    return value === 1;
  }

  int(): number {
    const start = this.#take(4);
    return this.#window.readInt32LE(start);
  }

  float(): number {
    const start = this.#take(4);
    return this.#window.readFloatLE(start);
  }

  /** An unsigned 64-bit number. Past 2^53 it is rounded, and too large for any check. */
  size(): number {
    const start = this.#take(8);
    return this.#window.readUInt32LE(start) + this.#window.readUInt32LE(start + 4) * 2 ** 32;
  }

  /** Skips a length and that many elements, and returns the length. */
  array(elementBytes: number): number {
    const length = this.size();
    this.skip(length * elementBytes);
    return length;
  }

  /** Reads a length and that many sizes. */
  sizes(): number[] {
    const length = this.array(8);
    this.#offset -= length * 8;
    return Array.from({ length }, () => this.size());
  }

  /** Reads a length and that many bytes of text. */
  text(): { text: string; start: number; end: number } {
    const start = this.#offset;
    const length = this.array(1);
    requireSound(length <= WINDOW_BYTES, 'a name');
    return { text: this.#source.read(start + 8, length).toString(), start, end: this.#offset };
  }

  /** Steps over a field, and returns where it starts in the window, which it may replace. */
  #take(bytes: number): number {
    const start = this.#offset;
    this.skip(bytes);
    if (start < this.#windowStart || this.#offset > this.#windowStart + this.#window.length) {
      this.#window = this.#source.read(start, Math.min(WINDOW_BYTES, this.#source.size - start));
      this.#windowStart = start;
    }
    return start - this.#windowStart;
  }
}
