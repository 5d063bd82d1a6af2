// The vectors of an index, in order, as often as a build needs to read them.
import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { unitRows } from '../../compute/vectors/maths.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import type { FloatType } from '../../formats/arrays/ndarray.ts';
import type { Metric } from '../../formats/faiss/metric.ts';
import { integerId, type Ids } from '../../storage/ids.ts';
import { SeenIds } from '../../storage/seen-ids.ts';
import { openChosenVectors } from '../vectors/of-samples.ts';
import { readVectors, without } from '../vectors/read-vectors.ts';
import { totalCount } from '../vectors/sources/formats.ts';
import type { SourceOptions, VectorBlock, VectorSource } from '../vectors/sources/source.ts';
import type { RemovedIds, Stretch } from './removed-ids.ts';

/** What one `index build` or `index add` was given. */
export interface FeedPart extends SourceOptions {
  sources: string[];
  /** A file with an id for each vector. */
  ids?: string;
  skipBad?: boolean;
  /** Set where --mix-models was given, so that a rebuild needs it no more. */
  mixModels?: boolean;
  /** The ids that were removed from the index after these vectors joined it. */
  removed?: Stretch;
  /** For its first vector without an id, where removals keep that from being worked out again. */
  firstNumber?: number;
}

export interface FeedSettings {
  metric: Metric | 'other';
  context: Context;
  threads?: number;
  /** For the recorded parts of an index. */
  removed?: RemovedIds;
}

export interface Rows {
  start: number;
  end: number;
}

/** Of float32 values: 32 MiB. */
const BATCH_VALUES = 8 << 20;

export class Feed {
  readonly parts: FeedPart[];
  readonly sources: VectorSource[];
  readonly settings: FeedSettings;
  readonly dim: number;
  /** Before any are skipped. Absent where only reading everything would tell. */
  readonly count: number | undefined;
  /** Of an index that these vectors join. */
  held: { has(id: string): boolean; nextNumber: number } | undefined;
  readonly #sourcesByPart: VectorSource[][];

  static async open(parts: FeedPart[], settings: FeedSettings): Promise<Feed> {
    const opened: VectorSource[][] = [];
    // Models are compared by whoever writes an index. One that exists can be read whatever it mixes.
    for (const part of parts)
      opened.push(await openChosenVectors(part.sources, { ...part, except: part.ids, mixModels: true }));
    return new Feed(parts, opened, settings);
  }

  private constructor(parts: FeedPart[], sourcesByPart: VectorSource[][], settings: FeedSettings) {
    this.parts = parts;
    // Each pass would repeat what a source has to say.
    const said = new Set<string>();
    const { signal, progress, warn } = settings.context;
    const warnOnce = (message: string): void => void (said.size < said.add(message).size && warn(message));
    this.settings = { ...settings, context: { signal, progress: progress.bind(settings.context), warn: warnOnce } };
    this.#sourcesByPart = sourcesByPart;
    this.sources = sourcesByPart.flat();
    this.dim = this.sources[0].dim;
    this.count = parts.some(({ removed }) => removed) ? undefined : totalCount(this.sources);
    this.requireDim(this.dim);
  }

  get mixesModels(): boolean {
    return this.parts.some(({ mixModels }) => mixModels);
  }

  /** Every file that is read. */
  get paths(): string[] {
    return [...this.sources.map(({ path }) => path), ...this.parts.flatMap(({ ids }) => ids ?? [])];
  }

  requireDim(dim: number, noun = 'its vectors'): void {
    const odd = this.sources.find((source) => source.dim !== dim);
    if (!odd) return;
    const reason = `${noun} have ${odd.dim} dimensions, but the index has ${dim}`;
    throw new BoxwoodError('dimension-mismatch', reason, { path: odd.path });
  }

