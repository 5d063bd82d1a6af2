// Reads the samples once before they are dealt into shards: to leave out the bad ones, or to spool their files.
import type { BadItems } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { Appender } from '../../storage/appender.ts';
import { spoolSample, type SampleLoader } from './sample-loader.ts';

export interface Spool {
  path: string;
  /** By row. */
  offsets: Float64Array;
}

/** Returns the rows that can be exported. `rows` must be in the dataset's order. */
export async function gatherSamples(
  dataset: Dataset,
  rows: Uint32Array,
  { loader, bad, spool }: { loader: SampleLoader; bad: BadItems; spool?: Spool },
  context: Context,
): Promise<Uint32Array> {
  const isGood = new Uint8Array(dataset.count);
  const file = spool && new Appender(spool.path);
  try {
    let done = 0;
    for (const samples of dataset.batches(rows)) {
      for (const sample of samples) {
        context.progress({ stage: 'Reading photos', done: done++, total: rows.length, unit: 'samples' });
        await checkpoint(context);
        const loaded = await loader.load(sample).catch((error: unknown) => bad.report(error));
        if (!loaded) continue;
        isGood[sample.row] = 1;
        if (file) spool.offsets[sample.row] = spoolSample(file, loaded);
      }
    }
    await file?.finish(new Uint8Array());
  } finally {
    await file?.close();
  }
  return rows.filter((row) => isGood[row]);
}
