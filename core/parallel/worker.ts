// The entry point of every worker thread.
import { flushCompileCache } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';
import { toBoxwoodError, type ErrorData } from '../base/errors.ts';
import { movableBuffers, type Task } from './tasks.ts';

export interface WorkerStart {
  moduleUrl: string;
  exportName: string;
  setup: unknown;
}

export type WorkerReply = { id: number; result: unknown } | { id: number; error: ErrorData };

const { moduleUrl, exportName, setup } = workerData as WorkerStart;
const tasks = (await import(moduleUrl)) as Record<string, Task<unknown, unknown, unknown>>;
// A worker is terminated, and so never reaches the exit at which Node would save what it compiled.
flushCompileCache();
let prepared: ReturnType<Task<unknown, unknown, unknown>['prepare']> | undefined;

async function answer({ id, item }: { id: number; item: unknown }): Promise<void> {
  try {
    const convert = await (prepared ??= tasks[exportName].prepare(setup));
    const result = await convert(item);
    parentPort?.postMessage({ id, result } satisfies WorkerReply, [...movableBuffers(result)]);
  } catch (error) {
    parentPort?.postMessage({ id, error: toBoxwoodError(error).toData() } satisfies WorkerReply);
  }
}

parentPort?.on('message', (request: { id: number; item: unknown }) => void answer(request));
