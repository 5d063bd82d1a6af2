// What feeds the window's searches.
import * as z from 'zod';
import { defineView, imageSource, range } from '../define-view.ts';
import { path } from '../fields.ts';
import { parameterFields } from '../index-fields.ts';

export const hitViewOperations = [
  defineView(
    'view neighbours',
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
