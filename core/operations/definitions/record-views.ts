import { defineView, range } from '../define-view.ts';
import { path, paths } from '../fields.ts';

export const recordViewOperations = [
  defineView('view record timeline', { path }, async (input) =>
    (await import('../../tools/browsing/record-timeline.ts')).recordTimeline(input.path),
  ),
  defineView('view record stats', { files: paths }, async ({ files }, context) =>
    (await import('../../tools/browsing/record-pages.ts')).recordStats(files, context),
  ),
  defineView('view records', { files: paths, ...range }, async (input, context) =>
    (await import('../../tools/browsing/record-pages.ts')).recordPage(input.files, input, context),
  ),
] as const;
