import { Worker } from 'node:worker_threads';
import { checkpoint } from '../context.ts';
import { BoxwoodError } from '../errors.ts';
import { ownCores } from './node-share.ts';
import { movableBuffers, type Convert, type Task, type TaskReply, type TaskRequest } from './tasks.ts';

type WorkerStart = Pick<Task<unknown, unknown, unknown>, 'name' | 'entryUrl'>;

/** Enough that no thread waits while the consumer writes, and few enough to bound memory. */
const ITEMS_AHEAD_PER_THREAD = 4;

export interface PoolOptions {
  /** All cores if absent. With 1, the work is done on the calling thread. */
  threads?: number;
  signal: AbortSignal;
  /** The most workers, where the calling thread has much to do itself. */
  workers?: number;
  /** How many items may be under way or waiting, where each result is large. */
  itemsAhead?: number;
  /**
   * An item holds its thread for seconds, in native code. None is then done on the calling thread, and no thread is ended
   * before it has answered: onnxruntime aborts the process if it returns to a thread that is ending.
   */
  isBlocking?: boolean;
  /** From `withEarlyThreads`. */
  early?: Worker[];
}

/** Native code that gives the task's result more quickly for common items, on threads of its own. */
export interface Shortcut<Item, Result> {
  /** Returns or resolves to undefined for an item that the task must handle. */
  run(item: Item): Promise<Result | undefined> | undefined;
}

/** Starts a task's threads now, so that they load while `work` is still finding out what to give them. */
export async function withEarlyThreads<T>(
  task: WorkerStart,
  count: number,
  work: (early: Worker[]) => Promise<T>,
): Promise<T> {
  const early = Array.from({ length: count }, () => startWorker(task));
  // A thread that fails now is dropped. Its replacement fails in the same way, when the pool can report it.
  for (const worker of early)
    worker.on('error', () => early.includes(worker) && early.splice(early.indexOf(worker), 1));
  try {
    return await work(early);
  } finally {
    await Promise.all(early.map((worker) => worker.terminate()));
  }
}

function startWorker({ name, entryUrl }: WorkerStart): Worker {
  return new Worker(new URL(entryUrl), { workerData: { task: name }, execArgv: [] });
}

export function threadCount(requested?: number): number {
  return requested ?? ownCores();
}

/**
 * Runs a task over items on worker threads, and yields the results in the items' order, so that no output depends on
 * the thread count. An item should be some milliseconds of work. Large buffers in items and results move between
 * threads, after which the sender cannot use them. A single item is done on the calling thread.
 */
export async function* mapInWorkers<Setup, Item, Result>(
  task: Task<Setup, Item, Result>,
  setup: Setup,
  items: Iterable<Item> | AsyncIterable<Item>,
  options: PoolOptions & { shortcut?: Shortcut<Item, Result> },
): AsyncGenerator<Result> {
  const { shortcut, early, isBlocking } = options;
  const threads = threadCount(options.threads);
  const pool = new Pool<Item, Result>(task, setup, options.workers ?? threads, early);
  const source = concat(items);
  try {
    const head = [await source.next(), await source.next()].flatMap((next) => (next.done ? [] : [next.value]));
    const usesPool = isBlocking || (threads > 1 && head.length > 1);
    const runTask = usesPool ? (item: Item) => pool.run(item) : onThisThread(task, setup);
    const run = async (item: Item): Promise<Result> => (await shortcut?.run(item)) ?? runTask(item);
    // Reading ahead is of use only where other threads do the work.
    const limit = threads > 1 || usesPool || shortcut ? (options.itemsAhead ?? threads * ITEMS_AHEAD_PER_THREAD) : 1;
    yield* mapInOrder(concat(head, source), run, limit, options);
  } finally {
    if (isBlocking) await pool.answered();
    await Promise.all([pool.close(), source.return()]);
  }
}

async function* concat<Item>(...parts: (Iterable<Item> | AsyncIterable<Item>)[]): AsyncGenerator<Item, void> {
  for (const part of parts) yield* part;
}

function onThisThread<Setup, Item, Result>(task: Task<Setup, Item, Result>, setup: Setup): Convert<Item, Result> {
  let prepared: ReturnType<typeof task.prepare> | undefined;
  return async (item) => (await (prepared ??= task.prepare(setup)))(item);
}

/** Keeps up to `limit` calls of `run` going, and yields their results in the items' order. */
async function* mapInOrder<Item, Result>(
  items: AsyncIterable<Item>,
  run: (item: Item) => Promise<Result>,
  limit: number,
  context: Pick<PoolOptions, 'signal'>,
): AsyncGenerator<Result> {
  const running: Promise<Result>[] = [];
  for await (const item of items) {
    await checkpoint(context);
    const result = run(item);
    // Results are awaited in order, so a later one may fail before anyone listens.
    result.catch(() => {});
    if (running.push(result) >= limit) yield await (running.shift() as Promise<Result>);
  }
  for (let next = running.shift(); next; next = running.shift()) {
    await checkpoint(context);
    yield await next;
  }
}

/** Consecutive groups of at most `size` items. */
export function* batchesOf<Item>(items: Iterable<Item>, size: number): Generator<Item[]> {
  let batch: Item[] = [];
  for (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

interface Member<Result> {
  worker: Worker;
  waiting: Map<number, PromiseWithResolvers<Result>>;
}

/** Starts a thread only when those it has are busy. */
class Pool<Item, Result> {
  readonly #members: Member<Result>[] = [];
  readonly #start: WorkerStart;
  readonly #setup: unknown;
  readonly #early: Worker[];
  readonly #size: number;
  #nextId = 0;
  #failure: Error | undefined;

  constructor(start: WorkerStart, setup: unknown, size: number, early: Worker[] = []) {
    this.#setup = setup;
    this.#early = early;
    this.#start = start;
    this.#size = size;
  }

  run(item: Item): Promise<Result> {
    if (this.#failure) throw this.#failure;
    const { worker, waiting } = this.#leastBusy();
    const reply = Promise.withResolvers<Result>();
    waiting.set(this.#nextId, reply);
    worker.postMessage({ id: this.#nextId++, item }, [...movableBuffers(item)]);
    return reply.promise;
  }

  async answered(): Promise<void> {
    await Promise.allSettled(
      this.#members.flatMap(({ waiting }) => [...waiting.values()].map(({ promise }) => promise)),
    );
  }

  async close(): Promise<void> {
    this.#failure ??= new Error('The threads have been closed');
    await Promise.all(this.#members.map(({ worker }) => worker.terminate()));
  }

  #leastBusy(): Member<Result> {
    const best = this.#members.toSorted((a, b) => a.waiting.size - b.waiting.size).at(0);
    return best && (best.waiting.size === 0 || this.#members.length >= this.#size) ? best : this.#addMember();
  }

  #addMember(): Member<Result> {
    const worker = this.#early.pop() ?? startWorker(this.#start);
    worker.postMessage({ setup: this.#setup } satisfies TaskRequest<unknown, Item>);
    const member: Member<Result> = { worker, waiting: new Map() };
    worker.on('message', (reply: TaskReply<Result>) => {
      const waiter = member.waiting.get(reply.id);
      member.waiting.delete(reply.id);
      if ('error' in reply) waiter?.reject(BoxwoodError.fromData(reply.error));
      else waiter?.resolve(reply.result);
    });
    worker.on('error', (error: Error) => {
      this.#failure = error;
      for (const waiter of member.waiting.values()) waiter.reject(error);
    });
    this.#members.push(member);
    return member;
  }
}
