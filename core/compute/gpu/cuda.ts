// The FAISS CUDA backend, as the process that uses it sees it.
import { fork, type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { ensureCudaAddon, isCudaSetUp } from '../../setup/cuda.js';
import { packageRoot } from '../../setup/places.js';
import type { Hits } from '../vectors/hits.ts';
import { gpuFailure } from './gpu.ts';

/** The C++ in `core/native/cuda`. */
interface CudaAddon {
  devices(): string[];
  /** Gives why no GPU can hold the index, if none can. */
  read(path: string): string | undefined;
  /** Adds to a flat index, and gives the largest norm among the rows. */
  append(rows: Float32Array, dim: number, l2: boolean): number;
  toGpus(fp16: boolean): void;
  /** For a flat index, `nprobe` is 0. */
  search(queries: Float32Array, k: number, nprobe: number): Hits;
}

const KEPT_STDERR_CHARACTERS = 500;

/** Holds one index. It keeps its parent alive only during a call, and ends with it. */
export class CudaProcess {
  readonly #child: ChildProcess;
  readonly #ended: Promise<{ error: string }>;
  #turn: Promise<unknown> = Promise.resolve();
  isLost = false;

  constructor(addon = ensureCudaAddon()) {
    const child = fork(join(packageRoot, 'core/compute/gpu/cuda-process.js'), [addon], {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    let said = '';
    (child.stderr as Socket).on('data', (text) => (said = `${said}${text}`.slice(-KEPT_STDERR_CHARACTERS))).unref();
    child.unref();
    child.channel?.unref();
    this.#child = child;
    this.#ended = new Promise((resolve) => {
      const end = (how: unknown): void => {
        this.isLost = true;
        resolve({ error: `it stopped (${how}). ${said}`.trim() });
      };
      child.on('error', end).on('exit', (status, signal) => end(signal ?? `status ${status}`));
    });
  }

  call<Name extends keyof CudaAddon>(
    name: Name,
    ...args: Parameters<CudaAddon[Name]>
  ): Promise<ReturnType<CudaAddon[Name]>> {
    const result = this.#turn.then(async () => {
      this.#child.ref();
      const replied = new Promise<{ value?: unknown; error?: string }>((resolve) =>
        this.#child.once('message', resolve),
      );
      // A process that cannot be reached has ended, which says more.
      this.#child.send({ name, args }, () => {});
      const reply: Awaited<typeof replied> = await Promise.race([replied, this.#ended]);
      this.#child.unref();
      if (reply.error !== undefined) throw gpuFailure(`the CUDA backend failed: ${reply.error}`, reply.error);
      return reply.value as ReturnType<CudaAddon[Name]>;
    });
    this.#turn = result.catch(() => {});
    return result;
  }

  close(): void {
    this.#child.kill();
  }
}

export interface CudaDevices {
  names: string[];
  /** Why there are none. */
  problem?: string;
}

let found: Promise<CudaDevices> | undefined;

export async function findCudaDevices(): Promise<CudaDevices> {
  return isCudaSetUp() ? (found ??= askCuda()) : { names: [], problem: 'it is not set up' };
}

async function askCuda(): Promise<CudaDevices> {
  let cuda: CudaProcess | undefined;
  try {
    cuda = new CudaProcess();
    return { names: await cuda.call('devices') };
  } catch (error) {
    return { names: [], problem: String((error as Error).cause ?? (error as Error).message) };
  } finally {
    cuda?.close();
  }
}
