import { availableParallelism } from 'node:os';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { checkpoint } from '../context.ts';
import { BoxwoodError } from '../errors.ts';
import { movableBuffers, type Task } from './tasks.ts';
import type { WorkerReply, WorkerRequest, WorkerStart } from './worker.ts';

const WORKER_URL = new URL(`worker${extname(import.meta.url)}`, import.meta.url);
/** Enough that no thread waits while the consumer writes, and few enough to bound memory. */
const ITEMS_AHEAD_PER_THREAD = 4;

export interface PoolOptions {
  /** All cores if absent. With 1, the work is done on the calling thread. */
  threads?: number;
  signal: AbortSignal;
  /** From `withEarlyThreads`. */
  early?: Worker[];
}

/** A quicker way to the task's results, for the items that it takes. */
export interface Shortcut<Item, Result> {
  /** Undefined, at once or later, leaves the item to the task. */
  run(item: Item): Promise<Result | undefined> | undefined;
}

/** Starts a task's threads now, so that they load while `work` is still finding out what to give them. */
export async function withEarlyThreads<T>(
  { moduleUrl, name }: WorkerStart,
  count: number,
  work: (early: Worker[]) => Promise<T>,
): Promise<T> {
  const early = Array.from({ length: count }, () => startWorker({ moduleUrl, name }));
  // One that fails is dropped. The thread that takes its place meets the same fault, and reports it.
  for (const worker of early)
    worker.on('error', () => early.includes(worker) && early.splice(early.indexOf(worker), 1));
  try {
    return await work(early);
  } finally {
    await Promise.all(early.map((worker) => worker.terminate()));
  }
}

function startWorker(workerData: WorkerStart): Worker {
  return new Worker(WORKER_URL, { workerData, execArgv: [] });
}

export function threadCount(requested?: number): number {
  return requested ?? availableParallelism();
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
  const threads = threadCount(options.threads);
  const pool = new Pool<Item, Result>({ moduleUrl: task.moduleUrl, name: task.name }, setup, threads, options.early);
  const running: Promise<Result>[] = [];
  const held: Item[] = [];
  let convert: Awaited<ReturnType<typeof task.prepare>> | undefined;
  const runHere = async (item: Item): Promise<Result> => (convert ??= await task.prepare(setup))(item);
  const run = (item: Item): Promise<Result> => (threads === 1 || seen === 1 ? runHere(item) : pool.run(item));
  let seen = 0;
  try {
    for await (const item of items) {
      await checkpoint(options);
      const isFirst = seen++ === 0;
      const quick = options.shortcut?.run(item);
      if (isFirst && !quick && threads > 1) {
        held.push(item);
        continue;
      }
      running.push(...held.splice(0).map(run));
      const result = quick ? quick.then((found) => found ?? run(item)) : run(item);
      // Results are awaited in order, so a later one may fail before anyone listens.
      result.catch(() => {});
      running.push(result);
      const ahead = threads === 1 && !quick ? 1 : threads * ITEMS_AHEAD_PER_THREAD;
      while (running.length >= ahead) yield await (running.shift() as Promise<Result>);
    }
    for (const only of held) yield await runHere(only);
    for (let next = running.shift(); next; next = running.shift()) {
      await checkpoint(options);
      yield await next;
    }
  } finally {
    await pool.close();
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
    // Replies are awaited in order, so a later one may fail before anyone listens.
    reply.promise.catch(() => {});
    waiting.set(this.#nextId, reply);
    worker.postMessage({ id: this.#nextId++, item }, [...movableBuffers(item)]);
    return reply.promise;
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
    worker.postMessage({ setup: this.#setup } satisfies WorkerRequest);
    const member: Member<Result> = { worker, waiting: new Map() };
    worker.on('message', (reply: WorkerReply) => {
      const waiter = member.waiting.get(reply.id);
      member.waiting.delete(reply.id);
      if ('error' in reply) waiter?.reject(BoxwoodError.fromData(reply.error));
      else waiter?.resolve(reply.result as Result);
    });
    worker.on('error', (error: Error) => {
      this.#failure = error;
      for (const waiter of member.waiting.values()) waiter.reject(error);
    });
    this.#members.push(member);
    return member;
  }
}
