// What feeds the window's views of images, thresholds and texts.
import * as z from 'zod';
import { defineView, imageSource, range } from '../define-view.ts';
import { path } from '../fields.ts';

const span = z.tuple([z.number(), z.number()]).optional();
const ids = z.array(z.string()).optional();
const imageFilter = z.object({ key: z.string().optional(), label: z.int().optional(), boxes: span, ids }).default({});
const textFilter = z
  .object({ search: z.string().optional(), length: span, unknown: z.boolean().optional(), ids })
  .default({});
const arrayPlace = { path, key: z.string(), name: z.string() };

export const dataViewOperations = [
  defineView(
    'view images',
    { source: imageSource, filter: imageFilter, regions: z.boolean().default(false), ...range },
    async (input) =>
      (await import('../../tools/browsing/image-list.ts')).imagePage(input.source, input.filter, input.regions, input),
  ),
  defineView('view image keys', { path, filter: imageFilter }, async (input, context) =>
    (await import('../../tools/browsing/image-list.ts')).matchingKeys(input.path, input.filter, context),
  ),
  defineView('view image', { source: imageSource, key: z.string() }, async ({ source, key }) =>
    (await import('../../tools/browsing/image-cards.ts')).imageDetail(source, key),
  ),
  defineView('view classes', { path, vocabulary: path.optional() }, async (input) =>
    (await import('../../tools/browsing/image-list.ts')).listClasses(input.path, input.vocabulary),
  ),
  defineView('view array', arrayPlace, async (input) =>
    (await import('../../tools/browsing/image-arrays.ts')).arrayText(input),
  ),
  defineView('view save array', { ...arrayPlace, out: path }, async (input, context) =>
    (await import('../../tools/browsing/image-arrays.ts')).saveArray(input, input.out, context),
  ),
  defineView('view threshold sample', { path, photos: path.optional() }, async (input, context) =>
    (await import('../../tools/browsing/threshold-sample.ts')).sampleThresholds(input.path, input.photos, context),
  ),
  defineView('view texts', { path, filter: textFilter, ...range }, async (input) =>
    (await import('../../tools/browsing/text-rows.ts')).textPage(input.path, input.filter, input),
  ),
  defineView('view text ids', { path, filter: textFilter }, async (input, context) =>
    (await import('../../tools/browsing/text-rows.ts')).matchingIds(input.path, input.filter, context),
  ),
  defineView('view text', { path, id: z.string() }, async (input) =>
    (await import('../../tools/browsing/text-rows.ts')).textDetail(input.path, input.id),
  ),
] as const;
