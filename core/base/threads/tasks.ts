import { flushCompileCache } from 'node:module';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { toBoxwoodError, type ErrorData } from '../errors.ts';

/** A function that worker threads can run. */
export interface Task<Setup, Item, Result> {
  name: string;
  /** The URL of the file that a thread starts from. */
  entryUrl: string;
  /** Runs once in each thread, and returns the function for one item. */
  prepare(setup: Setup): Convert<Item, Result> | Promise<Convert<Item, Result>>;
}

export type Convert<Item, Result> = (item: Item) => Result | Promise<Result>;

/** The setup comes first, and once. */
export type TaskRequest<Setup, Item> = { setup: Setup } | { id: number; item: Item };

export type TaskReply<Result> = { id: number; result: Result } | { id: number; error: ErrorData };

/**
 * Call this at the top level of a module, and list the module under `name` in core/setup/entry-points.js:
 * `export const countWords = defineTask(import.meta.url, 'countWords', (setup) => (item) => …)`.
 * A worker thread runs that module as its program, and this call then starts answering the pool.
 */
export function defineTask<Setup, Item, Result>(
  moduleUrl: string,
  name: string,
  prepare: Task<Setup, Item, Result>['prepare'],
): Task<Setup, Item, Result> {
  const entryUrl = process.env.BOXWOOD_BUNDLED ? new URL(`${name}.cjs`, moduleUrl).href : moduleUrl;
  const task = { name, entryUrl, prepare };
  if (workerData?.task === name) serveTask(task);
  return task;
}

function serveTask<Setup, Item, Result>(task: Task<Setup, Item, Result>): void {
  // A thread is terminated, so it never reaches the exit at which Node saves the compile cache.
  flushCompileCache();
  let setup: Setup;
  let prepared: ReturnType<typeof task.prepare> | undefined;
  parentPort?.on('message', async (request: TaskRequest<Setup, Item>) => {
    if ('setup' in request) return void (setup = request.setup);
    const { id, item } = request;
    try {
      const convert = await (prepared ??= task.prepare(setup));
      // Addons free their buffers between turns of the event loop, and a steady stream of messages is all one turn.
      await nextTurn();
      const result = await convert(item);
      parentPort?.postMessage({ id, result } satisfies TaskReply<Result>, [...movableBuffers(result)]);
    } catch (error) {
      parentPort?.postMessage({ id, error: toBoxwoodError(error).toData() } satisfies TaskReply<Result>);
    }
  });
}

/** Above Node's pooled buffers, which cannot be moved. */
const SMALLEST_MOVED_BYTES = Buffer.poolSize + 1;

/** The large buffers that a message holds whole. They move to the other thread instead of being copied. */
export function movableBuffers(message: unknown, found = new Set<ArrayBuffer>()): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(message)) {
    const { buffer, byteLength } = message;
    const isWhole = buffer instanceof ArrayBuffer && buffer.byteLength === byteLength;
    if (isWhole && byteLength >= SMALLEST_MOVED_BYTES) found.add(buffer);
  } else if (typeof message === 'object' && message !== null) {
    for (const part of message instanceof Map ? message.values() : Object.values(message)) movableBuffers(part, found);
  }
  return found;
}
