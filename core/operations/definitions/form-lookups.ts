// What feeds the window's forms.
import * as z from 'zod';
import type { Context } from '../../base/context.ts';
import { defineLookup } from '../define-lookup.ts';
import { path } from '../fields.ts';
import type { FieldProblem } from '../forms/check-input.ts';
import type { Forecast } from '../forms/forecast.ts';
import { describeOperation, operationNamed, type LoadOperations, type Operation } from '../operation.ts';

const request = { operation: z.string(), input: z.record(z.string(), z.unknown()) };

/** A forecast, or why the job would fail. `notes` are the warnings that the job would give. */
export interface Outlook {
  forecast?: Forecast;
  problem?: FieldProblem;
  notes: string[];
}

async function outlookOf(operation: Operation, raw: Record<string, unknown>, context: Context): Promise<Outlook> {
  const { FORECASTS } = await import('../forms/forecast.ts');
  const input = (await import('../perform.ts')).enter(operation, { out: 'untitled', ...raw });
  const notes: string[] = [];
  const noting = {
    ...context,
    encoding: input.encoding as string | undefined,
    warn: (note: string) => void notes.push(note),
  };
  try {
    return { forecast: await FORECASTS[operation.name as 'subset']?.(input as never, noting), notes };
  } catch (thrown) {
    context.signal.throwIfAborted();
    const { problemOf } = await import('../forms/check-input.ts');
    return { problem: problemOf(thrown, describeOperation(operation).fields, input), notes };
  }
}

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the table's types are inferred from it
export const formLookups = (loadOperations: LoadOperations) => {
  const named = async (name: string): Promise<Operation> => operationNamed(name, await loadOperations());
  return [
    defineLookup('lookup form problems', request, async ({ operation, input }, context): Promise<FieldProblem[]> =>
      (await import('../forms/check-input.ts')).checkInput(await named(operation), input, context),
    ),
    defineLookup('lookup form outlook', request, async ({ operation, input }, context): Promise<Outlook> =>
      outlookOf(await named(operation), input, context),
    ),
    defineLookup(
      'lookup drop target',
      { operation: z.string(), path, filled: z.array(z.string()) },
      async (input, context): Promise<string | undefined> => {
        const spec = describeOperation(await named(input.operation));
        return (await import('../forms/drop-target.ts')).dropTarget(spec, input.path, input.filled, context);
      },
    ),
    defineLookup(
      'lookup records outside',
      { dataset: path, path, where: z.string().optional(), top: z.string().optional() },
      async (input, context) =>
        (await import('../../tools/browsing/records-outside.ts')).recordsOutside(input, context),
    ),
  ] as const;
};
