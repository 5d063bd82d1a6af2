import { defineLookup, range } from '../define-lookup.ts';
import { path, paths } from '../fields.ts';

export const recordLookupOperations = [
  defineLookup('lookup record timeline', { path }, async (input) =>
    (await import('../../tools/browsing/record-timeline.ts')).recordTimeline(input.path),
  ),
  defineLookup('lookup record stats', { files: paths }, async ({ files }, context) =>
    (await import('../../tools/browsing/record-pages.ts')).recordStats(files, context),
  ),
  defineLookup('lookup records', { files: paths, ...range }, async (input, context) =>
    (await import('../../tools/browsing/record-pages.ts')).recordPage(input.files, input, context),
  ),
] as const;
