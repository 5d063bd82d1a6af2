import type { Progress } from './public-types.js';

export type { Progress };

/** What a long job uses to report progress and warnings, and to learn of a cancel. */
export interface Context {
  signal: AbortSignal;
  /** Cheap enough to call for each item: receivers thin the calls out. */
  progress(update: Progress): void;
  warn(message: string): void;
  /** What `--encoding` says of the user's text files. */
  encoding?: string;
}

/** For callers who want no progress, no warnings and no cancellation. */
export function silentContext(): Context {
  return { signal: new AbortController().signal, progress: () => {}, warn: () => {} };
}

const LONGEST_STRETCH_MS = 30;
let lastPause = 0;

function nextTurn(): Promise<void> {
  return new Promise((resume) => setImmediate(resume));
}

/** Await this between batches. A cancel is an event, and no event arrives while a loop holds the thread. */
export async function checkpoint({ signal }: Pick<Context, 'signal'>): Promise<void> {
  if (performance.now() - lastPause > LONGEST_STRETCH_MS) {
    await nextTurn();
    lastPause = performance.now();
  }
  signal.throwIfAborted();
}

/** Runs a tight loop over the numbers below `count` in ranges, with a checkpoint after each. */
export async function inSteps(
  count: number,
  context: Pick<Context, 'signal'>,
  work: (from: number, to: number) => void,
  step = 1 << 16,
): Promise<void> {
  for (let from = 0; from < count; from += step) {
    work(from, Math.min(count, from + step));
    await checkpoint(context);
  }
}

/** Before a step that cannot be undone. Unlike `checkpoint`, it sees every cancel that has been sent. */
export async function lastCheckpoint({ signal }: Pick<Context, 'signal'>): Promise<void> {
  // The event loop always polls for signals between two turns, but not always before the first.
  await nextTurn();
  await nextTurn();
  signal.throwIfAborted();
}
