// What feeds the window's searches.
import * as z from 'zod';
import { defineLookup, imageSource, range } from '../define-lookup.ts';
import { path } from '../fields.ts';
import { parameterFields } from '../index-fields.ts';

const words = z.string().optional();
const question = {
  id: words,
  of: imageSource.optional(),
  sample: words,
  text: words,
  image: path.optional(),
  box: words,
};
const place = { index: path, dataset: path.optional() };
const searched = { ...place, images: z.array(imageSource).default([]), where: words, k: range.limit };

export const searchLookups = [
  defineLookup(
    'lookup neighbours',
    {
      ...searched,
      ...question,
      vector: z.custom<Float32Array>((value) => value instanceof Float32Array).optional(),
      skipOwn: z.boolean().optional(),
      parameters: z.object(parameterFields).optional(),
    },
    async (input, context) => (await import('../../tools/browsing/neighbours.ts')).findNeighbours(input, context),
  ),
  defineLookup('lookup search starts', searched, async (input, context) =>
    (await import('../../tools/browsing/neighbours.ts')).findStarts(input, context),
  ),
  defineLookup('lookup query vector', { index: path, ...question }, async (input, context) =>
    (await import('../../tools/browsing/questions.ts')).readQuestion(input, context),
  ),
  defineLookup('lookup index reads', { index: path }, async (input) =>
    (await import('../../tools/browsing/questions.ts')).readableBy(input.index),
  ),
  defineLookup('lookup can answer', { ...place, ...question, dim: z.int().optional() }, async (input) =>
    (await import('../../tools/browsing/questions.ts')).canAnswer(input),
  ),
] as const;
