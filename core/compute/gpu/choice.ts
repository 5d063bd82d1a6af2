// What `--device auto` and `--device gpu` mean, for searches and builds alike.
import { BoxwoodError } from '../../base/errors.ts';
import { threadCount } from '../../base/threads/pool.ts';
import type { DeviceChoice, CallOptions } from '../vectors/hits.ts';
import { findGpuBackend, requireGpuBackend, type GpuBackend } from './backends.ts';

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

/** `auto` never takes a software adapter, or a GPU that was withheld. */
export function backendFor(choice: GpuChoice): Promise<GpuBackend | undefined> {
  return choice === 'gpu' ? requireGpuBackend() : findGpuBackend('hardware');
}

/** A job's calls share a signal. */
const told = new WeakMap<AbortSignal, Set<string>>();

export function warnOnce(work: CallOptions, message: string): void {
  const heard = told.get(work.signal) ?? new Set();
  if (!heard.has(message)) work.warn?.(message);
  told.set(work.signal, heard.add(message));
}

/** Gives the name of the backend that is about to work. */
export function announce(backend: Pick<GpuBackend, 'device' | 'software' | 'withheld'>, work: CallOptions): string {
  const { device, software, withheld } = backend;
  if (withheld) warnOnce(work, `--device gpu takes ${device}, which may not be yours: ${withheld}`);
  if (software) warnOnce(work, `${device} emulates a GPU, and is far slower than --device cpu`);
  return device;
}

export function isGpuFailure(error: unknown): error is BoxwoodError {
  return error instanceof BoxwoodError && error.code === 'gpu-failed';
}

/** Throws `error`, unless it is the GPU's and the CPU may take over. */
export function fallBack(error: unknown, choice: GpuChoice, work: CallOptions): void {
  if (choice === 'gpu' || !isGpuFailure(error)) throw error;
  warnOnce(work, `Continuing on the CPU, because ${error.reason}`);
}
