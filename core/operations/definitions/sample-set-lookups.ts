// What all views of a dataset share.
import * as z from 'zod';
import { defineLookup, sampleSet } from '../define-lookup.ts';
import { path } from '../fields.ts';

export const sampleSetLookups = [
  defineLookup('lookup sample ids', { path, ...sampleSet }, async (input, context) =>
    (await import('../../tools/browsing/sample-sets.ts')).sampleIds(input.path, input, context),
  ),
  defineLookup(
    'lookup tag samples',
    { path, tag: z.string().min(1), tagged: z.boolean(), packed: z.string().optional(), ...sampleSet },
    async (input, context) => (await import('../../tools/browsing/set-tags.ts')).tagSet(input, context),
  ),
] as const;
