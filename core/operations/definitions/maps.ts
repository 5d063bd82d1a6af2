import * as z from 'zod';
import { counted } from '../../base/wording.ts';
import { ADVANCED, common, field, outputFolder, path, positiveInteger } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { columnField, neighbourDeviceField } from '../vector-fields.ts';

const map = defineOperation({
  name: 'map',
  title: 'Draw a map',
  summary: 'Project vectors onto a plane, keeping neighbours near, for the window to show',
  examples: ['boxwood map index --out map'],
  mode: 'job',
  positionals: ['source'],
  input: z.object({
    source: field(path, 'Vectors, an index or an image DB', {
      role: 'input',
      valueName: 'SOURCE',
      accepts: ['vectors', 'index', 'image-db'],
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
      ADVANCED,
    ),
    column: columnField,
    device: neighbourDeviceField,
    seed: common.seed,
    force: common.force,
    threads: common.threads,
  }),
  run: async (input, context) => (await import('../../tools/maps/vector-map.ts')).makeMap(input, context),
  present: ({ path, count }) => `Mapped ${counted(count, 'vector')} in ${path}. "boxwood open" shows it.`,
});

export const mapOperations = [map] as const;
