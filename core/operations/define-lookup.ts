// Operations that only feed the window. They have no command, and their results may hold typed arrays.
import * as z from 'zod';
import type { Context } from '../base/context.ts';
import { path, positiveInteger } from './fields.ts';
import type { Operation } from './operation.ts';
const LARGEST_PAGE = 1000;

export function defineLookup<const Name extends `lookup ${string}`, Shape extends z.ZodRawShape, Result>(
  name: Name,
  shape: Shape,
  run: (input: z.output<z.ZodObject<Shape>>, context: Context) => Promise<Result>,
): Operation<Name, z.ZodObject<Shape>, Result> {
  return { name, title: name, summary: '', examples: [], mode: 'lookup', input: z.object(shape), run };
}

export const range = { offset: z.int().min(0), limit: positiveInteger.max(LARGEST_PAGE) };

export const imageSource = z.object({
  path,
  photos: path.optional(),
  texts: z.array(path).default([]),
  dataset: path.optional(),
});

/** As `SampleSet`. */
export const sampleSet = { where: z.string().optional(), ids: z.array(z.string()).optional(), of: path.optional() };
