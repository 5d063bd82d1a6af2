import * as z from 'zod';
import { counted, formatArrayType, formatBytes, formatCount, formatFacts, formatTable } from '../../base/wording.ts';
import { resolveRank } from '../../compute/slurm/rank.ts';
import type { ChosenFiles } from '../../data/tfrecords/choose-files.ts';
import type { FeatureStats } from '../../data/tfrecords/statistics.ts';
import type { LabelTotals } from '../../tools/tfrecords/pipeline/labels.ts';
import {
  ADVANCED,
  buildFields,
  common,
  field,
  flag,
  INPUT_FILE,
  INPUT_FOLDER,
  optionalOutput,
  path,
  positiveInteger,
  share,
} from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { prefixField, variantFields } from '../variant-fields.ts';

const MAX_PERIODS = 100_000;

const fileFields = {
  sources: field(z.array(path).default([]), 'Files, folders, or patterns with *, ? and […]', {
    role: 'input',
    valueName: 'SOURCE',
    accepts: ['records'],
  }),
  root: field(path.optional(), 'Instead: a folder of YYYY/MM/DD/HH folders', { ...INPUT_FOLDER, advanced: true }),
  end: field(z.string().optional(), 'Where the window ends, in UTC, itself left out: 2023/03/01/02', {
    valueName: 'TIME',
    advanced: true,
  }),
  hours: field(positiveInteger.max(MAX_PERIODS).optional(), "The window's length in hours", ADVANCED),
  days: field(positiveInteger.max(MAX_PERIODS).optional(), "The window's length in days", ADVANCED),
  missingOk: field(z.int().min(0).default(0), 'How many hours or days may have no data', {
    label: 'Missing periods allowed',
    advanced: true,
  }),
  maxFiles: field(positiveInteger.optional(), 'Read only the first files, in the order of their names', ADVANCED),
  schema: field(path.optional(), 'A schema file, which fixes types, lengths and defaults', INPUT_FILE),
};

function describeFiles({ files, periods }: ChosenFiles): string {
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
    saveSchema: field(path.optional(), 'Save the inferred schema here', {
      role: 'output',
      pick: 'file',
      advanced: true,
    }),
    ...buildFields,
  }),
  run: async (input, context) => (await import('../../data/tfrecords/scan.ts')).scanTfRecords(input, context),
  present: (result) =>
    `${counted(result.count, 'record')}, ${formatBytes(result.bytes)} in ${describeFiles(result)}\n\n` +
    formatTable([
      ['Feature', 'Type', 'Length', 'Missing', 'Min', 'Max', 'Mean'],
      ...Object.entries(result.features).map(featureRow),
    ]),
});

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
    out: optionalOutput('folder', 'Where the batches go; without it they are only counted', 'batches'),
    config: field(path.optional(), "A recap pipeline's settings, in YAML or JSON", {
      ...INPUT_FILE,
      label: 'Settings file',
    }),
    features: field(z.array(z.string()).optional(), 'The features to read', {
      defaultText: 'all',
      valueName: 'NAME',
      advanced: true,
    }),
    labels: field(z.array(z.string()).optional(), 'The features that are labels', { valueName: 'NAME' }),
    batchSize: field(positiveInteger.optional(), "Rows in each replica's batch", { defaultText: '1024' }),
    keepPositives: field(share.default(1), 'The share of positive rows to keep; their weights make up for the rest'),
    keepNegatives: field(share.default(1), 'The share of negative rows to keep; their weights make up for the rest'),
    shuffleBuffer: field(z.int().min(0).optional(), 'Records held for shuffling; 0 keeps their order', {
      defaultText: '1024',
      advanced: true,
    }),
    passes: field(positiveInteger.default(1), 'How often to go through the data', ADVANCED),
    keepRemainder: flag("Also write each pass's last, short batch", ADVANCED),
    rank: field(z.int().min(0).optional(), "This replica's number, from 0", ADVANCED),
    world: field(positiveInteger.optional(), 'The number of replicas', ADVANCED),
    shard: field(
      z.enum(['records', 'files']).default('records'),
      'Deal out records, which is even, or files, which is quicker',
      ADVANCED,
    ),
    inference: flag('No preprocessors and no labels, and weights of zero', ADVANCED),
    seed: common.seed,
    ...buildFields,
  }),
  run: async (input, context) =>
    (await import('../../tools/tfrecords/pipeline/write-batches.ts')).writeBatches(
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

const featureName = (help: string): z.ZodOptional<z.ZodString> =>
  field(z.string().optional(), help, { valueName: 'NAME' });

const convert = defineOperation({
  name: 'records convert',
  title: 'Convert TFRecords',
  summary: 'Turn TFRecords into an image DB, a text DB, a vector store or TFRecords; or a DB into TFRecords',
  examples: [
    'boxwood records convert data --to vectors --features-field mean_rgb --id-field id --out store',
    'boxwood records convert captions.db --out captions.tfrecord.gz',
  ],
  mode: 'job',
  positionals: ['sources'],
  input: z.object({
    ...fileFields,
    sources: field(z.array(path).default([]), 'TFRecord files, folders or patterns; or one image DB or text DB', {
      role: 'input',
      valueName: 'SOURCE',
      accepts: ['records', 'image-db', 'text-db'],
    }),
    to: field(z.enum(['tfrecord', 'image-db', 'text-db', 'vectors']).default('tfrecord'), 'What to make', {
      label: 'Convert to',
    }),
    out: field(path, 'The file or folder to make', { role: 'output', label: 'Output', suggest: 'store' }),
    idField: featureName("The feature with each record's id, or an image's name"),
    featuresField: featureName('The feature with the vector, or with the region features'),
    boxesField: featureName('The feature with x1, y1, x2, y2 of each box'),
    confField: featureName("The feature with each box's confidence"),
    bytesAs: field(
      z.enum(['float32', 'float16', 'float64', 'uint8', 'int8', 'int32', 'int64']).optional(),
      'The type of the numbers in a feature of raw bytes',
      ADVANCED,
    ),
    textField: featureName('The feature with the text'),
    imageField: featureName("The feature with the name or id of a text's image"),
    tokenizer: field(
      z.string().default('bert-base-cased'),
      "For a text DB: a model's name, a vocab.txt or a tokenizer.json",
      {
        role: 'input-or-name',
        valueName: 'NAME',
        advanced: true,
      },
    ),
    images: field(path.optional(), 'For a text DB: the image DB in which to look images up', {
      role: 'input',
      accepts: ['image-db'],
      advanced: true,
    }),
    prefix: prefixField,
    compression: field(
      z.enum(['none', 'gzip', 'zlib']).optional(),
      'For TFRecords (default: gzip if the name ends in .gz)',
      ADVANCED,
    ),
    recordsPerFile: field(
      positiveInteger.optional(),
      'For TFRecords: make a folder of files with this many records',
      ADVANCED,
    ),
    ...variantFields(true),
    ...buildFields,
  }),
  run: async (input, context) =>
    (await import('../../tools/tfrecords/convert/convert.ts')).convertTfRecords(input, context),
  present: (result) => `Converted ${counted(result.count, 'record')} from ${describeFiles(result)} into ${result.path}`,
});

export const recordOperations = [scan, convert, batches] as const;
