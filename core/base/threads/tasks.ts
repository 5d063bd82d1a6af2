/** A function that worker threads can run. They import its module, and find it by its name. */
export interface Task<Setup, Item, Result> {
  moduleUrl: string;
  name: string;
  /** Runs once in each thread, and returns the function for one item. */
  prepare(setup: Setup): Convert<Item, Result> | Promise<Convert<Item, Result>>;
}

export type Convert<Item, Result> = (item: Item) => Result | Promise<Result>;

const definedTasks = new Map<string, unknown>();

/** Write `export const countWords = defineTask(import.meta.url, 'countWords', (setup) => (item) => …)`. */
export function defineTask<Setup, Item, Result>(
  moduleUrl: string,
  name: string,
  prepare: Task<Setup, Item, Result>['prepare'],
): Task<Setup, Item, Result> {
  const task = { moduleUrl, name, prepare };
  definedTasks.set(name, task);
  return task;
}

export async function loadTask(moduleUrl: string, name: string): Promise<Task<unknown, unknown, unknown>> {
  await import(moduleUrl);
  return definedTasks.get(name) as Task<unknown, unknown, unknown>;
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
