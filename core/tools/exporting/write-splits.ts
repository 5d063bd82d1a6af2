// Writes each split's shards. Batches are cut and appended in one order, so no byte depends on the thread count.
import { dirname, join } from 'node:path';
import { checkpoint, type Context } from '../../base/context.ts';
import { makeFolders } from '../../base/files.ts';
import { mapInWorkers, threadCount } from '../../base/threads/pool.ts';
import { addColumns, type Columns } from './column-types.ts';
import { batchEncoder, encodeSamples, type Batch, type EncodeSetup } from './encode.ts';
import type { Chosen, Encoded, FormatName, Plan, Written } from './format.ts';
import { EXPORT_FORMATS } from './formats.ts';
import type { Spool } from './gather.ts';
import { batchesIn, evenShards } from './shards.ts';
import type { Split } from './splits.ts';

/** `datasets` infers types from this much of a JSON Lines file. */
const INFERENCE_BYTES = 10 << 20;
/** One thread writes, and keeps up with no more than these. */
const MOST_THREADS = 8;
/** Starting a thread costs about as much as encoding this many batches. */
const BATCHES_PER_THREAD = 4;

export interface WriteOptions {
  format: FormatName;
  plan: Plan;
  spool?: Spool;
  threads?: number;
}

export async function writeSplits(
  chosen: Chosen,
  splits: readonly Split[],
  options: WriteOptions,
  context: Context,
): Promise<Written> {
  const { plan } = options;
  const format = EXPORT_FORMATS[options.format];
  const { sizes } = chosen.survey;
  const planned = splits.map(({ name, rows }) => ({
    name,
    count: rows.length,
    bytes: rows.reduce((sum, row) => sum + sizes[row], 0),
    shards: evenShards(rows, sizes, plan.flags.shardSize ?? format.defaultShardSize).map((shard, index, all) => ({
      name: format.fileName(name, index, all.length),
      count: shard.length,
      batches: [...batchesIn(shard, sizes, format.batchBytes)],
    })),
  }));
  const batches = planned.flatMap(({ name, shards }) =>
    shards.flatMap((shard) => shard.batches.map((rows) => ({ split: name, rows }))),
  );
  const results = encodeAll(chosen, batches, options, context);
  const written: Written = { splits: [], seen: new Map(), seenFirst: [] };
  let done = 0;
  try {
    for (const { name, count, bytes, shards } of planned) {
      const seenFirst: Columns = new Map();
      let splitBytes = 0;
      for (const shard of shards) {
        const path = join(plan.folder, shard.name);
        makeFolders(dirname(path));
        const writer = await format.open(path, plan);
        try {
          for (const rows of shard.batches) {
            context.progress({ stage: 'Exporting', done, total: chosen.rows.length, unit: 'samples' });
            const encoded = (await results.next()).value as Encoded<unknown>;
            await writer.add(encoded);
            addColumns(written.seen, encoded.seen ?? []);
            if (encoded.payload instanceof Uint8Array) splitBytes += encoded.payload.length;
            if (splitBytes <= INFERENCE_BYTES) addColumns(seenFirst, encoded.seen ?? []);
            done += rows.length;
          }
          await writer.finish();
        } finally {
          await writer.close?.();
        }
      }
      written.splits.push({ name, count, bytes, files: shards.map(({ batches: _, ...file }) => file) });
      written.seenFirst.push(seenFirst);
    }
  } finally {
    await results.return(undefined);
  }
  return written;
}

async function* encodeAll(
  { dataset }: Chosen,
  planned: { split: string; rows: Uint32Array }[],
  { format, plan, spool, threads: requested }: WriteOptions,
  context: Context,
): AsyncGenerator<Encoded<unknown>> {
  const setup: EncodeSetup = { dataset: dataset.folder, format, plan, spool: spool?.path };
  const batches = planned.values().map(({ split, rows }): Batch => {
    return { split, rows: [...rows], spooledAt: spool && Array.from(rows, (row) => spool.offsets[row]) };
  });
  const threads = Math.min(threadCount(requested), MOST_THREADS, Math.floor(planned.length / BATCHES_PER_THREAD));
  if (threads > 1) {
    const options = { threads, signal: context.signal, itemsAhead: 2 * threads + 1 };
    return yield* mapInWorkers(encodeSamples, setup, batches, options);
  }
  const encoder = batchEncoder(dataset, setup);
  try {
    for (const batch of batches) {
      await checkpoint(context);
      yield await encoder.encode(batch);
    }
  } finally {
    encoder.close();
  }
}
