import * as z from 'zod';
import { counted } from '../../base/wording.ts';
import { datasetVectorFields, datasetVectorsIn } from '../dataset-vector-fields.ts';
import { defineLookup, imageSource, range } from '../define-lookup.ts';
import { common, field, outputFolder, path, positiveInteger } from '../fields.ts';
import { defineOperation } from '../operation.ts';

const map = defineOperation({
  name: 'map',
  title: 'Draw a map',
  summary: 'Project vectors onto a plane, keeping neighbours near, for the window to show',
  examples: ['boxwood map index --out map'],
  mode: 'job',
  datasetUse: 'choice',
  positionals: ['source'],
  input: z.object({
    source: field(path, 'Vectors, an index, an image DB, or a dataset with vectors', {
      role: 'input',
      valueName: 'SOURCE',
      accepts: ['vectors', 'index', 'image-db', 'dataset'],
    }),
    out: outputFolder('Where the map goes', 'map'),
    sample: field(positiveInteger.max(100_000).default(10_000), 'The most points; a larger source is sampled', {
      label: 'Most points',
    }),
    metric: field(
      z.enum(['cosine', 'l2', 'ip']).optional(),
      "What makes vectors neighbours (default: the index's metric, or cosine)",
    ),
    pool: field(
      z.enum(['mean', 'regions']).default('mean'),
      'For an image DB: a point for each image, or for each region',
      { advanced: true },
    ),
    column: field(z.string().optional(), 'The array that holds the vectors, where a file has several', {
      valueName: 'NAME',
      advanced: true,
    }),
    ...datasetVectorFields,
    device: field(z.enum(['auto', 'cpu', 'gpu']).default('auto'), 'Where neighbours are searched', { advanced: true }),
    seed: common.seed,
    force: common.force,
    threads: common.threads,
  }),
  result: z.object({ path: z.string(), count: z.number(), total: z.number() }),
  async run(input, context) {
    const { path: source = input.source, options } = (await datasetVectorsIn([input.source], input, context)) ?? {};
    return (await import('../../tools/maps/vector-map.ts')).makeMap({ ...input, ...options, source }, context);
  },
  present: ({ path, count }) => `Mapped ${counted(count, 'vector')} in ${path}. "boxwood open" shows it.`,
});

const images = z.array(imageSource);
const direction = z.enum(['textToImage', 'imageToText']);

export const mapOperations = [
  map,
  defineLookup('lookup map', { path }, async (input) =>
    (await import('../../tools/maps/vector-map.ts')).readMap(input.path),
  ),
  defineLookup('lookup subjects', { origin: path, ids: z.array(z.string()).max(1000), images }, async (input) => {
    const { subjectReader } = await import('../../tools/browsing/subjects.ts');
    return input.ids.map(subjectReader({ path: input.origin, state: 'found' }, input.images));
  }),
  defineLookup(
    'lookup queries',
    { path, direction, order: z.enum(['worst', 'best']), hits: positiveInteger, images, ...range },
    async (input) => (await import('../../tools/browsing/retrieval-pages.ts')).judgedQueries(input, input.hits),
  ),
  defineLookup('lookup pairs', { path, images, ...range }, async (input) =>
    (await import('../../tools/browsing/retrieval-pages.ts')).subjectPairs(input),
  ),
] as const;
