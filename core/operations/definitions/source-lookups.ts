// What turns a drop into a dataset.
import * as z from 'zod';
import { defineLookup } from '../define-lookup.ts';
import { path, paths } from '../fields.ts';
import { sourceChoice } from '../source-choice.ts';

const dropped = () => import('../../tools/browsing/dropped-sources.ts');

export const sourceLookups = [
  defineLookup('lookup sources', { paths, folders: paths }, async (input, context) => {
    const { groupSources, datasetMadeOf } = await dropped();
    const groups = await groupSources(input.paths, context);
    return groups.map((group) => ({ ...group, dataset: datasetMadeOf(group.sources, input.folders) }));
  }),
  defineLookup('lookup source preview', { choice: sourceChoice, out: path }, async ({ choice, out }, context) =>
    (await import('../../tools/importing/preview.ts')).writePreview(choice, out, context),
  ),
  defineLookup('lookup sources changed', { path }, async (input, context) =>
    (await dropped()).haveSourcesChanged(input.path, context),
  ),
] as const;
