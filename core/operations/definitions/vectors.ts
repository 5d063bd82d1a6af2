import * as z from 'zod';
import { counted, formatBytes, formatFacts } from '../../base/wording.ts';
import {
  common,
  field,
  flag,
  outputFile,
  outputFolder,
  path,
  paths,
  positiveInteger,
  skippedResult,
} from '../fields.ts';
import { defineOperation } from '../operation.ts';
import type { NextStep } from '../spec.ts';
import { idsField, layoutFields } from '../vector-fields.ts';

const exportFormat = z.enum(['npy', 'fvecs', 'megatron', 'safetensors', 'tensors']);
const made = { path: z.string(), count: z.number(), dim: z.number() };

function holds({ count, dim }: { count: number; dim: number }): string {
  return `${counted(count, 'vector')} of ${dim} dimensions`;
}

function storeSteps({ path }: { path: string }): NextStep[] {
  return [
    { label: 'Build index', operation: 'index build', input: { sources: [path] } },
    { label: 'Find duplicates', operation: 'retrieval duplicates', input: { source: path } },
  ];
}

const importVectors = defineOperation({
  name: 'vectors import',
  title: 'Import vectors',
  summary: 'Make a vector store, float16 rows by id, from vector files of any common format',
  examples: [
    'boxwood vectors import embeddings.npy --ids names.txt --out stores/clip',
    'boxwood vectors import part-*.parquet --column embedding --id-column doc_id --out stores/docs',
  ],
  mode: 'job',
  positionals: ['files'],
  input: z.object({
    files: field(paths, 'Vector files, folders of them, stores or image DBs', {
      role: 'input',
      valueName: 'FILE',
      label: 'Vectors',
      accepts: ['vectors', 'arrays', 'image-db'],
    }),
    out: outputFolder("The store's folder"),
    ids: idsField('vector'),
    ...layoutFields,
    append: flag('Add to the store if it exists', { advanced: true }),
    allowOverwrite: flag('Let a later vector replace an earlier one with the same id', { advanced: true }),
    skipBad: common.skipBad,
    force: common.force,
    threads: common.threads,
  }),
  result: z.object({ ...made, overwritten: z.number(), bytes: z.number(), skipped: skippedResult }),
  run: async (input, context) => (await import('../../vectors/store/import.ts')).importVectors(input, context),
  present: (result) =>
    formatFacts([
      ['Store', result.path],
      ['Holds', `${holds(result)}, ${formatBytes(result.bytes)}`],
      ['Overwritten', result.overwritten > 0 ? counted(result.overwritten, 'vector') : undefined],
    ]),
  next: storeSteps,
});

const exportVectors = defineOperation({
  name: 'vectors export',
  title: 'Export vectors',
  summary: "Write a store, or any vector file, as npy, fvecs, safetensors or Megatron's pickle",
  examples: [
    'boxwood vectors export stores/clip --out clip.npy',
    'boxwood vectors export stores/wiki --format megatron --out wiki.pkl --shards 8',
  ],
  mode: 'job',
  positionals: ['store'],
  input: z.object({
    store: field(path, 'A vector store or file', {
      role: 'input',
      valueName: 'STORE',
      label: 'Vectors',
      accepts: ['vectors', 'arrays', 'image-db'],
    }),
    out: outputFile('The file to write'),
    format: field(exportFormat.optional(), "The file's format (default: as its name says)"),
    shards: field(
      positiveInteger.max(1000).optional(),
      "Write Megatron's shard folder, NAME_tmp, for this many ranks",
      { advanced: true },
    ),
    ...layoutFields,
    force: common.force,
  }),
  result: z.object({ ...made, format: exportFormat, bytes: z.number(), idsFile: z.string().optional() }),
  run: async (input, context) => (await import('../../vectors/store/export.ts')).exportVectors(input, context),
  present: (result) =>
    formatFacts([
      ['Wrote', result.path],
      ['Holds', `${holds(result)} as ${result.format}, ${formatBytes(result.bytes)}`],
      ['Ids', result.idsFile],
    ]),
});

const merge = defineOperation({
  name: 'vectors merge',
  title: 'Merge shards',
  summary: 'Join the shards that ranks saved, in rank order; an id in two of them is an error',
  examples: [
    'boxwood vectors merge wiki_tmp --out wiki.pkl --world 8',
    'boxwood vectors merge wiki_tmp --out stores/wiki',
  ],
  mode: 'job',
  positionals: ['folder'],
  input: z.object({
    folder: field(path, 'A folder of shards named by rank: 0.pkl, 1.pkl, …', {
      role: 'input',
      pick: 'folder',
      label: 'Shards',
      accepts: ['vectors'],
    }),
    out: field(path, "A store's folder, or a file: .pkl for Megatron, .npy, .fvecs or .safetensors", {
      role: 'output',
      label: 'Output',
    }),
    world: field(positiveInteger.optional(), 'The number of ranks, so that a missing last shard is noticed'),
    removeShards: flag('Delete the shards once the output is safely written', { advanced: true }),
    force: common.force,
  }),
  result: z.object({ ...made, shards: z.number() }),
  run: async (input, context) => (await import('../../vectors/store/merge.ts')).mergeShards(input, context),
  present: (result) =>
    formatFacts([
      ['Merged', result.path],
      ['Holds', `${holds(result)}, from ${counted(result.shards, 'shard')}`],
    ]),
  next: storeSteps,
});

export const vectorOperations = [importVectors, exportVectors, merge] as const;
