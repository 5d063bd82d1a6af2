// Pass every message from the engine through these before it is shown. `operation` is the one that spoke.
import type { ErrorData } from '../../core/base/errors.ts';
import { plainError, plainNote, type PlainError } from '../../core/workbench/plain-words.ts';
import { workbench } from './workbench.svelte.ts';

/** A warning, a hint, a field's help or a report, with form labels for flags and titles for commands. */
export function plain(text: string, operation?: string): string {
  return plainNote(text, workbench.operations, operation);
}

export function plainParts(error: ErrorData, operation?: string): PlainError {
  return plainError(error, workbench.operations, operation);
}

/** An error in one line: the reason, then the place. */
export function plainLine(error: ErrorData, operation?: string): string {
  const { reason, where } = plainParts(error, operation);
  return where ? `${reason} (${where})` : reason;
}
