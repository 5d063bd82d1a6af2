import { BoxwoodError } from '../../core/base/errors.ts';
import type { OperationInput, OperationName, OperationResult } from '../../core/operations/table.ts';
import type { Bridge, CallArgs, CallName, CallResult } from '../../electron/bridge.ts';
import { browserBridge } from './browser-bridge.ts';
import { queryNotes } from './query-notes.svelte.ts';

export const bridge = (window as { boxwood?: Bridge }).boxwood ?? browserBridge();

let callsUnderWay = 0;

export function isWaiting(): boolean {
  return callsUnderWay > 0;
}

/** The view does not count as drawn until `work` ends. */
export function whileWaiting<Value>(work: Promise<Value>): Promise<Value> {
  callsUnderWay++;
  return work.finally(() => callsUnderWay--);
}

/** Arguments must be plain data: pass deep `$state` through `$state.snapshot`. It throws `BoxwoodError`. */
export async function call<Name extends CallName>(name: Name, args: CallArgs<Name>): Promise<CallResult<Name>> {
  const reply = await whileWaiting(bridge.call(name, args));
  if ('error' in reply) throw BoxwoodError.fromData(reply.error);
  return reply.value;
}

/** Runs a query or a lookup in the long-lived engine. */
export async function query<Name extends OperationName>(
  operation: Name,
  input: OperationInput<Name>,
  signal?: AbortSignal,
): Promise<OperationResult<Name>> {
  signal?.throwIfAborted();
  // Not a counter, because queries from before a reload may still be running.
  const ticket = crypto.randomUUID();
  const cancel = (): void => void call('query.cancel', { ticket });
  queryNotes.begin(ticket);
  signal?.addEventListener('abort', () => queryNotes.forget(ticket));
  signal?.addEventListener('abort', cancel);
  try {
    const { result, warnings } = await call('query', { ticket, operation, input });
    queryNotes.update({ ticket, warnings });
    return result as OperationResult<Name>;
  } finally {
    queryNotes.end(ticket);
    signal?.removeEventListener('abort', cancel);
  }
}
