// What `--device auto` and `--device gpu` mean, for searches and builds alike.
import { BoxwoodError } from '../../base/errors.ts';
import { threadCount } from '../../base/threads/pool.ts';
import type { DeviceChoice, Work } from '../vectors/hits.ts';
import { findGpuEngine, requireGpuEngine, type GpuEngine } from './engines.ts';

export type GpuChoice = Exclude<DeviceChoice, 'cpu'>;

// Round figures, which only have to tell a job of milliseconds from one of seconds.
const PRODUCTS_PER_CORE_SECOND = 25e9;
const GPU_START_SECONDS = 0.5;
const UPLOAD_BYTES_PER_SECOND = 2e9;

/** Whether the CPU would take longer over these products than a GPU takes to get ready. */
export function gainsFromGpu(products: number, uploadBytes: number, threads: number | undefined): boolean {
  const cpuSeconds = products / (threadCount(threads) * PRODUCTS_PER_CORE_SECOND);
  return cpuSeconds > GPU_START_SECONDS + uploadBytes / UPLOAD_BYTES_PER_SECOND;
}

/** `auto` never takes a software adapter. */
export function engineFor(choice: GpuChoice): Promise<GpuEngine | undefined> {
  return choice === 'gpu' ? requireGpuEngine() : findGpuEngine('hardware');
}

/** A job's calls share a signal. */
const told = new WeakMap<AbortSignal, Set<string>>();

export function warnOnce(work: Work, message: string): void {
  const heard = told.get(work.signal) ?? new Set();
  if (!heard.has(message)) work.warn?.(message);
  told.set(work.signal, heard.add(message));
}

/** Gives the name of the engine that is about to work. */
export function announce({ device, software }: GpuEngine, work: Work): string {
  if (software) warnOnce(work, `${device} emulates a GPU, and is far slower than --device cpu`);
  return device;
}

export function isGpuFailure(error: unknown): error is BoxwoodError {
  return error instanceof BoxwoodError && error.code === 'gpu-failed';
}

/** Throws `error`, unless it is the GPU's and the CPU may take over. */
export function fallBack(error: unknown, choice: GpuChoice, work: Work): void {
  if (choice === 'gpu' || !isGpuFailure(error)) throw error;
  warnOnce(work, `Continuing on the CPU, because ${error.reason}`);
}
