// What a block of an extraction holds: its photos' records as the image DB stores them, or where in a DB they lie.
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { SkippedItem } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { readBlock, writeBlock, type Block } from '../blocks/block-files.ts';

export interface RecordBlock {
  /** By the photo's place in the block. */
  records: Map<number, Uint8Array>;
  skipped: SkippedItem[];
  device: string;
}

interface Contents {
  device: string;
  /** Each record's start, size and CRC-32. */
  places: [offset: number, size: number, checksum: number][];
  /** A file beside the block, in place of its own `values`. */
  file?: string;
}

export interface Listing extends Omit<RecordBlock, 'records'>, Contents {
  rows: number[];
}

/** `offsets` are where the records start, in the block's values or in `file`. */
export function listingOf({ records, skipped, device }: RecordBlock, offsets: number[], file?: string): Listing {
  const places = Array.from(records.values(), (record, index): Contents['places'][number] => [
    offsets[index],
    record.length,
    crc32(record),
  ]);
  return { rows: [...records.keys()], skipped, device, places, file };
}

export function writeRecordBlock(block: Pick<Block, 'path'>, content: RecordBlock, context: Context): Promise<void> {
  const values = [...content.records.values()];
  let end = 0;
  const offsets = values.map(({ length }) => (end += length) - length);
  return writeListing(block, listingOf(content, offsets), context, Buffer.concat(values));
}

export function writeListing(
  block: Pick<Block, 'path'>,
  { rows, skipped, ...contents }: Listing,
  context: Context,
  values = Buffer.alloc(0),
): Promise<void> {
  const arrays = { values: bytesArray(values), contents: bytesArray(Buffer.from(JSON.stringify(contents))) };
  return writeBlock<keyof typeof arrays>(block, { ...arrays, rows, skipped }, context);
}

/** Undefined if it is missing or damaged. */
export function readRecordBlock(block: Pick<Block, 'path'>): RecordBlock | undefined {
  const saved = readBlock<'values' | 'contents'>(block);
  if (!saved) return undefined;
  const { values, contents, rows, skipped } = saved;
  try {
    const { device, places, file } = JSON.parse(Buffer.from(contents.bytes).toString()) as Contents;
    const records = file
      ? withFile(join(dirname(block.path), file), (source) => places.map(([offset, size]) => source.read(offset, size)))
      : places.map(([offset, size]) => values.bytes.subarray(offset, offset + size));
    if (records.some((record, index) => crc32(record) !== places[index][2])) return undefined;
    return { records: new Map(records.map((record, index) => [rows[index], record])), skipped, device };
  } catch {
    return undefined;
  }
}

function bytesArray(bytes: Uint8Array): NdArray {
  return ndarray('uint8', [bytes.length], bytes);
}
