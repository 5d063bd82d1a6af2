import { createRequire } from 'node:module';
import { ensureFaissAddon, findFaiss } from '../setup/faiss.js';
import { SetupError } from '../setup/steps.js';

/** The last two arguments of every native job. */
export type JobTail = [threads: number, cancel: Uint8Array];

/** A field that does not apply to this type of index is 0. */
export interface NativeFacts {
  count: number;
  trained: boolean;
  lists: number;
  centroidDim: number;
  codeSize: number;
  nprobe: number;
  efSearch: number;
  kFactor: number;
}

/** Holds nothing until `create` or `read`. Calls go through `runJob`, and check no values: a NaN can crash FAISS. */
export interface NativeIndex {
  create(factory: string, dim: number, l2: boolean, efConstruction: number, ...job: JobTail): Promise<void>;
  read(descriptor: number, ...job: JobTail): Promise<void>;
  write(descriptor: number, ...job: JobTail): Promise<void>;
  describe(): NativeFacts;
  /** `parameters` holds nprobe, efSearch and the refine factor; 0 leaves one as it is. */
  configure(parameters: Float64Array, ...job: JobTail): Promise<void>;
  train(
    vectors: Float32Array,
    seed: number,
    transformsOnly: boolean,
    centroidsOrNone: Float32Array,
    ...job: JobTail
  ): Promise<void>;
  transform(vectors: Float32Array, transformed: Float32Array, ...job: JobTail): Promise<void>;
  centroids(centroids: Float32Array, ...job: JobTail): Promise<void>;
  encode(vectors: Float32Array, listsOrNone: BigInt64Array, codes: Uint8Array, ...job: JobTail): Promise<void>;
  addCodes(codes: Uint8Array, ids: BigInt64Array, ...job: JobTail): Promise<void>;
  add(vectors: Float32Array, ids: BigInt64Array, ...job: JobTail): Promise<void>;
  ids(ids: BigInt64Array, ...job: JobTail): Promise<void>;
  search(
    queries: Float32Array,
    k: number,
    scores: Float32Array,
    ids: BigInt64Array,
    parameters: Float64Array,
    ...job: JobTail
  ): Promise<void>;
  reconstruct(ids: BigInt64Array, vectors: Float32Array, ...job: JobTail): Promise<void>;
  close(): void;
}

/** The C++ in `core/native/faiss`. */
export interface FaissAddon {
  version: string;
  Index: new () => NativeIndex;
}

let loaded: FaissAddon | undefined;

/** Undefined on a machine with no libfaiss. */
export function faissAddon(): FaissAddon | undefined {
  const library = loaded ? undefined : findFaiss();
  // OpenMP's idle threads would spin for 200 ms after each loop, which on a shared machine starves the working ones.
  process.env.KMP_BLOCKTIME ??= '1';
  if (!library) return loaded;
  const addon = ensureFaissAddon(library);
  try {
    return (loaded = createRequire(import.meta.url)(addon) as FaissAddon);
  } catch (error) {
    const advice = 'If it needs newer libraries than the system has, put their folder in LD_LIBRARY_PATH.';
    throw new SetupError(`The libfaiss in ${library.prefix} does not load: ${(error as Error).message}. ${advice}`);
  }
}
