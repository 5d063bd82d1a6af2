// Turns a batch of rows into a format's bytes, on a worker thread or on this one.
import { defineTask } from '../../base/threads/tasks.ts';
import { Dataset } from '../../data/datasets/dataset.ts';
import { sqliteFailure } from '../../storage/sqlite.ts';
import type { Encoded, FormatName, Plan, LoadedSample } from './format.ts';
import { EXPORT_FORMATS } from './formats.ts';
import { SampleLoader } from './sample-loader.ts';

export interface EncodeSetup {
  dataset: string;
  format: FormatName;
  plan: Plan;
  spool?: string;
}

export interface Batch {
  split: string;
  rows: number[];
  /** Where each sample's files are in the spool. */
  spooledAt?: number[];
}

export interface BatchEncoder {
  encode: (batch: Batch) => Promise<Encoded<unknown>>;
  close(): void;
}

export function batchEncoder(dataset: Dataset, { format, plan, spool }: EncodeSetup): BatchEncoder {
  const encodeSamples = EXPORT_FORMATS[format].encoder(plan, dataset);
  const loader = new SampleLoader(dataset, EXPORT_FORMATS[format], plan.flags, spool);
  return {
    async encode({ split, rows, spooledAt }) {
      const loaded: LoadedSample[] = [];
      for (const [index, sample] of dataset.samples(rows).entries()) {
        loaded.push(await loader.load(sample, spooledAt?.[index]));
      }
      return encodeSamples(loaded, split);
    },
    close: () => loader.close(),
  };
}

/** What it opens is closed when its thread ends. */
export const encodeSamples = defineTask(import.meta.url, 'encodeSamples', (setup: EncodeSetup) => {
  const { encode } = batchEncoder(new Dataset(setup.dataset), setup);
  return (batch: Batch) =>
    encode(batch).catch((error: unknown) => {
      throw sqliteFailure(error, setup.dataset);
    });
});
