// What turns a drop into a dataset.
import { defineLookup } from '../define-lookup.ts';
import { path, paths } from '../fields.ts';
import { sourceChoice } from '../source-choice.ts';

const dropped = (): Promise<typeof import('../../tools/browsing/dropped-sources.ts')> =>
  import('../../tools/browsing/dropped-sources.ts');

export const sourceLookups = [
  defineLookup('lookup sources', { paths }, async (input, context) =>
    (await dropped()).groupSources(input.paths, context),
  ),
  defineLookup('lookup dataset of', { sources: paths, folders: paths }, async ({ sources, folders }) => ({
    dataset: (await dropped()).datasetMadeOf(sources, folders),
  })),
  defineLookup('lookup source preview', { choice: sourceChoice, out: path }, async ({ choice, out }, context) =>
    (await import('../../tools/importing/preview.ts')).writePreview(choice, out, context),
  ),
  defineLookup('lookup sources changed', { path }, async (input, context) =>
    (await dropped()).haveSourcesChanged(input.path, context),
  ),
] as const;
