// The entry point of every worker thread.
import { flushCompileCache } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';
import { toBoxwoodError, type ErrorData } from '../errors.ts';
import { loadTask, movableBuffers } from './tasks.ts';

export interface WorkerStart {
  moduleUrl: string;
  name: string;
}

/** The setup comes first, and once. */
export type WorkerRequest = { setup: unknown } | { id: number; item: unknown };

export type WorkerReply = { id: number; result: unknown } | { id: number; error: ErrorData };

const { moduleUrl, name } = workerData as WorkerStart;
const task = await loadTask(moduleUrl, name);
// A worker is terminated, and so never reaches the exit at which Node would save what it compiled.
flushCompileCache();
let setup: unknown;
let prepared: ReturnType<typeof task.prepare> | undefined;

async function answer({ id, item }: { id: number; item: unknown }): Promise<void> {
  try {
    const convert = await (prepared ??= task.prepare(setup));
    const result = await convert(item);
    parentPort?.postMessage({ id, result } satisfies WorkerReply, [...movableBuffers(result)]);
  } catch (error) {
    parentPort?.postMessage({ id, error: toBoxwoodError(error).toData() } satisfies WorkerReply);
  }
}

parentPort?.on(
  'message',
  (request: WorkerRequest) => void ('id' in request ? answer(request) : (setup = request.setup)),
);
