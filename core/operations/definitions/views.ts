// Operations that only feed the window. They have no command, and their results may hold typed arrays.
import * as z from 'zod';
import type { Context } from '../../base/context.ts';
import { GATHER_NAMES } from '../../batching/gather-index.ts';
import { path, positiveInteger } from '../fields.ts';
import { defineOperation, describeOperation, type Operation } from '../operation.ts';
import type { OperationSpec } from '../spec.ts';

const LARGEST_PAGE = 1000;

export function defineView<const Name extends `view ${string}`, Shape extends z.ZodRawShape, Result>(
  name: Name,
  shape: Shape,
  run: (input: z.output<z.ZodObject<Shape>>, context: Context) => Promise<Result>,
): Operation<Name, z.ZodObject<Shape>, z.ZodType<Result, Result>> {
  const result: z.ZodType<Result, Result> = z.custom<Result>();
  return defineOperation({
    name,
    title: name,
    summary: '',
    examples: [],
    mode: 'view',
    input: z.object(shape),
    result,
    run,
  });
}

export const range = { offset: z.int().min(0), limit: positiveInteger.max(LARGEST_PAGE) };
export const imageSource = z.object({ path, photos: path.optional(), texts: z.array(path).default([]) });

export const viewOperations = [
  defineView('view operations', {}, async (): Promise<OperationSpec[]> => {
    const { allOperations } = await import('../run.ts');
    return allOperations().map(describeOperation);
  }),
  defineView(
    'view find keys',
    { images: z.array(path), texts: z.array(path), text: z.string() },
    async (input, context) => (await import('../../browsing/find-keys.ts')).findKeys(input, context),
  ),
  defineView('view datasets', { path, search: z.boolean() }, async (input, context) =>
    (await import('../../browsing/find-datasets.ts')).findDatasets(input.path, input.search, context),
  ),
  defineView('view item sizes', { plan: path }, async ({ plan }, context) =>
    (await import('../../batching/item-sizes.ts')).readItemSizes(plan, context),
  ),
  defineView(
    'view batch',
    {
      plan: path,
      items: z.array(z.object({ dataset: range.offset, row: range.offset })).min(1),
      gather: z.enum(GATHER_NAMES),
    },
    async (input, context) => (await import('../../batching/item-sizes.ts')).glimpseBatch(input, context),
  ),
] as const;
