// The ids of an index that is about to change.
import { join } from 'node:path';
import { closing } from '../../base/closing.ts';
import { checkpoint, inSteps, type Context } from '../../base/context.ts';
import { FileSource } from '../../formats/bytes/file-source.ts';
import { labelPieces, openRowFile, type RowFile } from '../../formats/faiss/splice.ts';
import { ID_TABLE_FILE, IdTableWriter, type IdTable } from '../../storage/id-table.ts';
import { integerId, type Ids } from '../../storage/ids.ts';
import { integerFinder, type RowFinder } from '../../storage/row-finder.ts';
import type { VectorIndex } from './vector-index.ts';

const IDS_AT_ONCE = 1 << 16;
const MOST_BITS_PER_ID = 32;

type Cancellable = Pick<Context, 'signal'>;

export async function readLabels(rows: RowFile, context: Cancellable): Promise<BigInt64Array> {
  const labels = new BigInt64Array(rows.count);
  let filled = 0;
  for (const piece of labelPieces(rows)) {
    labels.set(piece, filled);
    filled += piece.length;
    await checkpoint(context);
  }
  return labels;
}

/** `loadedLabels` serves the types whose labels cannot be read from the file. */
export async function heldIdsOf(
  { idTable, location }: VectorIndex,
  loadedLabels: () => Promise<BigInt64Array>,
  context: Cancellable,
): Promise<HeldIds> {
  if (idTable) return new HeldIds(idTable, new BigInt64Array());
  return closing(new FileSource(location.file), async (file) => {
    const rows = openRowFile(file);
    return new HeldIds(undefined, await (rows ? readLabels(rows, context) : loadedLabels()));
  });
}

/** An id's place is its label where there is a table, and otherwise its place among the labels. */
export class HeldIds {
  readonly count: number;
  readonly table: IdTable | undefined;
  readonly labels: BigInt64Array;
  readonly #finder: RowFinder<bigint>;

  /** With a table, `labels` may be empty. */
  constructor(table: IdTable | undefined, labels: BigInt64Array) {
    [this.table, this.labels, this.count] = [table, labels, table?.count ?? labels.length];
    this.#finder = integerFinder(labels);
  }

  /** Before many calls of `placeOf`. */
  prepare(context: Cancellable): Promise<void> {
    return (this.table ?? this.#finder).prepare(context);
  }

  /** Tells whether an id is held. Integers that lie close together take a bit each, which is far quicker to set up. */
  async membership(context: Cancellable): Promise<(id: string) => boolean> {
    const { labels, count } = this;
    const halves = new Uint32Array(labels.buffer, labels.byteOffset, 2 * labels.length);
    const end = this.table ? 0 : Math.min(2 ** 32, MOST_BITS_PER_ID * count);
    const bits = new Uint8Array(end / 8);
    let isDense = end > 0;
    const mark = (from: number, to: number): void => {
      for (let row = from; isDense && row < to; row++) {
        const low = halves[2 * row];
        isDense = low < end && halves[2 * row + 1] === 0;
        if (isDense) bits[low >>> 3] |= 1 << (low & 7);
      }
    };
    await inSteps(labels.length, context, mark, 16 * IDS_AT_ONCE);
    if (!isDense) await this.prepare(context);
    return (id) => {
      if (!isDense) return this.placeOf(id) !== undefined;
      const label = Number(integerId(id) ?? -1);
      return label >= 0 && label < end && ((bits[label >>> 3] >> (label & 7)) & 1) > 0;
    };
  }

  placeOf(id: string): number | undefined {
    if (this.table) return this.table.labelOf(id);
    const label = integerId(id);
    return label === undefined ? undefined : this.#finder.find(label);
  }

  *pieces(): Generator<Ids> {
    for (let start = 0; start < this.count; start += IDS_AT_ONCE) yield this.#piece(start);
  }

  /** Writes the table of the ids that are kept, by place, and then of `more`. */
  async writeTable(
    folder: string,
    isKept: Uint8Array | undefined,
    more: Iterable<Ids | Buffer>,
    context: Cancellable,
  ): Promise<void> {
    const writer = new IdTableWriter(join(folder, ID_TABLE_FILE));
    for (let start = 0; start < this.count; start += IDS_AT_ONCE) {
      const marks = isKept?.subarray(start, start + IDS_AT_ONCE);
      if (marks?.includes(0))
        writer.add(Array.from(this.#piece(start) as ArrayLike<unknown>, String).filter((_, row) => marks[row]));
      else writer.add(this.table?.lines(start, Math.min(this.count, start + IDS_AT_ONCE)) ?? this.#piece(start));
      await checkpoint(context);
    }
    for (const piece of more) {
      writer.add(piece);
      await checkpoint(context);
    }
    writer.finish();
  }

  #piece(start: number): Ids {
    const { table, labels, count } = this;
    const length = Math.min(IDS_AT_ONCE, count - start);
    return table ? Array.from({ length }, (_, row) => table.idAt(start + row)) : labels.subarray(start, start + length);
  }
}
