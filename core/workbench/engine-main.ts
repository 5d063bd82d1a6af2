// An engine process: plain Node that runs operations for the workbench until it is disconnected.
import type { Context } from '../base/context.ts';
import { toBoxwoodError } from '../base/errors.ts';
import { kernels } from '../native/kernels.ts';
import { execute } from '../operations/run.ts';
import { findOperation } from '../operations/table.ts';
import type { EngineReply, EngineRequest } from './protocol.ts';

const PROGRESS_EVERY_MS = 100;

const running = new Map<number, AbortController>();

kernels().dieWithParent();
process.on('message', (request: EngineRequest) => {
  if (request.type === 'cancel') running.get(request.id)?.abort();
  else void run(request.id, request.operation, request.input);
});
process.on('disconnect', () => process.exit());
// Ctrl-C in the terminal reaches the whole process group. The workbench decides what stops.
process.on('SIGINT', () => {});

async function run(id: number, name: string, input: unknown): Promise<void> {
  const cancellation = new AbortController();
  running.set(id, cancellation);
  try {
    const outcome = await execute(name, input, contextFor(id, cancellation.signal));
    const text = findOperation(name).present?.(outcome.result, outcome.input);
    reply({ type: 'done', id, outcome: { ...outcome, text } });
  } catch (error) {
    reply({ type: 'failed', id, error: toBoxwoodError(error).toData() });
  } finally {
    running.delete(id);
  }
}

function contextFor(id: number, signal: AbortSignal): Context {
  let lastSent = -Infinity;
  return {
    signal,
    progress(progress) {
      if (performance.now() - lastSent < PROGRESS_EVERY_MS) return;
      lastSent = performance.now();
      reply({ type: 'progress', id, progress });
    },
    warn: (message) => reply({ type: 'warning', id, message }),
  };
}

function reply(message: EngineReply): void {
  if (process.connected) process.send?.(message);
}
