import * as z from 'zod';
import { counted, formatBytes, formatDuration, formatFacts, formatTable } from '../../base/wording.ts';
import type { ArrayJson } from '../../formats/array-values.ts';
import { SCORE_MEANINGS } from '../../indexes/hits.ts';
import { common, field, flag, outputFolder, path, paths, positiveInteger, skippedResult } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { variantFields } from '../variant-fields.ts';

const QUERIES_SHOWN = 20;

const metric = z.enum(['ip', 'cosine', 'l2']);
const device = field(z.enum(['auto', 'cpu', 'gpu']).default('auto'), 'Where to compute', { advanced: true });

const build = defineOperation({
  name: 'index build',
  title: 'Build index',
  summary: 'Build an exact FAISS index from vector files or an image DB',
  examples: [
    'boxwood index build img_db/coco_train2014 --out indexes/coco --metric cosine',
    'boxwood index build embeddings.npy --ids names.txt --out indexes/clip',
  ],
  mode: 'job',
  positionals: ['sources'],
  input: z.object({
    sources: field(paths, 'Image DBs, npy files, or folders of npy files', {
      role: 'input',
      valueName: 'SOURCE',
      label: 'Vectors',
      accepts: ['image-db', 'vectors'],
    }),
    out: outputFolder('The folder that will hold index.faiss'),
    pool: field(
      z.enum(['mean', 'regions']).default('mean'),
      'For an image DB: a vector for each image, or each region',
    ),
    metric: field(metric.default('ip'), 'Inner product, cosine, or squared distance'),
    ids: field(path.optional(), 'An id for each vector: lines of text, a JSON list or npy (default: row numbers)', {
      role: 'input',
      pick: 'file',
      advanced: true,
    }),
    device,
    ...variantFields(true),
    skipBad: common.skipBad,
    force: common.force,
    threads: common.threads,
  }),
  result: z.object({
    path: z.string(),
    count: z.number(),
    dim: z.number(),
    factory: z.string(),
    metric,
    firstId: z.string(),
    device: z.string(),
    bytes: z.number(),
    skipped: skippedResult,
  }),
  run: async (input, context) => (await import('../../indexes/build.ts')).buildIndex(input, context),
  present: (result) =>
    formatFacts([
      ['Index', result.path],
      ['Holds', `${counted(result.count, 'vector')} of ${result.dim} dimensions, ${formatBytes(result.bytes)}`],
      ['Type', result.factory],
      ['Score', SCORE_MEANINGS[result.metric]],
    ]),
  next: (result) => [
    { label: 'Search', operation: 'index search', input: { index: result.path, id: result.firstId } },
    { label: 'Export', operation: 'export', input: { paths: [result.path] } },
  ],
});

const search = defineOperation({
  name: 'index search',
  title: 'Search index',
  summary: 'Find the nearest vectors to each query, or to one that the index holds',
  examples: [
    'boxwood index search indexes/clip --queries queries.npy -k 5',
    'boxwood index search indexes/coco --id coco_train2014_000000084002.npz',
  ],
  mode: 'query',
  positionals: ['index'],
  input: z.object({
    index: field(path, "An index's folder, or a FAISS file", { role: 'input', valueName: 'INDEX', accepts: ['index'] }),
    queries: field(path.optional(), 'A file of query vectors', { role: 'input', pick: 'file', accepts: ['vectors'] }),
    id: field(z.string().optional(), 'Search with the stored vector that has this id', { valueName: 'ID' }),
    k: field(positiveInteger.default(10), 'Hits for each query', { label: 'Hits' }),
    batchSize: field(positiveInteger.optional(), 'Queries to search at once (default: 1024)', { advanced: true }),
    device,
    reconstruct: flag("Include each hit's stored vector in the JSON", { advanced: true }),
    threads: common.threads,
  }),
  result: z.object({
    results: z.custom<{ id: string; score: number; vector?: ArrayJson }[][]>(),
    metric: z.enum([...metric.options, 'other']),
    device: z.string(),
    searchMs: z.number(),
  }),
  run: async (input, context) => (await import('../../indexes/search.ts')).searchIndex(input, context),
  present({ results, metric, device, searchMs }) {
    const rows = results
      .slice(0, QUERIES_SHOWN)
      .flatMap((hits, query) => hits.map(({ id, score }, rank) => [`${query}`, `${rank + 1}`, score.toFixed(4), id]));
    const table = [['Query', 'Rank', 'Score', 'Id'], ...rows].map((row) => (results.length > 1 ? row : row.slice(1)));
    const more = results.length > QUERIES_SHOWN ? ` The first ${QUERIES_SHOWN} are shown; --json gives all.` : '';
    const took = `${counted(results.length, 'query', 'queries')} in ${formatDuration(searchMs)} on ${device}`;
    return `${formatTable(table)}\n${took}. Score: ${SCORE_MEANINGS[metric]}.${more}`;
  },
});

export const indexOperations = [build, search] as const;