  /** Checked rows with their ids. */
  async *blocks(dtype: FloatType, bad: BadItems): AsyncGenerator<Required<VectorBlock>> {
    const { context, threads, removed } = this.settings;
    const [ids, numbering] = [new SeenIds(), new Numbering()];
    for (const [position, sources] of this.#sourcesByPart.entries()) {
      const { ids: idsFile, removed: stretch, firstNumber } = this.parts[position];
      const isRemoved = (id: string | bigint): boolean => removed?.has(String(id), stretch) === true;
      // A removed id may have been added again by a later part.
      const add = (id: string): boolean =>
        isRemoved(id) ? ids.add(`${stretch?.[0]}\0${id}`) : !this.held?.has(id) && ids.add(id);
      const count = firstNumber ?? this.held?.nextNumber ?? numbering.next;
      const after = this.held || this.parts.length > 1 ? { seen: { add }, count } : undefined;
      for await (const block of readVectors(sources, { dtype, idsFile, after, bad, context, threads })) {
        if (position + 1 < this.parts.length) numbering.note(block.ids);
        const dropped = new Set(stretch && block.ids.keys().filter((row) => isRemoved(block.ids[row])));
        if (dropped.size < block.ids.length) yield dropped.size > 0 ? without(dropped, block) : block;
      }
    }
    ids.close();
  }

  /** The values as FAISS gets them: float32, and of unit length for cosine. */
  valuesOf({ vectors }: VectorBlock): Float32Array {
    return this.settings.metric === 'cosine' ? unitRows(toFloat32(vectors), this.dim) : toFloat32(vectors);
  }

  newBadItems(): BadItems {
    return new BadItems(this.parts.some(({ skipBad }) => skipBad));
  }

  /** Rows for one call of the backend. */
  get batchRows(): number {
    return Math.ceil(BATCH_VALUES / this.dim);
  }

  /**
   * The rows of each of `ranges`, which ascend, in batches that start anew with each range. A batch is overwritten by
   * the next. `total` is the count that an earlier pass found.
   */
  async *batches(
    total: number,
    ranges: Rows[] = [{ start: 0, end: total }],
    batchRows = this.batchRows,
  ): AsyncGenerator<Rows & { values: Float32Array }> {
    const { dim } = this;
    const wanted = ranges.flatMap((range) => splitRows(range, batchRows));
    if (wanted.length === 0) return;
    const buffer = new Float32Array(Math.min(batchRows, total) * dim);
    let next = 0;
    for await (const { start, block } of this.#placedBlocks(total, ranges)) {
      const end = start + block.vectors.shape[0];
      if (wanted[next].start >= end) continue;
      const values = this.valuesOf(block);
      while (wanted[next].start < end) {
        const batch = wanted[next];
        const [from, to] = [Math.max(start, batch.start), Math.min(end, batch.end)];
        buffer.set(values.subarray((from - start) * dim, (to - start) * dim), (from - batch.start) * dim);
        if (to < batch.end) break;
        yield { ...batch, values: buffer.subarray(0, (batch.end - batch.start) * dim) };
        if (++next === wanted.length) return;
      }
    }
    throw new BoxwoodError('shape-mismatch', 'it changed while it was being read', { path: this.sources[0].path });
  }

  /** Where no row is skipped, every file's place is known, so one that holds none of the ranges stays unread. */
  async *#placedBlocks(total: number, ranges: Rows[]): AsyncGenerator<{ start: number; block: VectorBlock }> {
    const { context, threads } = this.settings;
    const bad = this.newBadItems();
    const reading = { dtype: 'float32', allowDuplicates: true, bad, context, threads } as const;
    let start = 0;
    for (const source of this.count === total ? this.sources : [undefined]) {
      const end = start + (source?.count ?? total);
      if (!ranges.some((range) => range.start < end && range.end > start)) start = end;
      else {
        for await (const block of source ? readVectors([source], reading) : this.blocks('float32', bad)) {
          yield { start, block };
          start += block.ids.length;
        }
      }
    }
  }
}

export function splitRows({ start, end }: Rows, size: number): Rows[] {
  return Array.from({ length: Math.ceil((end - start) / size) }, (_, piece) => ({
    start: start + piece * size,
    end: Math.min(end, start + (piece + 1) * size),
  }));
}

/** Vectors without ids are numbered on from those before them. */
export class Numbering {
  #count = 0;
  #largest = -1;

  get next(): number {
    return Math.max(this.#largest + 1, this.#count);
  }

  note(ids: Ids): void {
    this.#count += ids.length;
    if (ids instanceof BigInt64Array) {
      // A bigint for each of millions of ids would take seconds.
      const halves = new Uint32Array(ids.buffer, ids.byteOffset, 2 * ids.length);
      for (let at = 0; at < halves.length; at += 2) this.#see(halves[at + 1] * 2 ** 32 + halves[at]);
    } else for (const id of ids) this.#see(Number(integerId(id) ?? -1));
  }

  #see(id: number): void {
    if (id > this.#largest && id < 2 ** 52) this.#largest = id;
  }
}
