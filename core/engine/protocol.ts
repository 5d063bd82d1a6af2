// An engine is a child process that runs work. These messages cross by structured clone, so typed arrays survive.
import type { Progress } from '../base/context.ts';
import type { BoxwoodError, ErrorData } from '../base/errors.ts';

export type Request = { type: 'run'; id: number; name: string; input: unknown } | { type: 'cancel'; id: number };

/** A run gets any number of progress reports and warnings, and then `done` or `failed`. */
export type Reply =
  | { type: 'progress'; id: number; progress: Progress }
  | { type: 'warning'; id: number; message: string }
  | { type: 'done'; id: number; value: unknown }
  | { type: 'failed'; id: number; error: ErrorData };

/** One end of a link that keeps its messages in order. */
export interface Channel<Sent, Received> {
  send(message: Sent): void;
  onMessage(listener: (message: Received) => void): void;
}

export interface ClientChannel extends Channel<Request, Reply> {
  readonly pid?: number;
  onEnd(listener: (reason: BoxwoodError) => void): void;
  /** Whether the link keeps this program from ending. */
  keepAlive(isWanted: boolean): void;
  /** Stops the engine at once. Outputs are atomic, so this never leaves half of one. */
  close(): void;
}

export interface EngineCommand {
  program: string;
  args: string[];
  /** Added to the environment. */
  env: Record<string, string>;
}
