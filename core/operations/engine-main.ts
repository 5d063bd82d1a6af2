// The entry point of an engine that runs operations, for the window or the library.
import { parentChannel, serve } from '../engine/server.ts';
import { kernels } from '../native/kernels.ts';
import { perform } from './perform.ts';
import { loadOperation } from './table.ts';

kernels().dieWithParent();
serve(parentChannel(), async (name, input, context) => {
  const operation = await loadOperation(name);
  const outcome = await perform(operation, input, context);
  return { ...outcome, text: operation.present?.(outcome.result, outcome.input) };
});
