import * as z from 'zod';
import { counted, formatBytes, formatCount, formatFacts, formatTable } from '../../base/wording.ts';
import type { ShardLimit } from '../../tools/exporting/shards.ts';
import { datasetField, sampleChoiceFields } from '../dataset-fields.ts';
import { common, field, flag, outputFolder } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { parseSize } from '../spec.ts';

function shardLimitOf(size: number | string): ShardLimit {
  return /^\d+$/.test(String(size)) ? { samples: Number(size) } : { bytes: parseSize(String(size)) };
}

const shardSize = z
  .union([z.number(), z.string()])
  .refine(
    (size) => /^\d+$|[KMGT]/i.test(String(size)) && parseSize(String(size)) > 0,
    'must be a number of samples, or a size such as 500M',
  );

const exportDataset = defineOperation({
  name: 'dataset export',
  title: 'Export dataset',
  summary: 'Write the samples that a filter keeps as shards, Parquet, an imagefolder or conversations',
  examples: [
    'boxwood dataset export pets --format webdataset --where "problem IS NULL AND duplicate_of IS NULL" --shuffle --out pets_shards',
    'boxwood dataset export pets --format parquet --fractions 0.8 0.1 0.1 --seed 1 --out pets_hub',
    'boxwood dataset export pets --format conversations --prompt "What is this?" --out pets_llava',
  ],
  mode: 'job',
  positionals: ['dataset'],
  input: z.object({
    dataset: datasetField,
    format: field(z.enum(['webdataset', 'parquet', 'imagefolder', 'conversations']), 'The layout to write'),
    out: outputFolder('The folder to write', 'exports/{input}'),
    ...sampleChoiceFields,
    shardSize: field(
      shardSize.optional(),
      'The most samples in a shard, or its bytes with K, M or G (default: 10000 for webdataset, 500M for parquet)',
      { valueName: 'N' },
    ),
    fractions: field(
      z.array(z.number('must be numbers').gt(0, 'must be above 0')).min(2, 'needs two or more').max(100).optional(),
      'The share of each random split, such as 0.8 0.1 0.1; duplicates stay on one side',
    ),
    names: field(z.array(z.string()).min(1).optional(), "The splits' names (default: train, validation, test)", {
      valueName: 'NAME',
    }),
    splitBy: field(z.string().min(1).optional(), 'Make a split of each value of this field', { valueName: 'FIELD' }),
    shuffle: flag('Write the samples in a random order'),
    seed: common.seed,
    metadata: field(
      z.enum(['jsonl', 'parquet']).optional(),
      "An imagefolder's table (default: jsonl, unless Python's datasets would misread its types)",
      { advanced: true },
    ),
    prompt: field(z.string().optional(), 'For conversations made from captions: the question that each answers'),
    keepPaths: flag('For conversations: copy no photo, and name each as the source did'),
    title: field(z.string().min(1).optional(), "For the card (default: the dataset's name)", { advanced: true }),
    license: field(z.string().min(1).optional(), "For the card, in the Hub's words, such as cc-by-4.0", {
      label: 'Licence',
      valueName: 'NAME',
      advanced: true,
    }),
    skipBad: common.skipBad,
    threads: common.threads,
    force: common.force,
  }),
  run: async (input, context) =>
    (await import('../../tools/exporting/export-dataset.ts')).exportDataset(
      { ...input, shardSize: input.shardSize === undefined ? undefined : shardLimitOf(input.shardSize) },
      context,
    ),
  present({ path, count, total, bytes, splits, removed }) {
    const facts = formatFacts([
      ['Export', path],
      ['Holds', `${formatCount(count)} of ${counted(total, 'sample')}, ${formatBytes(bytes)}`],
      ['Removed', removed.map((step) => `${formatCount(step.removed)} by ${step.rule}`).join('\n') || undefined],
    ]);
    const rows = splits.map(({ name, count, files }) => [
      name,
      formatCount(count),
      files.length > 1 ? `${files[0].name} and ${formatCount(files.length - 1)} more` : files[0].name,
    ]);
    return `${facts}\n\n${formatTable([['Split', 'Samples', 'Files'], ...rows])}`;
  },
  next: ({ path }) => [{ label: 'Look at the export', operation: 'inspect', input: { path } }],
});

export const datasetExportOperations = [exportDataset] as const;
