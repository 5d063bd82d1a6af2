// What feeds the window's views of images, thresholds and texts.
import * as z from 'zod';
import { defineLookup, imageSource, range } from '../define-lookup.ts';
import { path } from '../fields.ts';

const span = z.tuple([z.number(), z.number()]).optional();
const ids = z.array(z.string()).optional();
const within = z.object({ dataset: path, where: z.string().optional(), ids }).optional();
const imageFilter = z
  .object({ key: z.string().optional(), label: z.int().optional(), boxes: span, ids, within })
  .default({});
const textFilter = z
  .object({ search: z.string().optional(), length: span, unknown: z.boolean().optional(), ids, within })
  .default({});
const textSource = { path, dataset: path.optional(), images: imageSource.optional() };
const columns = z.object({ record: z.array(z.string()), sample: z.array(z.string()) }).optional();
const arrayPlace = { path, key: z.string(), name: z.string() };

export const dataLookupOperations = [
  defineLookup(
    'lookup images',
    { source: imageSource, filter: imageFilter, regions: z.boolean().default(false), ...range },
    async (input) =>
      (await import('../../tools/browsing/image-list.ts')).imagePage(input.source, input.filter, input.regions, input),
  ),
  defineLookup('lookup image keys', { path, filter: imageFilter }, async (input, context) =>
    (await import('../../tools/browsing/image-list.ts')).matchingKeys(input.path, input.filter, context),
  ),
  defineLookup('lookup image', { source: imageSource, key: z.string() }, async ({ source, key }) =>
    (await import('../../tools/browsing/image-cards.ts')).imageDetail(source, key),
  ),
  defineLookup('lookup classes', { path, vocabulary: path.optional() }, async (input) =>
    (await import('../../tools/browsing/image-list.ts')).listClasses(input.path, input.vocabulary),
  ),
  defineLookup('lookup array', arrayPlace, async (input) =>
    (await import('../../tools/browsing/image-arrays.ts')).arrayText(input),
  ),
  defineLookup('lookup save array', { ...arrayPlace, out: path }, async (input, context) =>
    (await import('../../tools/browsing/image-arrays.ts')).saveArray(input, input.out, context),
  ),
  defineLookup('lookup threshold sample', { path, photos: path.optional() }, async (input, context) =>
    (await import('../../tools/browsing/threshold-sample.ts')).sampleThresholds(input.path, input.photos, context),
  ),
  defineLookup('lookup texts', { ...textSource, columns, filter: textFilter, ...range }, async (input) =>
    (await import('../../tools/browsing/text-rows.ts')).textPage(input, input.filter, input),
  ),
  defineLookup('lookup text ids', { path, filter: textFilter }, async (input, context) =>
    (await import('../../tools/browsing/text-rows.ts')).matchingIds(input.path, input.filter, context),
  ),
  defineLookup('lookup text count', { path, filter: textFilter }, async (input, context) =>
    (await import('../../tools/browsing/text-rows.ts')).matchingCount(input.path, input.filter, context),
  ),
  defineLookup('lookup text', { ...textSource, id: z.string() }, async (input) =>
    (await import('../../tools/browsing/text-rows.ts')).textDetail(input, input.id),
  ),
] as const;
