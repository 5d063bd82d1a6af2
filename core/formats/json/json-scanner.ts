// Groups the items that json-lists.h finds into batches. What lies between its marks is left to the parser.
import { BoxwoodError } from '../../base/errors.ts';
import { MARK, textAddon } from '../../native/text.ts';

const BATCH_BYTES = 256 << 10;
/** For one item of a list, and for all that stands outside the lists. */
export const MAX_JSON_PART_BYTES = 64 << 20;

export const SPACE = 0x20;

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
  offset = 0;

  readonly #lists: BatchSpan[][] = [];
  /** Text, and between it the number of lines that were left out. */
  readonly #skeleton: (Buffer | number)[] = [];
  readonly #state = new Uint32Array(7);
  #skeletonBytes = 0;
  /** Where the text to keep starts, or -1 from a list's second item on. */
  #keepFrom = 0;
  #cutLine = 0;
  #line = 1;
  /** Set inside a list. */
  #batch: { start: number; line: number; ends: number[] } | undefined;

  get hasStarted(): boolean {
    return this.#state[1] > 0;
  }

  scan(chunk: Buffer): void {
    const marks = textAddon().scanLists(chunk, this.#state);
    for (let slot = 0; slot < marks.length; slot += 3) {
      const mark = marks[slot];
      const position = marks[slot + 1];
      this.#line = marks[slot + 2] + 1;
      if (mark === MARK.itemEnd) this.#nextItem(chunk, position);
      else if (mark === MARK.listStart) this.#startList(position);
      else if (mark === MARK.listEnd || mark === MARK.emptyListEnd) this.#endList(position, mark === MARK.listEnd);
      else this.verdict = mark === MARK.broken ? 'broken' : 'not-json';
    }
    const end = this.verdict ? marks[marks.length - 2] + 1 : chunk.length;
    this.#line = this.#state[0] + 1;
    this.#keep(chunk, end);
    this.offset += end;
    if (this.#batch && this.offset - this.#batch.start > MAX_JSON_PART_BYTES) throw this.#tooLarge('one item');
  }

  /** The batches of each list, in the order of the lists. */
  finish(): BatchSpan[][] {
    this.#endItem(this.offset, true);
    if (this.#keepFrom < 0) this.#skeleton.push(this.#line - this.#cutLine);
    return this.#lists;
  }

  /** The document with each list cut to its first item. */
  skeleton(keepLineNumbers: boolean): string {
    const gap = (lines: number): string => (keepLineNumbers ? '\n'.repeat(lines) : '');
    return this.#skeleton.map((part) => (typeof part === 'number' ? gap(part) : part.toString())).join('');
  }

  #startList(position: number): void {
    this.#lists.push([]);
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

  #endList(position: number, hasItems: boolean): void {
    if (hasItems) this.#endItem(this.offset + position, true);
    this.#batch = undefined;
    if (this.#keepFrom >= 0) return;
    this.#skeleton.push(this.#line - this.#cutLine);
    this.#keepFrom = position;
  }

  #endItem(end: number, isLast: boolean): void {
    if (!this.#batch) return;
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
