import * as z from 'zod';
import { counted, formatArrayType, formatBytes, formatCount, formatFacts, formatTable } from '../../base/wording.ts';
import { resolveRank } from '../../cluster/rank.ts';
import type { LabelTotals } from '../../records/pipeline/labels.ts';
import type { FeatureStats } from '../../records/statistics.ts';
import { common, field, flag, path, positiveInteger, skippedResult } from '../fields.ts';
import { defineOperation } from '../operation.ts';

const MAX_PERIODS = 100_000;
const advanced = { advanced: true };

const fileFields = {
  sources: field(z.array(path).default([]), 'Files, folders, or patterns with *, ? and […]', {
    role: 'input',
    valueName: 'SOURCE',
    accepts: ['records'],
  }),
  root: field(path.optional(), 'Instead: a folder of YYYY/MM/DD/HH folders', {
    role: 'input',
    pick: 'folder',
    ...advanced,
  }),
  end: field(z.string().optional(), 'Where the window ends, in UTC, itself left out: 2023/03/01/02', {
    valueName: 'TIME',
    ...advanced,
  }),
  hours: field(positiveInteger.max(MAX_PERIODS).optional(), "The window's length in hours", advanced),
  days: field(positiveInteger.max(MAX_PERIODS).optional(), "The window's length in days", advanced),
  missingOk: field(z.int().min(0).default(0), 'How many hours or days may have no data', {
    label: 'Missing periods allowed',
    ...advanced,
  }),
  maxFiles: field(positiveInteger.optional(), 'Read only the first files, in the order of their names', advanced),
  schema: field(path.optional(), 'A schema file, which fixes types, lengths and defaults', {
    role: 'input',
    pick: 'file',
  }),
};

const chosenFiles = {
  files: z.array(z.string()),
  missing: z.array(z.string()),
  periods: z.array(z.object({ folder: z.string(), files: z.array(z.string()) })).optional(),
};

function describeFiles({ files, periods }: { files: string[]; periods?: { folder: string }[] }): string {
  return counted(files.length, 'file') + (periods ? `, from ${periods[0].folder} to ${periods.at(-1)?.folder}` : '');
}

function featureRow([name, stats]: [string, FeatureStats]): string[] {
  const { dtype, minLength, maxLength, missing, min, max, mean } = stats;
  const number = (value?: number | string): string =>
    value === undefined || dtype === 'bytes'
      ? '–'
      : String(typeof value === 'string' || Number.isInteger(value) ? value : Number(value.toPrecision(5)));
  const length = minLength === maxLength ? String(maxLength) : `${minLength} to ${maxLength}`;
  return [name, dtype, length, formatCount(missing), number(min), number(max), number(mean)];
}

const scan = defineOperation({
  name: 'records scan',
  title: 'Scan TFRecords',
  summary: 'Verify TFRecords, infer their schema, and give statistics for each feature',
  examples: [
    "boxwood records scan 'data/train-*.gz' --save-schema schema.json",
    'boxwood records scan --root logs --end 2023/03/01/02 --hours 48 --missing-ok 2',
  ],
  mode: 'job',
  positionals: ['sources'],
  input: z.object({
    ...fileFields,
    saveSchema: field(path.optional(), 'Save the inferred schema here', { role: 'output', pick: 'file', ...advanced }),
    skipBad: common.skipBad,
    force: common.force,
    threads: common.threads,
  }),
  result: z.object({
    count: z.number(),
    ...chosenFiles,
    counts: z.array(z.number()),
    bytes: z.number(),
    features: z.custom<Record<string, FeatureStats>>(),
    skipped: skippedResult,
  }),
  run: async (input, context) => (await import('../../records/scan.ts')).scanRecords(input, context),
  present: (result) =>
    `${counted(result.count, 'record')}, ${formatBytes(result.bytes)} in ${describeFiles(result)}\n\n` +
    formatTable([
      ['Feature', 'Type', 'Length', 'Missing', 'Min', 'Max', 'Mean'],
      ...Object.entries(result.features).map(featureRow),
    ]),
});

