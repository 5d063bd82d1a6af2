// The FAISS CUDA backend, as the process that uses it sees it.
import type { BoxwoodError } from '../../base/errors.ts';
import { EngineClient } from '../../engine/client.js';
import { spawnEngine } from '../../engine/spawn.js';
import { ensureCudaAddon, isCudaSetUp } from '../../setup/cuda.js';
import { prepareEngine } from '../../setup/engine.js';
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

/** Holds one index. The addon's calls block, so they are answered in order. */
export class CudaProcess {
  readonly #engine: EngineClient;

  constructor(addon = ensureCudaAddon()) {
    const command = prepareEngine('cuda');
    this.#engine = new EngineClient(spawnEngine({ ...command, args: [...command.args, addon] }));
  }

  get isLost(): boolean {
    return !this.#engine.isOpen;
  }

  call<Name extends keyof CudaAddon>(
    name: Name,
    ...args: Parameters<CudaAddon[Name]>
  ): Promise<ReturnType<CudaAddon[Name]>> {
    return this.#engine.run<ReturnType<CudaAddon[Name]>>(name, args).catch(({ reason, cause }: BoxwoodError) => {
      // After a crash, the cause is what FAISS printed as it aborted.
      const why = cause ? `${reason}. ${String(cause).slice(-KEPT_STDERR_CHARACTERS).trim()}` : reason;
      throw gpuFailure(`the CUDA backend failed: ${why}`, why);
    });
  }

  close(): void {
    this.#engine.close();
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
