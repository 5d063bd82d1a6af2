// What feeds the window's searches.
import * as z from 'zod';
import { defineLookup, imageSource, range } from '../define-lookup.ts';
import { path } from '../fields.ts';
import { parameterFields } from '../index-fields.ts';

export const hitLookupOperations = [
  defineLookup(
    'lookup neighbours',
    {
      index: path,
      id: z.string().optional(),
      text: z.string().optional(),
      image: path.optional(),
      k: range.limit,
      parameters: z.object(parameterFields).optional(),
      images: z.array(imageSource).default([]),
    },
    async (input, context) => (await import('../../tools/browsing/neighbours.ts')).findNeighbours(input, context),
  ),
] as const;
