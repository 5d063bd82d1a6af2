import * as z from 'zod';
import type { Context } from '../../base/context.ts';
import { formatPassedOver } from '../../base/passed-over.ts';
import { counted, formatBytes, formatFacts } from '../../base/wording.ts';
import { DEFAULT_MODELS } from '../../compute/models/model.ts';
import type { Embedded } from '../../tools/embedding/embed.ts';
import { rankFields, slurmFields } from '../cluster-fields.ts';
import { sampleChoiceFields } from '../dataset-fields.ts';
import { datasetAmong, modalityIn, ofField, refuseForDataset } from '../dataset-vector-fields.ts';
import {
  ADVANCED,
  buildFields,
  common,
  field,
  flag,
  INPUT_FOLDER,
  outputFile,
  outputFolder,
  path,
  paths,
  positiveInteger,
} from '../fields.ts';
import { defineOperation } from '../operation.ts';
import type { NextStep } from '../spec.ts';
import { idsField, layoutFields, modelDeviceField, nameField } from '../vector-fields.ts';

const exportFormat = z.enum(['npy', 'fvecs', 'megatron', 'safetensors', 'tensors']);

const firstRow = field(
  z.enum(['header', 'vector']).optional(),
  "What a text file's first row is, where it reads 0, 1, 2, … (default: detected)",
  ADVANCED,
);
const mixModels = flag('Join vectors that different models made', ADVANCED);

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
    out: outputFolder("The store's folder", 'stores/{input}'),
    ids: idsField('vector'),
    ...layoutFields,
    firstRow,
    append: flag('Add to the store if it exists', ADVANCED),
    allowOverwrite: flag('Let a later vector replace an earlier one with the same id', ADVANCED),
    mixModels,
    ...buildFields,
  }),
  run: async (input, context) => (await import('../../data/vectors/store/import.ts')).importVectors(input, context),
  present: (result) =>
    formatFacts([
      ['Store', result.path],
      ['Holds', `${holds(result)}, ${formatBytes(result.bytes)}`],
      ['Overwritten', result.overwritten > 0 ? counted(result.overwritten, 'vector') : undefined],
      ['Passed over', formatPassedOver(result.passedOver)],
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
    out: outputFile('The file to write', '{input}.npy'),
    format: field(exportFormat.optional(), "The file's format (default: as its name says)"),
    shards: field(
      positiveInteger.max(1000).optional(),
      "Write Megatron's shard folder, NAME_tmp, for this many ranks",
      ADVANCED,
    ),
    ...layoutFields,
    firstRow,
    force: common.force,
  }),
  run: async (input, context) => (await import('../../data/vectors/store/export.ts')).exportVectors(input, context),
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
      ...INPUT_FOLDER,
      label: 'Shards',
      accepts: ['vectors'],
    }),
    out: field(path, "A store's folder, or a file: .pkl for Megatron, .npy, .fvecs or .safetensors", {
      role: 'output',
      label: 'Output',
      suggest: 'merged.pkl',
    }),
    world: field(positiveInteger.optional(), 'The number of ranks, so that a missing last shard is noticed'),
    removeShards: flag('Delete the shards once the output is safely written', ADVANCED),
    mixModels,
    force: common.force,
  }),
  run: async (input, context) => (await import('../../data/vectors/store/merge.ts')).mergeShards(input, context),
  present: (result) =>
    formatFacts([
      ['Merged', result.path],
      ['Holds', `${holds(result)}, from ${counted(result.shards, 'shard')}`],
    ]),
  next: storeSteps,
});

const embed = defineOperation({
  name: 'vectors embed',
  title: 'Embed texts or photos',
  summary: 'Make a vector store from captions or photos with a model; a restart keeps what is done',
  examples: [
    'boxwood vectors embed txt_db/val.db --model Xenova/all-MiniLM-L6-v2 --out stores/captions',
    'boxwood vectors embed photos/ --out stores/photos',
    'boxwood vectors embed pets --of texts --where "problem IS NULL" --out stores/captions',
    'boxwood vectors embed photos/ --model Xenova/clip-vit-base-patch32 --out stores/photos --slurm --world 8',
  ],
  mode: 'job',
  datasetUse: 'choice',
  positionals: ['source'],
  input: z.object({
    source: field(path, 'A dataset, a text DB, an annotation file or a folder of photos', {
      role: 'input',
      valueName: 'SOURCE',
      label: 'Texts or photos',
      accepts: ['text-db', 'annotations', 'dataset'],
    }),
    model: field(path.optional(), 'A model on the Hugging Face hub, or its folder; CLIP finds photos by a text', {
      role: 'input-or-name',
      valueName: 'NAME',
      defaultText: `${DEFAULT_MODELS.text} for texts, ${DEFAULT_MODELS.image} for photos`,
    }),
    out: outputFolder("The store's folder", 'stores/{input}'),
    of: ofField('For a dataset: what to embed (default: its texts, or its photos if --model takes photos)'),
    ...sampleChoiceFields,
    pooling: field(z.enum(['mean', 'cls']).optional(), "How a model's token states become one vector", {
      defaultText: 'mean, or cls for a DINOv2 that is not in ONNX',
      advanced: true,
    }),
    device: modelDeviceField,
    idField: nameField("An annotation table's column of ids"),
    textField: nameField("An annotation table's column of texts"),
    split: nameField('The split to take from an annotation file that has several'),
    batchSize: field(positiveInteger.max(4096).default(32), 'Items that the model gets at once', ADVANCED),
    blockSize: field(positiveInteger.max(100_000).optional(), 'Items that are saved at once', {
      defaultText: '4096 texts or 256 photos',
      advanced: true,
    }),
    ...rankFields,
    blocksOnly: flag('Stop when the blocks are embedded, without writing the store', ADVANCED),
    ...slurmFields,
    ...buildFields,
  }),
  async run(input, context: Context): Promise<Embedded> {
    const dataset = await datasetAmong([input.source], input);
    if (dataset) refuseForDataset(input, ['idField', 'textField', 'split'], dataset);
    if (!input.slurm) {
      const { embedDataset, embedSource } = await import('../../tools/embedding/embed.ts');
      return dataset ? embedDataset({ ...input, modality: modalityIn(input) }, context) : embedSource(input, context);
    }
    const stages = [{ name: 'embed', input: { blocksOnly: true }, ranks: true }, { name: 'merge' }];
    const { submitOperation } = await import('../on-slurm.ts');
    return (await submitOperation(this, input, { beside: input.out, stages }, context)) as Embedded;
  },
  present: ({ path, count, dim = 0, modality, model, device, blocks, passedOver }) =>
    path === undefined
      ? `Embedded ${counted(blocks.embedded, 'block')}; ${blocks.missing} of ${blocks.total} are left to other ranks. The run that finds them all writes the store.`
      : formatFacts([
          ['Store', path],
          ['Holds', holds({ count, dim })],
          ['Made from', modality === 'image' ? 'photos' : 'texts'],
          ['Model', model],
          ['Device', device],
          ['Passed over', formatPassedOver(passedOver)],
        ]),
  next({ path, dataset }) {
    if (path === undefined) return [];
    const [build, ...others] = storeSteps({ path });
    return [dataset ? { ...build, input: { sources: [dataset], vectors: path } } : build, ...others];
  },
});

export const vectorOperations = [importVectors, embed, exportVectors, merge] as const;
