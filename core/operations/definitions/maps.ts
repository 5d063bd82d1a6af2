import * as z from 'zod';
import { counted, formatCount } from '../../base/wording.ts';
import { datasetVectorFields, datasetVectorsIn } from '../dataset-vector-fields.ts';
import { ADVANCED, common, field, outputFolder, path, positiveInteger } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { columnField, neighbourDeviceField } from '../vector-fields.ts';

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
    sample: field(positiveInteger.max(5_000_000).default(10_000), 'The most points; a larger source is sampled', {
      label: 'Most points',
    }),
    laidOut: field(
      positiveInteger.min(3).max(100_000).optional(),
      'The most points that shape the map; each other one is placed by its nearest among them',
      {
        label: 'Points that shape the map',
        defaultText: 'all, or 30000 if the sample may pass 100000',
        advanced: true,
      },
    ),
    metric: field(
      z.enum(['cosine', 'l2', 'ip']).optional(),
      "What makes vectors neighbours (default: the index's metric, or cosine)",
    ),
    pool: field(
      z.enum(['mean', 'regions']).default('mean'),
      'For an image DB: a point for each image, or for each region',
      ADVANCED,
    ),
    ...datasetVectorFields,
    column: columnField,
    device: neighbourDeviceField,
    seed: common.seed,
    force: common.force,
    threads: common.threads,
  }),
  async run(input, context) {
    const { path: source = input.source, options } = (await datasetVectorsIn([input.source], input, context)) ?? {};
    return (await import('../../tools/maps/draw-map.ts')).makeMap({ ...input, ...options, source }, context);
  },
  present: ({ path, count, total }) =>
    `Mapped ${counted(count, 'vector')}${count < total ? `, sampled from ${formatCount(total)},` : ''} in ${path}. "boxwood open" shows it.`,
});

export const mapOperations = [map] as const;
