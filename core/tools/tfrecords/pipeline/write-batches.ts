import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BadItems, type SkippedItem } from '../../../base/bad-items.ts';
import type { Context } from '../../../base/context.ts';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { Random } from '../../../base/random.ts';
import { batchesOf } from '../../../base/threads/pool.ts';
import { counted } from '../../../base/wording.ts';
import type { ChosenFiles } from '../../../data/tfrecords/choose-files.ts';
import {
  gatherRows,
  columnBatchOf,
  type Column,
  type RowRef,
  type ColumnBatch,
} from '../../../data/tfrecords/column-batch.ts';
import { totalBytes } from '../../../data/tfrecords/scan.ts';
import { ndarray } from '../../../formats/arrays/ndarray.ts';
import { encodeNpz } from '../../../formats/arrays/npz.ts';
import { readTfRecords } from '../../../formats/tfrecord/read-records.ts';
import { writeOutput } from '../../../storage/atomic-output.ts';
import { LAYOUTS } from '../../../storage/layouts.ts';
import { writeProvenance } from '../../../storage/provenance.ts';
import {
  addToTotals,
  addWeights,
  downsampleNegatives,
  emptyTotals,
  rectifyLabels,
  thinOut,
  type LabelTotals,
} from './labels.ts';
import { inGroups, interleave, shuffleThrough } from './order.ts';
import { planPipeline, type Pipeline, type PipelineFlags } from './plan.ts';
import {
  featurePreprocessor,
  featureTensors,
  labelTensors,
  maskMantissa,
  toRecapLayout,
  type Tensors,
} from './tensors.ts';

export interface BatchOptions extends PipelineFlags {
  /** Without it the batches are only counted. */
  out?: string;
  rank: number;
  world: number;
  shard: 'records' | 'files';
  passes: number;
  keepRemainder: boolean;
  seed: number;
  force: boolean;
}

export interface BatchResult extends ChosenFiles {
  folder?: string;
  /** Rows in the batches. */
  count: number;
  batches: number;
  batchSize: number;
  /** This rank's records, and those of them that were too few for a last batch. */
  recordsRead: number;
  remainder: number;
  /** The arrays of the first batch. */
  features: Record<string, { dtype: string; shape: number[] }>;
  sparseFeatures?: string[];
  labelsBefore: LabelTotals[];
  labelsAfter: LabelTotals[];
  skipped: SkippedItem[];
}

function batchFileName(number: number): string {
  return `batch-${String(number).padStart(6, '0')}.npz`;
}

export async function writeBatches(options: BatchOptions, context: Context): Promise<BatchResult> {
  const { out, rank, world, force, config } = options;
  const pipeline = await planPipeline(options, world, context);
  if (options.shard === 'files' && pipeline.files.length < world) {
    throw new BoxwoodError(
      'usage',
      `${counted(pipeline.files.length, 'file')} cannot serve ${world} ranks; use --shard records`,
    );
  }
  const labels = pipeline.tasks.map(({ label }) => label);
  const preprocess = featurePreprocessor(pipeline.preprocess);
  const run: Run = { pipeline, options, context, labels, preprocess, result: emptyResult(pipeline), biasedBatches: 0 };
  if (out === undefined) return makeBatches(run, () => {});
  const folder = world > 1 ? join(out, `rank-${rank}`) : out;
  const output = { path: folder, force, sources: pipeline.files, folder: LAYOUTS.recordBatches };
  return writeOutput(output, context, async ({ path }) => {
    const result = await makeBatches(run, (tensors, number) =>
      writeFileSync(join(path, batchFileName(number)), encodeNpz(tensors, false)),
    );
    const facts = { config, seed: options.seed, rank, world, labels, sparseFeatures: pipeline.sparse };
    writeProvenance(path, { kind: 'record-batches', sources: pipeline.files, options: facts });
    return { ...result, folder };
  });
}

/** One rank's work, and its tallies so far. */
interface Run {
  pipeline: Pipeline;
  options: BatchOptions;
  context: Context;
  labels: string[];
  preprocess: (tensors: Tensors) => void;
  result: BatchResult;
  biasedBatches: number;
}

function emptyResult({ files, missing, periods, batchSize, sparse, tasks }: Pipeline): BatchResult {
  const counts = { count: 0, batches: 0, recordsRead: 0, remainder: 0 };
  const totals = { labelsBefore: emptyTotals(tasks), labelsAfter: emptyTotals(tasks) };
  return {
    ...counts,
    batchSize,
    files,
    missing,
    periods,
    features: {},
    sparseFeatures: sparse,
    ...totals,
    skipped: [],
  };
}

