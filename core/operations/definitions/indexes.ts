import * as z from 'zod';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import {
  counted,
  formatBytes,
  formatCount,
  formatDuration,
  formatFacts,
  formatShare,
  formatTable,
} from '../../base/wording.ts';
import { sampleChoiceFields } from '../dataset-fields.ts';
import { datasetVectorFields, modalityIn, ofField, owningDatasetField } from '../dataset-vector-fields.ts';
import { formatParameters } from '../../compute/vectors/hits.ts';
import type { BuiltIndex } from '../../data/indexes/index-folder.ts';
import type { SearchHit } from '../../data/indexes/search.ts';
import { SCORE_MEANINGS } from '../../formats/faiss/metric.ts';
import { rankFields, slurmFields } from '../cluster-fields.ts';
import {
  ADVANCED,
  common,
  field,
  flag,
  INPUT_FILE,
  optionalOutput,
  outputFolder,
  path,
  paths,
  positiveInteger,
} from '../fields.ts';
import { afterBuilt, blockSizeField, designIn, indexField, metricField, parameterFields } from '../index-fields.ts';
import { partIn, poolChoice, presentBuilt, requestFields, requestIn, sourceFields } from '../index-fields.ts';
import { defineOperation } from '../operation.ts';
import {
  deviceField as device,
  idsField,
  mixModelsField as mixModels,
  modelDeviceField,
  nameField,
} from '../vector-fields.ts';

const QUERIES_SHOWN = 20;
const LONGEST_TEXT = 100;

const { sources: _, pool, ...readingFields } = sourceFields;
const sources = field(paths, 'Vector files, folders of them, vector stores, image DBs, or a dataset with vectors', {
  role: 'input',
  valueName: 'SOURCE',
  label: 'Vectors',
  accepts: ['image-db', 'vectors', 'dataset'],
});
const designFields = { pool, metric: metricField, ...requestFields, ...readingFields, ...datasetVectorFields };

const itemFields = {
  of: ofField('Read texts, or photos, where a file could be either or hold vectors', ADVANCED),
  idField: nameField("A table's column of ids, for texts or photos"),
  textField: nameField("A table's column of texts"),
};

const build = defineOperation({
  name: 'index build',
  title: 'Build index',
  summary: 'Build a FAISS index: exact, tuned to a recall, or of any type',
  examples: [
    'boxwood index build img_db/coco_train2014 --out indexes/coco --metric cosine',
    'boxwood index build embeddings.npy --ids names.txt --out indexes/clip --recall 0.95 --memory 2G',
    'boxwood index build pets --of photos --where "problem IS NULL" --out indexes/pets',
    'boxwood index build embeddings/ --out indexes/wiki --factory IVF65536_HNSW32,PQ64np --slurm --world 16',
  ],
  mode: 'job',
  datasetUse: 'choice',
  positionals: ['sources'],
  input: z.object({
    sources,
    out: outputFolder('The folder that will hold index.faiss', 'indexes/{input}'),
    ...designFields,
    device,
    blockSize: blockSizeField,
    ...rankFields,
    phase: field(z.enum(['train', 'encode', 'merge']).optional(), 'Stop a block-wise build after this step', ADVANCED),
    ...slurmFields,
    seed: common.seed,
    force: common.force,
    threads: common.threads,
  }),
  async run(input, context: Context): Promise<BuiltIndex> {
    if (!input.slurm)
      return (await import('../../data/indexes/build.ts')).buildIndex(await designIn(input, context), input, context);
    const stages = ['train', 'encode', 'merge'].map((phase) => ({
      name: phase,
      input: { phase },
      ranks: phase === 'encode',
    }));
    const { submitOperation } = await import('../on-slurm.ts');
    return (await submitOperation(this, input, { beside: input.out, stages }, context)) as BuiltIndex;
  },
  present: presentBuilt,
  next: afterBuilt,
});

const estimate = defineOperation({
  name: 'index estimate',
  title: 'Estimate index',
  summary: 'Show the type and size of the index that a build would make',
  examples: ['boxwood index estimate embeddings.npy --recall 0.95 --memory 2G'],
  mode: 'query',
  positionals: ['sources'],
  input: z.object({ sources, ...designFields }),
  run: async (input, context) =>
    (await import('../../data/indexes/build.ts')).estimateIndex(await designIn(input, context), context),
  present: ({ count, dim, factory, exact, bytes, candidates }) =>
    formatFacts([
      ['Vectors', `${formatCount(count)}, each of ${counted(dim, 'dimension')}`],
      ['Type', candidates ? 'the quickest of these, which the build times' : factory + (exact ? ' (exact)' : '')],
      ...(candidates ?? []).map((type): [string, string] => ['', `${type.factory}, ≈ ${formatBytes(type.bytes ?? 0)}`]),
      [
        'Size',
        bytes === undefined ? 'not known for this type' : `${candidates ? 'up to ' : ''}≈ ${formatBytes(bytes)}`,
      ],
    ]),
});

