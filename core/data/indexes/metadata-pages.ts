// A store's metadata as an index remembers it: in pages, each with its place in the file and checksums. A search then
// reads only the pages of its hits, and knows that they are as they were when they were indexed.
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { sizeOnDisk } from '../../base/files.ts';
import type { Steps } from '../../base/steps.ts';
import { asBuffer } from '../../formats/bytes/byte-source.ts';
import { fileAt } from '../../formats/bytes/file-source.ts';
import { NEWLINE } from '../../formats/bytes/lines.ts';
import type { Metadata } from '../vectors/sources/source.ts';
import { METADATA_FILE, type VectorStore } from '../vectors/store/vector-store.ts';

const FEWEST_ROWS = 1024;
const MOST_PAGES = 2048;
const CHUNK_BYTES = 4 << 20;

export interface PageList {
  rows: number;
  /** Three float64 for each page, in base64url: where its lines end, their CRC-32, and that of its ids. */
  marks: string;
}

/** Undefined unless there is a line for each row. */
export function* listPages(store: VectorStore): Steps<PageList | undefined> {
  const rows = Math.max(FEWEST_ROWS, Math.ceil(store.count / MOST_PAGES));
  const [file, marks] = [fileAt(join(store.path, METADATA_FILE)), [] as number[]];
  let [lines, crc] = [0, 0];
  for (let offset = 0; offset < file.size; offset += CHUNK_BYTES) {
    const chunk = file.read(offset, Math.min(CHUNK_BYTES, file.size - offset));
    let start = 0;
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) {
      if (++lines > store.count) return undefined;
      if (lines % rows > 0 && lines < store.count) continue;
      const ids = store.idLines((marks.length / 3) * rows, lines);
      marks.push(offset + at + 1, crc32(chunk.subarray(start, at + 1), crc), crc32(ids));
      [start, crc] = [at + 1, 0];
    }
    if (start < chunk.length) crc = crc32(chunk.subarray(start), crc);
    yield;
  }
  return lines === store.count ? { rows, marks: asBuffer(Float64Array.from(marks)).toString('base64url') } : undefined;
}

export class MetadataPages {
  readonly #path: string;
  readonly #count: number;
  readonly #rows: number;
  readonly #marks: Float64Array;
  /** Where each line of a page starts. Undefined for a page that has changed. */
  readonly #starts = new Map<number, Uint32Array | undefined>();

  constructor(store: string, count: number, { rows, marks }: PageList) {
    [this.#path, this.#count, this.#rows] = [join(store, METADATA_FILE), count, rows];
    this.#marks = new Float64Array(new Uint8Array(Buffer.from(marks, 'base64url')).buffer);
  }

  /** Tells, for a row, whether its page has the ids that `linesOf` gives for the same rows. */
  idCheck(linesOf: (start: number, end: number) => Buffer): (row: number) => boolean {
    const verdicts = new Map<number, boolean>();
    return (row) => {
      const page = Math.floor(row / this.#rows);
      const [start, end] = [page * this.#rows, Math.min(this.#count, (page + 1) * this.#rows)];
      if (!verdicts.has(page)) verdicts.set(page, crc32(linesOf(start, end)) === this.#marks[3 * page + 2]);
      return verdicts.get(page) === true;
    };
  }

  /** Undefined if its page has changed. */
  at(row: number): Metadata | undefined {
    const [page, line] = [Math.floor(row / this.#rows), row % this.#rows];
    const offset = this.#marks[3 * page - 3] ?? 0;
    if (!this.#starts.has(page)) this.#starts.set(page, this.#readStarts(page, offset));
    const starts = this.#starts.get(page);
    const bytes = starts && fileAt(this.#path).read(offset + starts[line], starts[line + 1] - starts[line]);
    return bytes && (JSON.parse(bytes.toString()) as Metadata);
  }

  #readStarts(page: number, offset: number): Uint32Array | undefined {
    const [end, crc] = this.#marks.subarray(3 * page);
    const bytes = end <= sizeOnDisk(this.#path) ? fileAt(this.#path).read(offset, end - offset) : undefined;
    if (!bytes || crc32(bytes) !== crc) return undefined;
    const starts = [0];
    for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) starts.push(at + 1);
    return Uint32Array.from(starts);
  }
}
