// What feeds the window's grids of samples.
import * as z from 'zod';
import { PHOTO_SIZES } from '../../tools/browsing/photo-shape.ts';
import { defineLookup, range, sampleSet } from '../define-lookup.ts';
import { path } from '../fields.ts';

const place = z.int().min(0);
const list = { path, ...sampleSet, sort: z.string().optional(), keepOrder: z.boolean().optional() };

export const sampleLookups = [
  defineLookup('lookup samples', { ...list, field: z.string().optional(), ...range }, async (input, context) =>
    (await import('../../tools/browsing/sample-pages.ts')).samplePage(input.path, input, context),
  ),
  defineLookup('lookup samples between', { ...list, first: place, last: place }, async (input, context) =>
    (await import('../../tools/browsing/sample-pages.ts')).idsBetween(input.path, input, context),
  ),
  defineLookup('lookup sample', { path, id: z.string() }, async (input) =>
    (await import('../../tools/browsing/sample-pages.ts')).wholeSample(input.path, input.id),
  ),
  defineLookup(
    'lookup sample photo',
    { path, id: z.string(), photo: place, size: z.literal(PHOTO_SIZES) },
    async (input) => (await import('../../tools/browsing/sample-photos.ts')).samplePhoto(input),
  ),
] as const;
