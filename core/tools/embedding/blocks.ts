// Embedding's finished blocks. A block's name holds a hash of its model and items, so a stale one is never taken.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { removeTree } from '../../base/files.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import type { Embedder, Modality } from '../../compute/models/embedder.ts';
import { nonFiniteRows } from '../../compute/vectors/maths.ts';
import { toFloat16, toNumbers } from '../../formats/arrays/array-values.ts';
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import { decodeNpz, encodeNpz } from '../../formats/arrays/npz.ts';
import { memorySource } from '../../formats/bytes/byte-source.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import type { Item, ItemGroup } from './items.ts';

const FORMAT_VERSION = 1;
/** A block of any run, or what a kill left of one. */
const BLOCK_NAME = /^(\d+-[\da-f]{16}\.npz|\.\d+-[\da-f]{16}\.npz\.partial)$/;

export interface Block {
  path: string;
  hash: string;
  count: number;
  items: ItemGroup;
}

export interface EmbeddedBlock {
  /** float16. */
  vectors: NdArray;
  /** Which of the block's items they belong to. */
  rows: number[];
  skipped: SkippedItem[];
}

export function hashOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}

/** `settings` is whatever else decides the vectors. */
export async function planBlocks(
  folder: string,
  groups: ItemGroup[],
  settings: unknown,
  context: Context,
): Promise<Block[]> {
  const blocks: Block[] = [];
  for (const [number, items] of groups.entries()) {
    await checkpoint(context);
    const own = items();
    const hash = hashOf([FORMAT_VERSION, settings, own.map(({ id, content, stamp }) => [id, content, stamp])]);
    if (own.length > 0) blocks.push({ path: join(folder, `${number}-${hash}.npz`), hash, count: own.length, items });
  }
  return blocks;
}

/** Undefined if it is missing or damaged: the zip's checksums tell. */
export function readBlock({ path }: Block): EmbeddedBlock | undefined {
  try {
    const { vectors, rows, skipped } = Object.fromEntries(decodeNpz(memorySource(readFileSync(path))));
    return {
      vectors,
      rows: toNumbers(rows),
      skipped: JSON.parse(Buffer.from(skipped.bytes).toString()) as SkippedItem[],
    };
  } catch {
    return undefined;
  }
}

export function writeBlock(
  { path }: Block,
  { vectors, rows, skipped }: EmbeddedBlock,
  context: Context,
): Promise<void> {
  const json = Buffer.from(JSON.stringify(skipped));
  const arrays = {
    vectors,
    rows: ndarray('int32', [rows.length], Int32Array.from(rows)),
    skipped: ndarray('uint8', [json.length], json),
  };
  return writeOutput({ path, force: true }, context, (staged) =>
    writeFileSync(staged.path, encodeNpz(Object.entries(arrays), false)),
  );
}

/** The folder goes with them, unless it holds something else. */
export function removeBlocks(folder: string): void {
  try {
    for (const name of readdirSync(folder)) if (BLOCK_NAME.test(name)) removeTree(join(folder, name));
    rmdirSync(folder);
  } catch (error) {
    // Another rank may have been first. A folder that is a link stays.
    if (!['ENOENT', 'ENOTEMPTY', 'EEXIST', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? ''))
      throw error;
  }
}

export interface BlockWork {
  embedder: Embedder;
  modality: Modality;
  batchSize: number;
  skipBad: boolean;
  onDone(count: number): void;
}

export async function embedBlock(
  block: Block,
  { embedder, modality, batchSize, skipBad, onDone }: BlockWork,
  context: Context,
): Promise<EmbeddedBlock> {
  const bad = new BadItems(skipBad);
  const items = block.items();
  const order = Array.from(items.keys());
  // Texts of one length need little padding.
  if (modality === 'text') order.sort((a, b) => items[a].content.length - items[b].content.length);
  const found = new Map<number, Float32Array>();
  let dim = 0;
  for (const batch of batchesOf(order, batchSize)) {
    await checkpoint(context);
    let reading: Promise<unknown> = Promise.resolve();
    const prepare = async (item: Item): Promise<unknown> => {
      if (!item.read) return embedder.prepare(item.content);
      const read = item.read.bind(item);
      return embedder.prepare(await (reading = reading.then(read, read)));
    };
    const outcomes = await Promise.allSettled(batch.map((row) => prepare(items[row])));
    const ready = outcomes.flatMap((outcome, index) => {
      if (outcome.status === 'fulfilled') return [{ row: batch[index], prepared: outcome.value }];
      const item = items[batch[index]];
      bad.report(outcome.reason, item.read && { key: item.id });
      return [];
    });
    if (ready.length > 0) {
      const values = await embedder.embed(ready.map(({ prepared }) => prepared));
      dim = values.length / ready.length;
      ready.forEach(({ row }, index) => found.set(row, values.subarray(index * dim, (index + 1) * dim)));
      for (const { row } of nonFiniteRows(ndarray('float32', [ready.length, dim], values))) {
        bad.report(
          new BoxwoodError('non-finite', 'the model gives it a vector with NaN', { key: items[ready[row].row].id }),
        );
        found.delete(ready[row].row);
      }
    }
    onDone(batch.length);
  }
  const rows = [...found.keys()].sort((a, b) => a - b);
  const values = new Float32Array(rows.length * dim);
  rows.forEach((row, index) => values.set(found.get(row) ?? [], index * dim));
  return { vectors: toFloat16(ndarray('float32', [rows.length, dim], values)), rows, skipped: bad.skipped };
}
