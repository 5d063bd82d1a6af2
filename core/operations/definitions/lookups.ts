// Lookups in the catalog and in plans.
import * as z from 'zod';
import { GATHER_NAMES } from '../../data/plans/gather-index.ts';
import { defineLookup, range } from '../define-lookup.ts';
import { path } from '../fields.ts';

export const lookupOperations = [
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
] as const;
