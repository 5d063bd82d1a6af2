import type { MemberReader } from '../../data/datasets/member-reader.ts';

/**
 * A thread is sent its next items while it waits for sharp. Taking them one at a time keeps `--threads` true, and
 * memory bounded. The readers stay open for the next item, unless the thread is idle for long.
 */
export function inTurn<Item, Result>(
  work: (item: Item) => Promise<Result>,
  readers: readonly MemberReader[],
): (item: Item) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  let closing: NodeJS.Timeout | undefined;
  const run = async (item: Item): Promise<Result> => {
    clearTimeout(closing);
    try {
      return await work(item);
    } finally {
      closing = setTimeout(() => readers.forEach((reader) => reader.close()), IDLE_MS).unref();
    }
  };
  return (item) => {
    const result = last.then(() => run(item));
    last = result.catch(() => {});
    return result;
  };
}

/** A task is not told of its end, and may be running on the main thread of a long-lived engine. */
const IDLE_MS = 5000;
