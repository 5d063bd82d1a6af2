// The entry point of an engine that runs operations, for the window or the library.
import { parentChannel, serve } from '../engine/server.ts';
import { kernels } from '../native/kernels.ts';
import { execute } from './run.ts';
import { findOperation } from './table.ts';

kernels().dieWithParent();
serve(parentChannel(), async (name, input, context) => {
  const outcome = await execute(name, input, context);
  return { ...outcome, text: findOperation(name).present?.(outcome.result, outcome.input) };
});
