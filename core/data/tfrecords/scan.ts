import { statSync, writeFileSync } from 'node:fs';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { mapInWorkers } from '../../base/threads/pool.ts';
import { defineTask } from '../../base/threads/tasks.ts';
import { someOf } from '../../base/wording.ts';
import { readTfRecords } from '../../formats/tfrecord/read-records.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { chooseFiles, type ChosenFiles, type FileChoice } from './choose-files.ts';
import { columnBatchOf } from './column-batch.ts';
import { readSchema, schemaText, type FeatureSpec } from './schema.ts';
import { addColumn, mergeTally, statsOf, type FeatureStats, type Tallies } from './statistics.ts';

const MAX_FEATURES = 100_000;
const PROGRESS_MS = 100;

export interface ScanOptions extends FileChoice {
  schema?: string;
  saveSchema?: string;
  skipBad: boolean;
  force: boolean;
  threads?: number;
}

export interface Scan {
  count: number;
  /** Records in each file. */
  counts: number[];
  features: Record<string, FeatureStats>;
  skipped: SkippedItem[];
}

interface ScanSetup {
  specs?: FeatureSpec[];
  skipBad: boolean;
  /** Shared by all threads: the bytes read so far, and whether to stop. */
  state: BigInt64Array;
}

const BYTES_READ = 0;
const CANCELLED = 1;

export const scanFile = defineTask(
  import.meta.url,
  'scanFile',
  ({ specs, skipBad, state }: ScanSetup) =>
    async (path: string) => {
      const bad = new BadItems(skipBad);
      const cancellation = new AbortController();
      const onFileBytes = (bytes: number): void => {
        Atomics.add(state, BYTES_READ, BigInt(bytes));
        if (Atomics.load(state, CANCELLED)) cancellation.abort();
      };
      const tallies: Tallies = new Map();
      let count = 0;
      for await (const chunk of readTfRecords(path, { bad, signal: cancellation.signal, onFileBytes })) {
        const goodRows = specs ? columnBatchOf(chunk, specs, bad).goodRows : chunk.goodRows;
        count += goodRows.length;
        const columns = goodRows.length < chunk.goodRows.length ? chunk.columnsOf(goodRows) : chunk.columns;
        for (const column of columns) addColumn(tallies, column, chunk.bytes);
        if (tallies.size > MAX_FEATURES)
          throw new BoxwoodError('limit-exceeded', 'there are more than 100,000 feature names', { path });
      }
      return { count, tallies, skipped: bad.skipped };
    },
);

/** Reads every record, a file to a thread. */
export async function scanFiles(
  files: string[],
  options: Pick<ScanOptions, 'skipBad' | 'threads'> & { specs?: FeatureSpec[] },
  context: Context,
): Promise<Scan> {
  const { specs, skipBad, threads } = options;
  const state = new BigInt64Array(new SharedArrayBuffer(16));
  const total = totalBytes(files);
  const timer = setInterval(() => {
    context.progress({ stage: 'Scanning', done: Number(Atomics.load(state, BYTES_READ)), total, unit: 'bytes' });
    if (context.signal.aborted) Atomics.store(state, CANCELLED, 1n);
  }, PROGRESS_MS);
  const tallies: Tallies = new Map();
  const counts: number[] = [];
  let skipped: SkippedItem[] = [];
  try {
    for await (const file of mapInWorkers(scanFile, { specs, skipBad, state }, files, {
      threads,
      signal: context.signal,
    })) {
      counts.push(file.count);
      if (file.skipped.length > 0) skipped = skipped.concat(file.skipped);
      for (const [name, tally] of file.tallies) mergeTally(tallies, name, tally);
    }
  } finally {
    clearInterval(timer);
  }
  const count = counts.reduce((sum, records) => sum + records, 0);
  const features = [...tallies]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, tally]) => [name, statsOf(tally, count)] as const);
  return { count, counts, features: Object.fromEntries(features), skipped };
}

export function totalBytes(files: string[]): number {
  return files.reduce((sum, file) => sum + statSync(file).size, 0);
}

/** Leaves out features that never have a kind, and says so of those whose kind varies. */
export function inferSchema({ features }: Scan, context: Context): FeatureSpec[] {
  return Object.entries(features).flatMap(([name, { dtype, length }]) => {
    if (dtype === 'mixed')
      context.warn(`The feature "${name}" has different types in different records, and is left out of the schema`);
    return dtype === 'none' || dtype === 'mixed' ? [] : [{ name, dtype, length }];
  });
}

/** Like `chooseFiles`, with a warning for what is missing. */
export function chooseAndWarn(choice: FileChoice, context: Context): ChosenFiles {
  const chosen = chooseFiles(choice);
  if (chosen.missing.length > 0) context.warn(`Missing: ${someOf(chosen.missing)}`);
  return chosen;
}

export async function scanTfRecords(
  options: ScanOptions,
  context: Context,
): Promise<Scan & ChosenFiles & { bytes: number }> {
  const { schema, saveSchema, force } = options;
  const chosen = chooseAndWarn(options, context);
  const scan = (): Promise<Scan> =>
    scanFiles(chosen.files, { ...options, specs: schema ? readSchema(schema) : undefined }, context);
  const found = await (saveSchema === undefined
    ? scan()
    : writeOutput({ path: saveSchema, force, sources: chosen.files }, context, async ({ path }) => {
        const scanned = await scan();
        writeFileSync(path, schemaText(inferSchema(scanned, context)));
        return scanned;
      }));
  return { ...found, ...chosen, bytes: totalBytes(chosen.files) };
}