const share = z.number().gt(0, 'must be above 0').max(1, 'must be at most 1').default(1);

function balance({ label, positives, negatives }: LabelTotals): string {
  return `${label}: ${formatCount(positives)} positive, ${formatCount(negatives)} negative`;
}

const batches = defineOperation({
  name: 'records batches',
  title: 'Batch TFRecords',
  summary: 'Shuffle, shard, downsample and preprocess TFRecords into batches, saved as npz',
  examples: [
    'boxwood records batches data --out batches --labels clicked --keep-negatives 0.1 --batch-size 512',
    'boxwood records batches --config pipeline.yaml --rank 0 --world 8 --out batches',
  ],
  mode: 'job',
  positionals: ['sources'],
  input: z.object({
    ...fileFields,
    out: field(path.optional(), 'Where the batches go; without it they are only counted', {
      role: 'output',
      pick: 'folder',
      label: 'Output folder',
    }),
    config: field(path.optional(), "A recap pipeline's settings, in YAML or JSON", {
      role: 'input',
      pick: 'file',
      label: 'Settings file',
    }),
    features: field(z.array(z.string()).optional(), 'The features to read (default: all)', {
      valueName: 'NAME',
      ...advanced,
    }),
    labels: field(z.array(z.string()).optional(), 'The features that are labels', { valueName: 'NAME' }),
    batchSize: field(positiveInteger.optional(), "Rows in each replica's batch (default: 1024)"),
    keepPositives: field(share, 'The share of positive rows to keep; their weights make up for the rest'),
    keepNegatives: field(share, 'The share of negative rows to keep; their weights make up for the rest'),
    shuffleBuffer: field(
      z.int().min(0).optional(),
      'Records held for shuffling; 0 keeps their order (default: 1024)',
      advanced,
    ),
    passes: field(positiveInteger.default(1), 'How often to go through the data', advanced),
    keepRemainder: flag("Also write each pass's last, short batch", advanced),
    rank: field(z.int().min(0).optional(), "This replica's number, from 0", advanced),
    world: field(positiveInteger.optional(), 'The number of replicas', advanced),
    shard: field(
      z.enum(['records', 'files']).default('records'),
      'Deal out records, which is even, or files, which is quicker',
      advanced,
    ),
    inference: flag('No preprocessors and no labels, and weights of zero', advanced),
    seed: common.seed,
    skipBad: common.skipBad,
    force: common.force,
    threads: common.threads,
  }),
  result: z.object({
    folder: z.string().optional(),
    count: z.number(),
    batches: z.number(),
    batchSize: z.number(),
    recordsRead: z.number(),
    remainder: z.number(),
    ...chosenFiles,
    features: z.custom<Record<string, { dtype: string; shape: number[] }>>(),
    sparseFeatures: z.array(z.string()).optional(),
    labelsBefore: z.array(z.custom<LabelTotals>()),
    labelsAfter: z.array(z.custom<LabelTotals>()),
    skipped: skippedResult,
  }),
  run: async (input, context) =>
    (await import('../../records/pipeline/write-batches.ts')).writeBatches(
      { ...input, ...resolveRank(input) },
      context,
    ),
  present: (result) =>
    formatFacts([
      [
        'Batches',
        `${formatCount(result.batches)} of ${counted(result.batchSize, 'row')}${result.folder ? `, in ${result.folder}` : ', not saved'}`,
      ],
      ['Read', `${counted(result.recordsRead, 'record')} from ${describeFiles(result)}`],
      [
        'Left over',
        result.remainder > 0 ? `${counted(result.remainder, 'record')}; --keep-remainder writes them` : undefined,
      ],
      ['Labels read', result.labelsBefore.map(balance).join('\n') || undefined],
      ['Labels kept', result.labelsAfter.map(balance).join('\n') || undefined],
      [
        'Arrays',
        Object.entries(result.features)
          .map(([name, array]) => `${name} ${formatArrayType(array)}`)
          .join('\n'),
      ],
    ]),
});

export const recordOperations = [scan, batches] as const;
