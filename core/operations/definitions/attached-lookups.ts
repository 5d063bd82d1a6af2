// What feeds the selection bar, and the views of a dataset's DBs and health.
import * as z from 'zod';
import { defineLookup, sampleSet } from '../define-lookup.ts';
import { path } from '../fields.ts';

const ids = z.array(z.string());

export const attachedLookups = [
  defineLookup('lookup set tags', { path, ...sampleSet }, async (input, context) =>
    (await import('../../tools/browsing/set-tags.ts')).tagsOfSet(input.path, input, context),
  ),
  defineLookup('lookup record tags', { path, of: path.optional(), ids }, async (input) =>
    (await import('../../tools/browsing/set-tags.ts')).tagsOfRecords(input.path, input.of, input.ids),
  ),
  defineLookup('lookup carry tag', { path, of: path, tag: z.string().min(1), ids }, async (input) =>
    (await import('../../tools/browsing/set-tags.ts')).carryTag(input),
  ),
  defineLookup('lookup attachment', { path, of: path }, async (input) =>
    (await import('../../tools/browsing/attachment-state.ts')).attachmentState(input.path, input.of),
  ),
] as const;
