// The FAISS CUDA backend, as the process that uses it sees it.
import type { BoxwoodError } from '../../base/errors.ts';
import { EngineClient } from '../../engine/client.js';
import { spawnEngine } from '../../engine/spawn.js';
import { ensureCudaAddon, isCudaSetUp } from '../../setup/cuda.js';
import { prepareEngine } from '../../setup/engine.js';
import type { Hits } from '../vectors/hits.ts';
import { shareOf, whyNoGpu } from './allotment.ts';
import { gpuFailure } from './gpu.ts';

/** The GPUs that CUDA_VISIBLE_DEVICES leaves, and the newest CUDA that the driver serves: 12090 is 12.9. */
interface CudaListing {
  driver: number;
  gpus: { name: string; major: number; minor: number }[];
}

export interface PqCodes {
  parts: number;
  bits: number;
  byResidual: boolean;
  polysemous: boolean;
}

/** The C++ in `core/native/cuda`. */
interface CudaAddon {
  devices(): CudaListing;
  /** Gives why no GPU can hold this type of index, if none can. For IVF-PQ, it gives the codes. */
  read(path: string): string | PqCodes | undefined;
  /** Adds to a flat index, and gives the largest norm among the rows. */
  append(rows: Float32Array, dim: number, l2: boolean): number;
  toGpus(fp16: boolean, devices: number[]): void;
  /** For a flat index, `nprobe` is 0. */
  search(queries: Float32Array, k: number, nprobe: number): Hits;
  /** Drops the index, and keeps the GPUs open. */
  clear(): void;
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
  /** CUDA's numbers for them. */
  numbers: number[];
  /** Why there are none. */
  problem?: string;
}

let listing: Promise<CudaListing | string> | undefined;

function noDevices(problem: string): CudaDevices {
  return { names: [], numbers: [], problem };
}

/** Those that this process is to use. */
export async function findCudaDevices(): Promise<CudaDevices> {
  const found = isCudaSetUp() ? (whyNoGpu() ?? (await (listing ??= askCuda()))) : 'it is not set up';
  return typeof found === 'string' ? noDevices(found) : usableDevices(found);
}

/** conda-forge's FAISS holds machine code for capabilities 7.5 to 9.0. For later ones, the driver compiles its PTX. */
export function usableDevices({ driver, gpus }: CudaListing): CudaDevices {
  const judged = gpus.map(({ name, major, minor }, number) => {
    const isOld = major * 10 + minor < 75;
    const lack = isOld
      ? 'FAISS has no code for it'
      : major > 9 && driver < 12090 && 'that needs a driver for CUDA 12.9';
    return { name, number, problem: lack && `the ${name} has compute capability ${major}.${minor}, and ${lack}` };
  });
  const own = shareOf(judged.filter(({ problem }) => !problem));
  if (own.length === 0) return noDevices(judged.at(0)?.problem || 'CUDA lists no GPU');
  return { names: own.map(({ name }) => name), numbers: own.map(({ number }) => number) };
}

async function askCuda(): Promise<CudaListing | string> {
  let cuda: CudaProcess | undefined;
  try {
    cuda = new CudaProcess();
    return await cuda.call('devices');
  } catch (error) {
    return String((error as Error).cause ?? (error as Error).message);
  } finally {
    cuda?.close();
  }
}
