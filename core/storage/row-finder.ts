// Finds the row of an id among ids that are in memory already, for 6 to 12 more bytes a row.
import { checkpoint, type Context } from '../base/context.ts';

/** A hash table costs about as much as this many passes over the ids. */
const MOST_PASSES = 16;
const ROWS_AT_ONCE = 1 << 16;

export interface Keyed<Key> {
  count: number;
  /** One pass over the rows from `start`. It gives -1 for none. */
  scan(key: Key, start: number): number;
  hashOf(key: Key): number;
  hashAt(row: number): number;
  isAt(key: Key, row: number): boolean;
}

export class RowFinder<Key> {
  readonly #rows: Keyed<Key>;
  /** Each holds a row plus one. */
  #slots: Uint32Array | undefined;
  #entered = 0;
  #passes = 0;

  constructor(rows: Keyed<Key>) {
    this.#rows = rows;
  }

  /** Before many look-ups, so that a cancel is seen while the table is made. */
  async prepare(context: Pick<Context, 'signal'>): Promise<void> {
    while (this.#entered < this.#rows.count) {
      this.#enter(Math.min(this.#rows.count, this.#entered + ROWS_AT_ONCE));
      await checkpoint(context);
    }
  }

  /** The first from `start` on. */
  find(key: Key, start = 0): number | undefined {
    const rows = this.#rows;
    if (!this.#slots && this.#passes++ < MOST_PASSES) {
      const row = rows.scan(key, start);
      return row < 0 ? undefined : row;
    }
    const slots = this.#enter(rows.count);
    for (let slot = spread(rows.hashOf(key)); slots[(slot &= slots.length - 1)] > 0; slot++) {
      if (slots[slot] > start && rows.isAt(key, slots[slot] - 1)) return slots[slot] - 1;
    }
    return undefined;
  }

  #enter(end: number): Uint32Array {
    const rows = this.#rows;
    const slots = (this.#slots ??= new Uint32Array(2 ** Math.ceil(Math.log2(1.5 * rows.count + 2))));
    for (let row = this.#entered; row < end; row++) {
      let slot = spread(rows.hashAt(row));
      while (slots[(slot &= slots.length - 1)] > 0) slot++;
      slots[slot] = row + 1;
    }
    this.#entered = end;
    return slots;
  }
}

function spread(hash: number): number {
  const mixed = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return again ^ (again >>> 16);
}

export function integerFinder(ids: BigInt64Array): RowFinder<bigint> {
  const halves = new Int32Array(ids.buffer, ids.byteOffset, 2 * ids.length);
  const joined = (low: number, high: number): number => low ^ Math.imul(high, 0x9e3779b1);
  return new RowFinder({
    count: ids.length,
    scan: (id, start) => ids.indexOf(id, start),
    hashOf: (id) => joined(Number(BigInt.asIntN(32, id)), Number(id >> 32n)),
    hashAt: (row) => joined(halves[2 * row], halves[2 * row + 1]),
    isAt: (id, row) => ids[row] === id,
  });
}
