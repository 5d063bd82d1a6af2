// Tens of millions of ids or keys. A `Map` holds 2^24 at most, at several times the memory.
import { checkpoint, inSteps, type Context } from '../../base/context.ts';
import { runJob } from '../../native/job.ts';
import { textAddon, type NativeKeyTable, type PackedKeys } from '../../native/text.ts';
import { asBuffer } from '../bytes/byte-source.ts';
import { ByteWriter } from '../bytes/byte-writer.ts';

export type { PackedKeys };

const KEYS_PER_STEP = 1 << 18;

export function packKeys(keys: Iterable<string>): PackedKeys {
  const out = new ByteWriter();
  const ends = Uint32Array.from(keys, (key) => (out.appendText(key), out.length));
  return { bytes: out.bytes.subarray(0, out.length), ends };
}

export function keyAt({ bytes, ends }: PackedKeys, index: number): string {
  return asBuffer(bytes).toString('utf8', index > 0 ? ends[index - 1] : 0, ends[index]);
}

/** The numbers from `from` up to `to`. */
export function rowRange(from: number, to: number): Uint32Array {
  const rows = new Uint32Array(to - from);
  for (let index = 0; index < rows.length; index++) rows[index] = from + index;
  return rows;
}

/**
 * Strings, numbered in the order that they came. The first look-up builds a hash index. The garbage collector does not
 * see the memory of either, so close a large table.
 */
export class KeyTable implements Disposable {
  readonly native: NativeKeyTable = new (textAddon().KeyTable)();

  get count(): number {
    return this.native.count();
  }

  at(row: number): string {
    return this.native.at(row);
  }

  /** The key's row. A new key gets what `count` was. */
  add(key: string): number {
    return this.native.add(key);
  }

  /** -1 if there is none. Of a key that was pushed twice, the last row counts, as in Python's dict. */
  indexOf(key: string): number {
    return this.native.find(key);
  }

  has(key: string): boolean {
    return this.indexOf(key) >= 0;
  }

  /** Appends without a look-up, so repeats stay. */
  pushAll({ bytes, ends }: PackedKeys): void {
    this.native.pushAll(bytes, ends);
  }

  addAll({ bytes, ends }: PackedKeys): Uint32Array {
    return this.native.addAll(bytes, ends);
  }

  /** Keys that follow each other here from `likelyRow` on are found there, without the index. */
  findAll({ bytes, ends }: PackedKeys, likelyRow = this.count): Int32Array {
    return this.native.findAll(bytes, ends, likelyRow);
  }

  pack(from: number, to: number): PackedKeys {
    return this.packRows(rowRange(from, to));
  }

  packRows(rows: Uint32Array): PackedKeys {
    return this.native.pack(rows);
  }

  /** Builds the index in steps. A look-up would build it without a pause. */
  async index(context: Pick<Context, 'signal'>): Promise<void> {
    while (!this.native.index(KEYS_PER_STEP)) await checkpoint(context);
  }

  /** For each key of `other`, its row here or -1. */
  async rowsOf(other: KeyTable, context: Pick<Context, 'signal'>): Promise<Int32Array> {
    await this.index(context);
    const rows = new Int32Array(other.count);
    await inSteps(rows.length, context, (from, to) => rows.set(this.findAll(other.pack(from, to)), from));
    return rows;
  }

  /** The rows in the bytewise order of their keys, which is LMDB's. Add nothing meanwhile. */
  async order({ signal }: Pick<Context, 'signal'>, rows?: Uint32Array): Promise<Uint32Array> {
    const order = rows?.slice() ?? rowRange(0, this.count);
    await runJob(signal, (cancel) => this.native.sort(order, cancel));
    return order;
  }

  /** Frees the index until the next look-up. */
  dropIndex(): void {
    this.native.dropIndex();
  }

  close(): void {
    this.native.clear();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
