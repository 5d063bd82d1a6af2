import { silentContext, type Context } from '../base/context.ts';
import { perform, type Outcome } from './perform.ts';
import { loadOperation, type OperationInput, type OperationName, type OperationResult } from './table.ts';

/** Runs an operation named at run time. It throws only `BoxwoodError`. */
export async function execute(name: string, raw: unknown, context: Context, baseFolder?: string): Promise<Outcome> {
  return perform(await loadOperation(name), raw, context, baseFolder);
}

export async function runOperation<Name extends OperationName>(
  name: Name,
  input: OperationInput<Name>,
  context: Context = silentContext(),
): Promise<OperationResult<Name>> {
  return (await execute(name, input, context)).result as OperationResult<Name>;
}
