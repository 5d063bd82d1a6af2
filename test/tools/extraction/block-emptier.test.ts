import { randomBytes } from 'node:crypto';
import { closeSync, openSync, readdirSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { writeVariant } from '../../../core/data/images/write-variant.ts';
import { withLmdb } from '../../../core/storage/lmdb/lmdb-reader.ts';
import { removeBlocks } from '../../../core/tools/blocks/block-files.ts';
import { BlockEmptier } from '../../../core/tools/extraction/block-emptier.ts';
import { readRecordBlock, writeRecordBlock } from '../../../core/tools/extraction/record-blocks.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';

const RECORD_BYTES = 200_000;

test('a join frees its blocks as it goes, and loses no record however often it fails', async () => {
  const [out, context] = [tempFolder(), silentContext()];
  const folder = join(out, '.all.blocks');
  const blocks = Array.from({ length: 10 }, (_, number) => ({
    path: join(folder, `${number}-${'0'.repeat(16)}.npz`),
    records: new Map([0, 2].map((row) => [row, randomBytes(RECORD_BYTES + number)])),
  }));
  for (const block of blocks) await writeRecordBlock(block, { ...block, skipped: [], device: 'cpu' }, context);
  const output = { out, variant: { rule: { mode: 'all' }, compressed: false }, force: false, sources: [], options: {} };
  const joinUpTo = (last) =>
    writeVariant(output, context, async (writer) => {
      const emptier = new BlockEmptier(writer.dataFile, RECORD_BYTES);
      for (const [number, block] of blocks.entries()) {
        if (number > last) throw new Error('stopped');
        const content = readRecordBlock(block);
        const offsets = Array.from(content.records, ([row, record]) => writer.add(`${number}/${row}`, record, 0));
        await emptier.add(block, content, offsets, context);
      }
    });
  const isWhole = (block) =>
    [...block.records].every(([row, record]) => record.equals(readRecordBlock(block).records.get(row)));

  for (const last of [7, 3]) {
    await failureOf(joinUpTo(last));
    expect(blocks.filter(({ path }) => statSync(path).size < 2000).length).toBeGreaterThanOrEqual(6);
    expect(blocks.every(isWhole)).toBe(true);
  }
  const leftBehind = readdirSync(folder).filter((name) => name.startsWith('joined'));
  const { path } = await joinUpTo(Infinity);
  expect(statSync(join(path, 'data.mdb')).nlink).toBe(2);
  withLmdb(path, (lmdb) => {
    for (const [number, { records }] of blocks.entries())
      for (const [row, record] of records) expect(lmdb.get(`${number}/${row}`).equals(record)).toBe(true);
  });

  const newest = readdirSync(folder).find((name) => name.startsWith('joined') && !leftBehind.includes(name));
  const file = openSync(join(folder, newest), 'r+');
  writeSync(file, 'damage', 10_000);
  closeSync(file);
  expect(readRecordBlock(blocks[0])).toBeUndefined();
  removeBlocks(folder);
  expect(readdirSync(out)).toEqual(['all']);
});
