// What feeds the window's grids of samples, and its filter panel.
import * as z from 'zod';
import { FIELD_TYPES } from '../../data/datasets/field-values.ts';
import { PHOTO_SIZES } from '../../tools/browsing/photo-shape.ts';
import { savedView } from '../../tools/browsing/saved-view.ts';
import { defineLookup, range, sampleSet } from '../define-lookup.ts';
import { path } from '../fields.ts';

const place = z.int().min(0);
const list = { path, ...sampleSet, sort: z.string().optional(), keepOrder: z.boolean().optional() };
const value = z.union([z.string(), z.number()]);
const facet = z.union([
  z.object({ of: z.literal('field'), name: z.string(), type: z.enum(FIELD_TYPES) }),
  z.object({ of: z.enum(['tags', 'boxes', 'length']) }),
]);

export const sampleLookups = [
  defineLookup('lookup samples', { ...list, field: z.string().optional(), ...range }, async (input, context) =>
    (await import('../../tools/browsing/sample-pages.ts')).samplePage(input, context),
  ),
  defineLookup('lookup samples between', { ...list, first: place, last: place }, async (input, context) =>
    (await import('../../tools/browsing/sample-pages.ts')).idsBetween(input, context),
  ),
  defineLookup('lookup sample', { path, id: z.string() }, async (input) =>
    (await import('../../tools/browsing/sample-pages.ts')).wholeSample(input.path, input.id),
  ),
  defineLookup(
    'lookup sample photo',
    { path, id: z.string(), photo: place, size: z.literal(PHOTO_SIZES) },
    async (input) => (await import('../../tools/browsing/sample-photos.ts')).samplePhoto(input),
  ),
  defineLookup(
    'lookup photo file',
    { path, name: z.string().optional(), size: z.literal(PHOTO_SIZES) },
    async (input) => (await import('../../tools/browsing/packed-photos.ts')).photoFile(input),
  ),
  // Only loads it, ahead of the first photo.
  defineLookup('lookup photo decoder', {}, async () => {
    await import('../../tools/browsing/sample-photos.ts');
    (await import('../../formats/photos/sharp.ts')).loadSharp();
  }),
  defineLookup(
    'lookup facet',
    {
      path,
      ...sampleSet,
      facet,
      most: place.max(1000),
      chosen: z.array(value).optional(),
      find: z.string().optional(),
    },
    async (input, context) => (await import('../../tools/browsing/facets/count-facet.ts')).countFacet(input, context),
  ),
  defineLookup('lookup saved views', { path }, async (input) =>
    (await import('../../tools/browsing/saved-views.ts')).savedViews(input.path),
  ),
  defineLookup('lookup save view', { path, name: savedView.shape.name, view: savedView.optional() }, async (input) =>
    (await import('../../tools/browsing/saved-views.ts')).saveView(input.path, input.name, input.view),
  ),
] as const;