async function makeBatches(run: Run, save: (tensors: Tensors, number: number) => void): Promise<BatchResult> {
  const { rowsPerBatch, files } = run.pipeline;
  const result = run.result;
  for (let pass = 0; pass < run.options.passes; pass++) {
    const bad = new BadItems(run.pipeline.skipBad);
    for await (const rows of inGroups(rowsOfPass(run, pass, bad), rowsPerBatch)) {
      if (rows.length < rowsPerBatch && !run.options.keepRemainder) result.remainder += rows.length;
      else
        save(
          at({ path: run.options.config }, () => collate(run, rows)),
          result.batches++,
        );
    }
    if (pass === 0) result.skipped = bad.skipped;
  }
  if (result.batches === 0) {
    const reason = `a batch takes ${counted(rowsPerBatch, 'record')}, and there are only ${result.remainder / run.options.passes}`;
    throw new BoxwoodError(
      'empty-input',
      reason,
      { path: files[0] },
      { hint: 'Lower --batch-size, or add --keep-remainder.' },
    );
  }
  if (run.biasedBatches > 0) {
    run.context.warn(
      `Positives alone filled ${run.biasedBatches} of ${counted(result.batches, 'batch', 'batches')}, which biases their totals; lower batch_multiplier`,
    );
  }
  return result;
}

function rowsOfPass(run: Run, pass: number, bad: BadItems): AsyncIterable<RowRef[]> {
  const { files, shuffleBuffer, filesPerStream } = run.pipeline;
  const { seed, rank, world, shard } = run.options;
  const shuffles = shuffleBuffer > 0;
  // Every rank draws the same order of files, and then its own numbers.
  const order = shuffles ? new Random(seed, pass).shuffle([...files.keys()]) : [...files.keys()];
  const own = order.filter((_, position) => shard === 'records' || position % world === rank);
  const random = new Random(new Random(seed, pass).uint32(), rank);
  const total = totalBytes(own.map((index) => files[index]));
  let bytesRead = 0;
  const onFileBytes = (bytes: number): void => {
    const stage = run.options.passes > 1 ? `Pass ${pass + 1}` : 'Batching';
    run.context.progress({ stage, done: (bytesRead += bytes), total, unit: 'bytes' });
  };
  const stream = (group: number[]): AsyncGenerator<RowRef[]> => rowsOfFiles(run, group, bad, random, onFileBytes);
  if (!shuffles) return stream(own);
  // With few files, shorter chains keep several of them open, which mixes better and inflates on more cores.
  const chain = Math.min(filesPerStream, Math.ceil(own.length / 4));
  return shuffleThrough(interleave(Array.from(batchesOf(own, chain), stream)), shuffleBuffer, random);
}

async function* rowsOfFiles(
  run: Run,
  indexes: number[],
  bad: BadItems,
  random: Random,
  onFileBytes: (bytes: number) => void,
): AsyncGenerator<RowRef[]> {
  const { files, specs } = run.pipeline;
  const { rank, world, shard, keepPositives: positives, keepNegatives: negatives } = run.options;
  for (const index of indexes) {
    for await (const chunk of readTfRecords(files[index], { bad, signal: run.context.signal, onFileBytes })) {
      const parsed = columnBatchOf(chunk, specs, bad);
      const table = at({ path: run.options.config }, () => labelled(run.pipeline, parsed.table, chunk.count));
      // Starting each file at another rank spreads the files' odd ends.
      const first = chunk.placeOf(0).row + index;
      const own = parsed.goodRows.filter((row) => shard === 'files' || (first + row) % world === rank);
      run.result.recordsRead += own.length;
      addToTotals(run.result.labelsBefore, table, own);
      yield thinOut(table, own, { labels: run.labels, positives, negatives }, random).map((row) => ({
        table,
        row,
      }));
    }
  }
}

function labelled(
  { names, mantissaMasks, preprocess, tasks }: Pipeline,
  stored: ColumnBatch,
  rows: number,
): ColumnBatch {
  const table: ColumnBatch = new Map(
    Array.from(names, ([name, storedName]) => [name, stored.get(storedName) as Column]),
  );
  for (const [name, bits] of Object.entries(mantissaMasks)) {
    maskMantissa(table.has(name) ? table : stored, name, bits);
  }
  if (preprocess.rectify_labels) rectifyLabels(table, preprocess.rectify_labels);
  addWeights(table, rows, tasks);
  return table;
}

function collate(run: Run, rows: RowRef[]): Tensors {
  const { preprocess, batchSize, rowsPerBatch, sparse } = run.pipeline;
  const kept = Math.ceil((rows.length * batchSize) / rowsPerBatch);
  let table = gatherRows(rows);
  if (preprocess.downsample_negatives) {
    const sampled = downsampleNegatives(table, rows.length, kept, preprocess.downsample_negatives.engagements_list);
    table = sampled.table;
    run.biasedBatches += Number(sampled.isBiased);
  }
  addToTotals(run.result.labelsAfter, table, new Uint8Array(kept).keys());
  run.result.count += kept;

  const tensors = featureTensors(table, kept, run.labels);
  run.preprocess(tensors);
  if (sparse) toRecapLayout(tensors, table, kept, sparse);
  const added: Tensors = run.options.inference
    ? new Map([['weights', ndarray('float32', [kept, 1], new Float32Array(kept))]])
    : labelTensors(table, kept, run.labels);
  for (const [field, tensor] of added) {
    if (tensors.has(field))
      throw new BoxwoodError('ambiguous', 'a feature has a name that the batch needs; rename it or leave it out', {
        field,
      });
    tensors.set(field, tensor);
  }
  if (run.result.batches === 0) {
    run.result.features = Object.fromEntries(
      Array.from(tensors, ([name, { dtype, shape }]) => [name, { dtype, shape }]),
    );
  }
  return tensors;
}