const search = defineOperation({
  name: 'index search',
  title: 'Search index',
  summary: 'Find the nearest vectors to each query, or to one that the index holds',
  examples: [
    'boxwood index search indexes/clip --queries queries.npy -k 5',
    'boxwood index search indexes/captions --text "a dog on a beach"',
    'boxwood index search indexes/photos --queries captions.csv --within img_db/val --out hits.parquet',
    'boxwood index search indexes/regions --image dog.jpg --box 40,10,200,150',
    'boxwood index search indexes/coco --id coco_train2014_000000084002.npz',
    'boxwood index search indexes/regions --id "dog.npz#0" --skip-own --where "width >= 200"',
  ],
  mode: 'query',
  positionals: ['index'],
  input: z.object({
    index: indexField,
    queries: field(path.optional(), 'A file of vectors, texts or paths of photos, a text DB, or a folder of photos', {
      role: 'input',
      accepts: ['vectors', 'annotations', 'text-db'],
      asGiven: true,
    }),
    id: field(z.string().optional(), 'Search with the stored vector that has this id', { valueName: 'ID' }),
    text: field(z.string().optional(), 'Search with this text, embedded by the model that made the vectors'),
    image: field(
      path.optional(),
      'Search with this photo, read by the model or detector that made the vectors',
      INPUT_FILE,
    ),
    box: field(z.string().optional(), 'Only this part of the photo, in pixels or in shares of its sides', {
      defaultText: "among regions, the detector's most confident box",
      valueName: 'LEFT,TOP,RIGHT,BOTTOM',
    }),
    model: field(path.optional(), 'That model, if it has moved or the index does not record it', {
      role: 'input-or-name',
      valueName: 'NAME',
      advanced: true,
    }),
    mixModels,
    dataset: owningDatasetField,
    k: field(positiveInteger.default(10), 'Hits for each query', { label: 'Hits' }),
    encoding: common.encoding,
    out: optionalOutput('file', 'Write a row for each hit to a .csv, .jsonl or .parquet file'),
    ...itemFields,
    within: field(path.optional(), 'Search only among the ids in this file, or what this DB or store has', {
      role: 'input',
      accepts: ['text-db', 'image-db', 'vectors'],
      asGiven: true,
      advanced: true,
    }),
    ...sampleChoiceFields,
    skipOwn: flag("With --id: leave out the hits of the query's own photo or sample", {
      label: "Leave out the query's own",
    }),
    ...parameterFields,
    batchSize: field(positiveInteger.optional(), 'Queries to search at once', { defaultText: '1024', advanced: true }),
    device,
    reconstruct: flag("Include each hit's stored vector in the JSON", ADVANCED),
    skipBad: common.skipBad,
    force: common.force,
    threads: common.threads,
  }),
  run: async (input, context) =>
    (await import('../../tools/hits/search.ts')).searchIndex({ ...input, modality: modalityIn(input) }, context),
  present({ results, queries = [], path, queryCount, hitCount, metric, device, searchMs, box }) {
    const took = `${counted(queryCount, 'query', 'queries')} in ${formatDuration(searchMs)} on ${device}`;
    if (path) return `Wrote ${counted(hitCount, 'hit')} to ${path}\n${took}. Score: ${SCORE_MEANINGS[metric]}.`;
    const hasSamples = results.some((hits) => hits.some(({ sample }) => sample !== undefined));
    const rows = results
      .slice(0, QUERIES_SHOWN)
      .flatMap((hits, query) =>
        hits.map((hit, rank) => [
          oneLine(queries[query].id),
          `${rank + 1}`,
          hit.score.toFixed(4),
          ...hitCells(hit, hasSamples),
        ]),
      );
    const table = [['Query', 'Rank', 'Score', ...(hasSamples ? ['Sample', 'Photo', 'Text'] : ['Id'])], ...rows].map(
      (row) => (results.length > 1 ? row : row.slice(1)),
    );
    const more = results.length > QUERIES_SHOWN ? ` The first ${QUERIES_SHOWN} are shown; --json gives all.` : '';
    const part = box ? ` The query is the box ${box.map(Math.round).join()}.` : '';
    return `${formatTable(table)}\n${took}. Score: ${SCORE_MEANINGS[metric]}.${more}${part}`;
  },
});

function oneLine(words: string): string {
  return words.replace(/[\s\p{Cc}]+/gu, ' ');
}

function hitCells({ id, text, sample, photo = '', texts = [] }: SearchHit, hasSamples: boolean): string[] {
  if (!hasSamples) return [text ? `${id}  ${oneLine(text)}` : id];
  const shown = text ?? texts.join(' | ');
  const cut = shown.length > LONGEST_TEXT ? `${shown.slice(0, LONGEST_TEXT - 1).toWellFormed()}…` : shown;
  return [sample ?? `none (${id})`, photo, cut].map(oneLine);
}

