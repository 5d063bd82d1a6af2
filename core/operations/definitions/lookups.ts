// What feeds the window's catalog, and its views of plans, TFRecords, maps and retrieval results.
import * as z from 'zod';
import { GATHER_NAMES } from '../../data/plans/gather-index.ts';
import { defineLookup, imageSource, range } from '../define-lookup.ts';
import { path, paths, positiveInteger } from '../fields.ts';
import type { LoadOperations } from '../operation.ts';

const images = z.array(imageSource);
const direction = z.enum(['textToImage', 'imageToText']);

export const lookupOperations = (loadOperations: LoadOperations) =>
  [
    defineLookup('lookup operations', {}, async () =>
      (await loadOperations()).map((await import('../forms/words.ts')).describeForForms),
    ),

    defineLookup(
      'lookup find keys',
      { images: z.array(path), texts: z.array(path), text: z.string() },
      async (input, context) => (await import('../../tools/browsing/find-keys.ts')).findKeys(input, context),
    ),
    defineLookup('lookup data', { path, search: z.boolean() }, async (input, context) =>
      (await import('../../tools/browsing/find-data.ts')).findData(input.path, input.search, context),
    ),
    defineLookup('lookup item sizes', { plan: path }, async ({ plan }, context) =>
      (await import('../../data/plans/item-sizes.ts')).readItemSizes(plan, context),
    ),
    defineLookup(
      'lookup batch',
      {
        plan: path,
        items: z.array(z.object({ dataset: range.offset, row: range.offset })).min(1),
        gather: z.enum(GATHER_NAMES),
      },
      async (input, context) => (await import('../../data/plans/item-sizes.ts')).glimpseBatch(input, context),
    ),
    defineLookup('lookup example timeline', { path }, async (input) =>
      (await import('../../tools/browsing/example-timeline.ts')).recordTimeline(input.path),
    ),
    defineLookup('lookup example stats', { files: paths }, async ({ files }, context) =>
      (await import('../../tools/browsing/example-pages.ts')).recordStats(files, context),
    ),
    defineLookup('lookup examples', { files: paths, ...range }, async (input, context) =>
      (await import('../../tools/browsing/example-pages.ts')).recordPage(input.files, input, context),
    ),
    defineLookup(
      'lookup queries',
      { path, direction, order: z.enum(['worst', 'best']), hits: positiveInteger, images, ...range },
      async (input, context) => (await import('../../tools/browsing/retrieval-pages.ts')).judgedQueries(input, context),
    ),
    defineLookup('lookup pairs', { path, images, ...range }, async (input, context) =>
      (await import('../../tools/browsing/retrieval-pages.ts')).subjectPairs(input, context),
    ),
  ] as const;
