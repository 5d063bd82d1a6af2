import { defineLookup, range } from '../define-lookup.ts';
import { path, paths } from '../fields.ts';

export const exampleLookupOperations = [
  defineLookup('lookup example timeline', { path }, async (input) =>
    (await import('../../tools/browsing/example-timeline.ts')).recordTimeline(input.path),
  ),
  defineLookup('lookup example stats', { files: paths }, async ({ files }, context) =>
    (await import('../../tools/browsing/example-pages.ts')).recordStats(files, context),
  ),
  defineLookup('lookup examples', { files: paths, ...range }, async (input, context) =>
    (await import('../../tools/browsing/example-pages.ts')).recordPage(input.files, input, context),
  ),
] as const;
