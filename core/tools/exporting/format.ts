// One layout that a dataset can be exported in. Worker threads encode batches, and the main thread appends them.
import type { Context } from '../../base/context.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import type { Member, Sample } from '../../data/datasets/sample.ts';
import type { Columns } from './column-types.ts';
import type { RecordLayout } from './record-layout.ts';
import type { ShardLimit } from './shards.ts';
import type { Survey } from './survey.ts';

export type FormatName = 'webdataset' | 'parquet' | 'imagefolder' | 'conversations';

/** Flags that only some formats obey. */
export interface FormatFlags {
  shardSize?: ShardLimit;
  metadata?: 'jsonl' | 'parquet';
  prompt?: string;
  keepPaths?: boolean;
}

/** The samples that will be written. */
export interface Chosen {
  dataset: Dataset;
  rows: Uint32Array;
  survey: Survey;
}

/** What every thread needs to know. It holds only plain data. */
export interface Plan {
  /** The staged output. */
  folder: string;
  flags: FormatFlags;
  layout: RecordLayout;
  mostPhotos: number;
  /** For conversations: whether `source_id` keeps its type. */
  hasNumericIds?: boolean;
}

export interface LoadedFile {
  member: Member;
  bytes: Buffer;
}

export interface LoadedPhoto extends LoadedFile {
  /** Of its true type. A broken photo that shows none has that of its name. */
  extension: string;
}

export interface LoadedSample {
  sample: Sample;
  photos: LoadedPhoto[];
  extras: LoadedFile[];
}

export interface Encoded<Payload> {
  payload: Payload;
  /** Types that only the encoded samples show. */
  seen?: Columns;
}

export interface ShardWriter<Payload> {
  add(encoded: Encoded<Payload>): void | Promise<void>;
  finish(): Promise<void>;
  close?(): Promise<void>;
}

export interface WrittenSplit {
  name: string;
  count: number;
  /** Of its photos, extras and texts. */
  bytes: number;
  /** Paths in the output. */
  files: { name: string; count: number }[];
}

export interface Finished {
  features: Columns;
  /** What a reader should know, for the card and as warnings. */
  notes?: string[];
}

export interface ExportFormat<Payload = unknown> {
  title: string;
  obeys: readonly (keyof FormatFlags)[];
  /** Without it, each split is one file. */
  defaultShardSize?: ShardLimit;
  batchBytes: number;
  carriesExtras?: boolean;
  /** Throws if the format has no place for this sample. */
  requireFit?(sample: Sample): void;
  plan(chosen: Chosen, flags: FormatFlags, context: Context): Promise<Pick<Plan, 'layout' | 'hasNumericIds'>>;
  fileName(split: string, shard: number, shardCount: number): string;
  /** The glob by which the card names a split's files. */
  dataFiles(split: string): string;
  encoder(plan: Plan, dataset: Dataset): (samples: LoadedSample[], split: string) => Encoded<Payload>;
  open(path: string, plan: Plan): ShardWriter<Payload> | Promise<ShardWriter<Payload>>;
  finish(written: Written, plan: Plan, chosen: Chosen, context: Context): Finished | Promise<Finished>;
}

export interface Written {
  splits: WrittenSplit[];
  /** Of all batches. */
  seen: Columns;
  /** For each split, of the batches that lie wholly in the first bytes from which a reader infers types. */
  seenFirst: Columns[];
}
