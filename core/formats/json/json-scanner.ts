// Follows only quotes, brackets and commas. What lies between them is left to the parser.
import { BoxwoodError } from '../../base/errors.ts';
import { textAddon } from '../../native/text.ts';

const BATCH_BYTES = 256 << 10;
/** For one item of a list, and for all that stands outside the lists. */
export const MAX_JSON_PART_BYTES = 64 << 20;

const NEWLINE = 0x0a;
export const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

export interface BatchSpan {
  /** In the file's text as UTF-8. */
  start: number;
  line: number;
  /** Where each item ends, from `start`. */
  ends: Uint32Array;
}

/** Finds the items of the lists at the top of a document, and keeps the rest: its skeleton. */
export class JsonScanner {
  /** Set when there is no use in scanning on. */
  verdict: 'not-json' | 'broken' | undefined;
  hasStarted = false;
  offset = 0;

  readonly #lists: BatchSpan[][] = [];
  /** Text, and between it the number of lines that were left out. */
  readonly #skeleton: (Buffer | number)[] = [];
  readonly #found = new Uint32Array(1 << 15);
  #skeletonBytes = 0;
  /** Where the text to keep starts, or -1 from a list's second item on. */
  #keepFrom = 0;
  #cutLine = 0;
  #line = 1;
  #depth = 0;
  #inString = false;
  /** 1 if the last chunk ended in a backslash. */
  #skip = 0;
  /** The depth inside the open list, or 0. */
  #listDepth = 0;
  #listHasContent = false;
  #batch = { start: 0, line: 0, ends: [] as number[] };

  scan(chunk: Buffer): void {
    const { length } = chunk;
    let inString = this.#inString;
    let position = this.#skip;
    for (; position < length; position++) {
      let byte = chunk[position];
      if (inString) {
        while (byte !== QUOTE && byte !== BACKSLASH && byte !== NEWLINE && ++position < length) byte = chunk[position];
        if (position === length) break;
        if (byte === QUOTE) inString = false;
        else if (byte === BACKSLASH) position++;
        else this.verdict = 'broken';
      } else if (byte <= SPACE) {
        if (byte === NEWLINE) this.#line++;
        continue;
      } else if (this.#depth > 2) {
        if (byte === QUOTE) inString = true;
        else if (byte === OPEN_OBJECT || byte === OPEN_LIST) this.#depth++;
        else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) this.#depth--;
        continue;
      } else {
        inString = byte === QUOTE;
        this.#nearTop(chunk, position);
        if (byte === COMMA && this.#keepFrom < 0 && this.#depth === this.#listDepth) {
          position = this.#skipItems(chunk, position);
        }
      }
      if (this.verdict) break;
    }
    const end = this.verdict ? Math.min(length, position + 1) : length;
    this.#inString = inString;
    this.#skip = Math.max(0, position - length);
    this.#keep(chunk, end);
    this.offset += end;
    if (this.#listDepth > 0 && this.offset - this.#batch.start > MAX_JSON_PART_BYTES) throw this.#tooLarge('one item');
  }

  /** The batches of each list, in the order of the lists. */
  finish(): BatchSpan[][] {
    if (this.#listDepth > 0) this.#endItem(this.offset, true);
    if (this.#keepFrom < 0) this.#skeleton.push(this.#line - this.#cutLine);
    return this.#lists;
  }

  /** The document with each list cut to its first item. */
  skeleton(keepLineNumbers: boolean): string {
    const gap = (lines: number): string => (keepLineNumbers ? '\n'.repeat(lines) : '');
    return this.#skeleton.map((part) => (typeof part === 'number' ? gap(part) : part.toString())).join('');
  }

  #nearTop(chunk: Buffer, position: number): void {
    const byte = chunk[position];
    const opens = byte === OPEN_OBJECT || byte === OPEN_LIST;
    const closes = byte === CLOSE_OBJECT || byte === CLOSE_LIST;
    if (this.#depth === 0) {
      if (this.hasStarted) this.verdict = opens && this.#line > 1 ? 'not-json' : 'broken';
      else if (!opens) this.verdict = 'not-json';
      this.hasStarted = true;
    }
    if (this.#listDepth === 0) {
      if (byte === OPEN_LIST && this.#depth < 2 && !this.verdict) this.#startList(position);
    } else if (this.#depth === this.#listDepth) {
      this.#listHasContent ||= !closes;
      if (closes) this.#endList(position);
      else if (byte === COMMA) this.#nextItem(chunk, position);
    }
    this.#depth += Number(opens) - Number(closes);
  }

  /** Native code does the middle of a list. Returns the last comma that it reached. */
  #skipItems(chunk: Buffer, comma: number): number {
    const found = this.#found;
    const firstLine = this.#line;
    const count = textAddon().skipItems(chunk, comma + 1, found);
    for (let slot = 0; slot < 2 * count; slot += 2) {
      comma = found[slot];
      this.#line = firstLine + found[slot + 1];
      this.#endItem(this.offset + comma, false);
    }
    return comma;
  }

  #startList(position: number): void {
    this.#lists.push([]);
    this.#listDepth = this.#depth + 1;
    this.#listHasContent = false;
    this.#batch = { start: this.offset + position + 1, line: this.#line, ends: [] };
  }

  #nextItem(chunk: Buffer, position: number): void {
    if (this.#keepFrom >= 0) {
      this.#keep(chunk, position);
      this.#keepFrom = -1;
      this.#cutLine = this.#line;
    }
    this.#endItem(this.offset + position, false);
  }

  #endList(position: number): void {
    if (this.#listHasContent) this.#endItem(this.offset + position, true);
    this.#listDepth = 0;
    if (this.#keepFrom >= 0) return;
    this.#skeleton.push(this.#line - this.#cutLine);
    this.#keepFrom = position;
  }

  #endItem(end: number, isLast: boolean): void {
    const { start, line, ends } = this.#batch;
    ends.push(end - start);
    if (!isLast && end - start < BATCH_BYTES) return;
    this.#lists[this.#lists.length - 1].push({ start, line, ends: Uint32Array.from(ends) });
    this.#batch = { start: end + 1, line: this.#line, ends: [] };
  }

  #keep(chunk: Buffer, end: number): void {
    if (this.#keepFrom < 0) return;
    this.#skeleton.push(Buffer.from(chunk.subarray(this.#keepFrom, end)));
    this.#skeletonBytes += end - this.#keepFrom;
    this.#keepFrom = 0;
    if (this.#skeletonBytes > MAX_JSON_PART_BYTES) throw this.#tooLarge('the part outside its lists');
  }

  #tooLarge(what: string): BoxwoodError {
    const reason = `in this JSON, ${what} is larger than ${MAX_JSON_PART_BYTES >> 20} MiB`;
    return new BoxwoodError('limit-exceeded', reason, { line: this.#line });
  }
}
