// Numbers by row, for tens of millions of rows. A `Map` holds 2^24 at most, and a plain array takes 8 bytes for each.
import { inSteps, type Context } from './context.ts';

const PAGE_BITS = 14;
const PAGE_ROWS = 1 << PAGE_BITS;
/** Few enough that a cancel is seen soon, even where each row leads to some look-ups. */
const ROWS_PER_STEP = 1 << 13;

type Page = Uint8Array | Uint16Array | Uint32Array;

/** Visits the numbers below `count`, and pauses for a cancel now and then. */
export function eachRow(
  count: number,
  context: Pick<Context, 'signal'>,
  visit: (row: number) => void,
  step = ROWS_PER_STEP,
): Promise<void> {
  const visitAll = (from: number, to: number): void => {
    for (let row = from; row < to; row++) visit(row);
  };
  return inSteps(count, context, visitAll, step);
}

/** Whole numbers below 2^32, and 0 where none was set. It grows without copying, and small values take fewer bytes. */
export class Column {
  /** One more than the last row that was set. */
  length = 0;
  readonly #pages: (Page | undefined)[] = [];

  get(row: number): number {
    return this.#pages[row >>> PAGE_BITS]?.[row & (PAGE_ROWS - 1)] ?? 0;
  }

  set(row: number, value: number): void {
    const page = (this.#pages[row >>> PAGE_BITS] ??= new Uint8Array(PAGE_ROWS));
    const place = row & (PAGE_ROWS - 1);
    page[place] = value;
    if (page[place] !== value) {
      (this.#pages[row >>> PAGE_BITS] = value < 1 << 16 ? new Uint16Array(page) : new Uint32Array(page))[place] = value;
    }
    if (row >= this.length) this.length = row + 1;
  }

  push(value: number): void {
    this.set(this.length, value);
  }

  toArray(length = this.length): Uint32Array {
    const values = new Uint32Array(length);
    this.#pages.forEach((page, number) => {
      const start = number * PAGE_ROWS;
      if (page && start < length) values.set(page.subarray(0, length - start), start);
    });
    return values;
  }

  /** Frees the memory without waiting for the garbage collector. */
  close(): void {
    for (const page of this.#pages.splice(0)) (page?.buffer as ArrayBuffer | undefined)?.transfer(0);
    this.length = 0;
  }
}

/** A `Map` from rows to whole numbers. As there, a row keeps its first place and its last value. */
export class RowMap {
  readonly rows = new Column();
  readonly #values = new Column();

  get size(): number {
    return this.rows.length;
  }

  has(row: number): boolean {
    return this.#values.get(row) > 0;
  }

  get(row: number): number | undefined {
    const stored = this.#values.get(row);
    return stored > 0 ? stored - 1 : undefined;
  }

  set(row: number, value = 0): void {
    if (!this.has(row)) this.rows.push(row);
    this.#values.set(row, value + 1);
  }

  each(context: Pick<Context, 'signal'>, visit: (row: number, value: number) => void): Promise<void> {
    return eachRow(this.size, context, (place) => {
      const row = this.rows.get(place);
      visit(row, this.#values.get(row) - 1);
    });
  }

  close(): void {
    this.rows.close();
    this.#values.close();
  }
}