const add = defineOperation({
  name: 'index add',
  title: 'Add to index',
  summary: 'Add vectors, texts or photos to an index, without training it again',
  examples: [
    'boxwood index add indexes/clip more.npy --ids more-names.txt',
    'boxwood index add indexes/clip photos/ --skip-bad',
  ],
  inPlace: true,
  mode: 'job',
  positionals: ['index', 'sources'],
  input: z.object({
    index: indexField,
    ...sourceFields,
    sources: field(paths, "Vectors, image DBs, or texts or photos to embed with the index's model", {
      role: 'input',
      valueName: 'SOURCE',
      label: 'Vectors, texts or photos',
      accepts: ['image-db', 'vectors', 'annotations', 'text-db'],
    }),
    pool: field(poolChoice.optional(), "For an image DB (default: as in the index's build)", ADVANCED),
    ...itemFields,
    model: field(path.optional(), 'The model for texts or photos, if it has moved or the index does not record it', {
      role: 'input-or-name',
      valueName: 'NAME',
      advanced: true,
    }),
    device: modelDeviceField,
    threads: common.threads,
  }),
  run: async (input, context) =>
    (await import('../../tools/hits/add.ts')).addSources(
      partIn(input),
      { ...input, modality: modalityIn(input) },
      context,
    ),
  present: ({ path, count, added, store }) =>
    `Added ${counted(added, 'vector')} to ${path}, which now holds ${formatCount(count)}` +
    (store ? `\nKeep ${store} with the index: hits and rebuilds read it.` : ''),
});

const remove = defineOperation({
  name: 'index remove',
  title: 'Remove from index',
  summary: 'Take vectors out of an index; a rebuild leaves them out too',
  examples: [
    'boxwood index remove indexes/clip --ids duplicates/drop.txt',
    'boxwood index remove indexes/clip --id 17',
  ],
  inPlace: true,
  mode: 'job',
  positionals: ['index'],
  input: z.object({
    index: indexField,
    ids: field(path.optional(), 'Remove these: a file with an id on each line, or a JSON list', {
      ...INPUT_FILE,
      label: 'Id list',
    }),
    id: field(z.array(z.string().min(1, 'must not be empty')).optional(), 'Remove these ids', {
      label: 'Ids',
      valueName: 'ID',
    }),
    encoding: common.encoding,
    skipBad: common.skipBad,
  }),
  async run(input, context) {
    if (!input.ids && !input.id?.length) throw new BoxwoodError('usage', 'Give --ids or --id');
    return (await import('../../tools/hits/remove.ts')).removeListed(input, context);
  },
  present: ({ path, count, removed }) =>
    `Removed ${counted(removed, 'vector')} from ${path}, which now holds ${formatCount(count)}`,
});

const rebuild = defineOperation({
  name: 'index rebuild',
  title: 'Rebuild index',
  summary: 'Build an index again from its recorded sources, as it was or as another type',
  examples: ['boxwood index rebuild indexes/clip', 'boxwood index rebuild indexes/clip --recall 0.99'],
  inPlace: true,
  mode: 'job',
  positionals: ['index'],
  input: z.object({
    index: indexField,
    ...requestFields,
    mixModels,
    device,
    blockSize: blockSizeField,
    threads: common.threads,
  }),
  run: async (input, context) =>
    (await import('../../data/indexes/change.ts')).rebuildIndex(input.index, requestIn(input), input, context),
  present: presentBuilt,
  next: afterBuilt,
});

const evaluate = defineOperation({
  name: 'index eval',
  title: 'Evaluate index',
  summary: "Measure an index's recall against exact search, and its latency",
  examples: ['boxwood index eval indexes/clip --queries queries.npy'],
  mode: 'job',
  positionals: ['index'],
  input: z.object({
    index: indexField,
    queries: field(path, 'A file of query vectors', { ...INPUT_FILE, accepts: ['vectors'] }),
    k: field(positiveInteger.max(10_000).default(10), 'Hits for each query', { label: 'Hits' }),
    vectors: field(paths.optional(), 'The indexed vectors', {
      defaultText: 'the recorded sources',
      role: 'input',
      advanced: true,
    }),
    ids: idsField('of --vectors'),
    mixModels,
    ...parameterFields,
    device,
    threads: common.threads,
  }),
  run: async (input, context) => (await import('../../data/indexes/evaluate.ts')).evaluateIndex(input, context),
  present: ({ recall, nearestFound, k, queries, parameters, msPerQuery, latencyMs: { median, p99 } }) =>
    formatFacts([
      [`Recall@${k}`, `${formatShare(recall)}, over ${counted(queries, 'query', 'queries')}`],
      ['Nearest found', formatShare(nearestFound)],
      ['Search', formatParameters(parameters) || undefined],
      ['One query', `${median.toFixed(3)} ms (median), ${p99.toFixed(3)} ms (99th percentile)`],
      ['In a batch', `${msPerQuery.toFixed(3)} ms a query`],
    ]),
});

export const indexOperations = [build, estimate, search, add, remove, rebuild, evaluate] as const;
