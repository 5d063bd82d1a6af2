// The finished parts of a long job. A block's name holds a hash of its settings and items, so a stale one is never taken.
import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SkippedItem } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { makeFolders, removeTree } from '../../base/files.ts';
import { toNumbers } from '../../formats/arrays/array-values.ts';
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import { decodeNpz, encodeNpz } from '../../formats/arrays/npz.ts';
import { memorySource } from '../../formats/bytes/byte-source.ts';
import { writeOutput } from '../../storage/atomic-output.ts';

const FORMAT_VERSION = 1;
/** A block of any run, what a kill left of one, or a file that blocks were joined into. */
const BLOCK_NAME = /^(\d+-[\da-f]{16}\.npz|\.\d+-[\da-f]{16}\.npz\.partial|joined-[\da-f]{16})$/;

export interface BlockItem {
  id: string;
  /** The text, or the photo's path or name. */
  content: string;
  /** Changes when a photo does. */
  stamp?: string;
}

export interface Block<Item extends BlockItem = BlockItem> {
  path: string;
  hash: string;
  count: number;
  items(): Item[];
}

/** A job's own arrays, by name, and what became of each item. */
export type SavedBlock<Name extends string> = Record<Name, NdArray> & {
  /** Which of the block's items the arrays belong to. */
  rows: number[];
  skipped: SkippedItem[];
};

export function hashOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}

/** `settings` is whatever else decides the result. */
export async function planBlocks<Item extends BlockItem>(
  folder: string,
  groups: (() => Item[])[],
  settings: unknown,
  context: Context,
): Promise<Block<Item>[]> {
  const blocks: Block<Item>[] = [];
  for (const [number, items] of groups.entries()) {
    await checkpoint(context);
    const own = items();
    const hash = hashOf([FORMAT_VERSION, settings, own.map(({ id, content, stamp }) => [id, content, stamp])]);
    if (own.length > 0) blocks.push({ path: join(folder, `${number}-${hash}.npz`), hash, count: own.length, items });
  }
  return blocks;
}

/** For a file that is removed with the blocks. */
export function newJoinedName(): string {
  return `joined-${randomBytes(8).toString('hex')}`;
}

export function itemsIn(blocks: Block[]): number {
  return blocks.reduce((sum, { count }) => sum + count, 0);
}

/** Undefined if it is missing or damaged: the zip's checksums tell. */
export function readBlock<Name extends string>({ path }: Pick<Block, 'path'>): SavedBlock<Name> | undefined {
  try {
    const { rows, skipped, ...arrays } = Object.fromEntries(decodeNpz(memorySource(readFileSync(path))));
    return {
      ...(arrays as Record<Name, NdArray>),
      rows: toNumbers(rows),
      skipped: JSON.parse(Buffer.from(skipped.bytes).toString()) as SkippedItem[],
    };
  } catch {
    return undefined;
  }
}

export function damagedBlock({ path }: Block): never {
  throw new BoxwoodError('corrupt', 'this block is damaged', { path }, { hint: 'The same command again redoes it.' });
}

export function writeBlock<Name extends string>(
  { path }: Pick<Block, 'path'>,
  { rows, skipped, ...own }: SavedBlock<Name>,
  context: Context,
): Promise<void> {
  const json = Buffer.from(JSON.stringify(skipped));
  const arrays = {
    ...own,
    rows: ndarray('int32', [rows.length], Int32Array.from(rows)),
    skipped: ndarray('uint8', [json.length], json),
  };
  // Made here, so that a failed write does not take it away from under another rank.
  makeFolders(dirname(path));
  return writeOutput({ path, force: true }, context, (staged) =>
    writeFileSync(staged.path, encodeNpz(Object.entries(arrays), false)),
  );
}

/** The folder goes with them, unless it holds something else. */
export function removeBlocks(folder: string): void {
  try {
    for (const name of readdirSync(folder)) if (BLOCK_NAME.test(name)) removeTree(join(folder, name), dirname(folder));
    rmdirSync(folder);
  } catch (error) {
    // Another rank may have been first. A folder that is a link stays.
    if (!['ENOENT', 'ENOTEMPTY', 'EEXIST', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? ''))
      throw error;
  }
}
