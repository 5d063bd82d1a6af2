import { existsSync } from 'node:fs';
import { BadItems, type SkippedItem } from '../../../base/bad-items.ts';
import type { Context } from '../../../base/context.ts';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { isFolder } from '../../../base/files.ts';
import { isImageDb } from '../../../data/images/locate.ts';
import type { TextBuildOptions } from '../../../data/text/build-options.ts';
import { buildTextDb } from '../../../data/text/build.ts';
import { isTextDb } from '../../../data/text/text-db.ts';
import { featureNames, readExamples, type PlacedExample } from '../../../data/tfrecords/checked-examples.ts';
import type { ChosenFiles, FileChoice } from '../../../data/tfrecords/choose-files.ts';
import { chooseAndWarn, totalBytes } from '../../../data/tfrecords/scan.ts';
import { readSchema } from '../../../data/tfrecords/schema.ts';
import { missingShardError } from '../../../data/vectors/sources/shard-set.ts';
import { writeStore } from '../../../data/vectors/store/import.ts';
import type { Dtype } from '../../../formats/arrays/ndarray.ts';
import type { TfRecordReading } from '../../../formats/tfrecord/read-records.ts';
import type { Example } from '../../../formats/tfrecord/tf-example.ts';
import { ByteFeatures } from './byte-features.ts';
import { examplesOfDatabase } from './from-databases.ts';
import { toImageDb, type ImageMapping } from './to-image-db.ts';
import { vectorSourceOf } from './to-vectors.ts';
import { writeTfRecords, type TfRecordOutput } from './write-records.ts';

export interface ConvertOptions extends FileChoice, ImageMapping, TfRecordOutput, Omit<TextBuildOptions, 'files'> {
  to: 'tfrecord' | 'image-db' | 'text-db' | 'vectors';
  schema?: string;
  /** The type of the numbers in raw bytes. */
  bytesAs?: Dtype;
}

export interface Conversion extends ChosenFiles {
  path: string;
  count: number;
  /** Those of the first record. */
  features: string[];
  skipped: SkippedItem[];
}

/** TFRecords are the default, so such a name means that `--to` was forgotten. */
const OTHER_FORMAT = /\.(npy|npz|db|lmdb|fvecs|parquet|csv|tsv|jsonl?|pkl|pt|safetensors|h5|hdf5)$/i;

export async function convertTfRecords(options: ConvertOptions, context: Context): Promise<Conversion> {
  const { to, sources = [] } = options;
  const misleading = to === 'tfrecord' && OTHER_FORMAT.exec(options.out);
  if (misleading) {
    const hint = 'Add --to image-db, text-db or vectors, or choose a name such as out.tfrecord.';
    throw new BoxwoodError('usage', `--out ends in ${misleading[0]}, but TFRecords would be written`, {}, { hint });
  }
  if (options.bytesAs && to !== 'vectors' && to !== 'image-db')
    throw new BoxwoodError('usage', '--bytes-as goes with --to vectors or --to image-db');
  const bad = new BadItems(options.skipBad);
  const [database] = sources.filter((path) => existsSync(path) && (isTextDb(path) || isImageDb(path)));
  if (database !== undefined) {
    if (to !== 'tfrecord' || sources.length > 1)
      throw new BoxwoodError('usage', 'A database is converted alone, and only --to tfrecord');
    const first = await firstOf(examplesOfDatabase(database, options, new BadItems(true), context));
    const written = await writeTfRecords(
      examplesOfDatabase(database, options, bad, context),
      sources,
      options,
      bad,
      context,
    );
    return {
      ...written,
      files: sources,
      missing: [],
      features: first ? featureNames(first) : [],
      skipped: bad.skipped,
    };
  }

  const chosen = chooseAndWarn(options, context);
  const { files } = chosen;
  const specs = options.schema === undefined ? undefined : readSchema(options.schema);
  const total = totalBytes(files);
  const read = (policy: BadItems, onEnd?: TfRecordReading['onEnd']): AsyncGenerator<PlacedExample[]> => {
    let done = 0;
    const onFileBytes = (bytes: number): void =>
      context.progress({ stage: 'Converting', done: (done += bytes), total, unit: 'bytes' });
    return readExamples(files, specs, { bad: policy, signal: context.signal, onFileBytes, onEnd });
  };
  const first = await firstOf(read(new BadItems(options.skipBad)));
  if (!first) throw new BoxwoodError('empty-input', 'it holds no record that can be used', { path: files[0] });

  const bytes = new ByteFeatures(options.bytesAs, (message) => context.warn(message));
  const convert = async (): Promise<{ path: string; count: number; skipped?: SkippedItem[] }> => {
    if (to === 'tfrecord') return writeTfRecords(read(bad), files, options, bad, context);
    if (to === 'image-db') return toImageDb(read(bad), files, { ...options, bytes }, bad, context);
    if (to === 'text-db') return buildTextDb({ ...options, files, recordSchema: specs }, context);
    const source = at(first.place, () => vectorSourceOf(first, read, { ...options, bytes }));
    const folder = sources.find(isFolder);
    if (folder && !source.hasIds && chosen.missing.length > 0) throw missingShardError(chosen.missing, folder);
    return writeStore([source], { ...options, files }, context);
  };
  const { path, count, skipped = bad.skipped } = await convert();
  return { path, count, ...chosen, features: featureNames(first), skipped };
}

async function firstOf<Item extends Example>(chunks: AsyncIterable<Item[]>): Promise<Item | undefined> {
  for await (const [first] of chunks) if (first) return first;
  return undefined;
}
