// The messages between the workbench and an engine process. They cross by structured clone, so typed arrays survive.
import type { Progress } from '../base/context.ts';
import type { ErrorData } from '../base/errors.ts';
import type { Outcome } from '../operations/perform.ts';

export interface EngineOutcome extends Outcome {
  /** The result as the command line would print it. */
  text?: string;
}

export type EngineRequest =
  { type: 'run'; id: number; operation: string; input: unknown } | { type: 'cancel'; id: number };

export type EngineReply =
  | { type: 'progress'; id: number; progress: Progress }
  | { type: 'warning'; id: number; message: string }
  | { type: 'done'; id: number; outcome: EngineOutcome }
  | { type: 'failed'; id: number; error: ErrorData };
