// The contract between Boxwood and a FAISS library. Exact indexes need none: see exact-file.ts and exact-search.ts.
import type { BackendMetric } from '../../formats/faiss/metric.ts';
import type { Hits, SearchParameters, CallOptions } from '../vectors/hits.ts';

/** The inverted lists of an IVF index, behind any transform. */
export interface CoarseShape {
  lists: number;
  dim: number;
  metric: BackendMetric;
}

/** Another device for the two costly steps of an IVF build. Vectors are [count, shape.dim], already transformed. */
export interface CoarseDevice {
  /** Asked before each step. The backend does one that the device declines, or that gives undefined. */
  takes(step: 'centroids' | 'lists', count: number, shape: CoarseShape, work: CallOptions): Promise<boolean>;
  /** k-means: [lists, dim]. For inner products the centroids have unit length, as in FAISS. */
  findCentroids(
    vectors: Float32Array,
    shape: CoarseShape,
    work: CallOptions & { seed: number },
  ): Promise<Float32Array | undefined>;
  /** Each vector's best centroid. `centroids` is the same array in every call for one index. */
  findLists(
    vectors: Float32Array,
    centroids: Float32Array,
    shape: CoarseShape,
    work: CallOptions,
  ): Promise<BigInt64Array | undefined>;
}

export interface BuildStepOptions extends CallOptions {
  /** Without one, the backend does these steps itself. */
  coarse?: CoarseDevice;
}

export interface CreateOptions extends CallOptions {
  /** Candidates to keep while a graph is built. */
  efConstruction?: number;
}

export interface IndexState {
  count: number;
  trained: boolean;
  /** The search parameters that this backend can set for it, with their values. */
  parameters: SearchParameters;
  /** Set for an IVF index. */
  lists?: number;
  /** The bytes of a row from `encode`. Absent if the index takes no codes. */
  codeSize?: number;
}

/** An index held by FAISS, whose labels are its ids. Vectors are [count, dim]; a NaN or an infinity is an error. */
export interface BackendIndex {
  readonly dim: number;
  /** Not while another call runs. */
  describe(): IndexState;
  train(vectors: Float32Array, work: BuildStepOptions & { seed?: number }): Promise<void>;
  /** Without ids, rows are numbered on from those already there. */
  add(vectors: Float32Array, ids: BigInt64Array | undefined, work: BuildStepOptions): Promise<void>;
  /** `encode` and then `addCodes` is `add`. */
  encode(vectors: Float32Array, work: BuildStepOptions): Promise<Uint8Array>;
  addCodes(codes: Uint8Array, ids: BigInt64Array, work: CallOptions): Promise<void>;
  /** All that it holds, in no particular order. */
  ids(work: CallOptions): Promise<BigInt64Array>;
  /** Sets the parameters that are saved with the index. */
  configure(parameters: SearchParameters, work: CallOptions): Promise<void>;
  search(queries: Float32Array, k: number, work: CallOptions & SearchParameters): Promise<Hits>;
  /** What the index holds for these ids, which is approximate if it compresses. An absent one is `unknown-key`. */
  reconstruct(ids: BigInt64Array, work: CallOptions): Promise<Float32Array>;
  /** Writes in place: give it a path from `writeOutput`. */
  write(path: string, work: CallOptions): Promise<void>;
  /** Calls that are running still finish. */
  close(): void;
}

export interface FaissBackend {
  name: 'native' | 'portable';
  /** Its library and version. */
  library: string;
  /** False if it can only number the rows. */
  holdsIds: boolean;
  create(factory: string, dim: number, metric: BackendMetric, work: CreateOptions): Promise<BackendIndex>;
  read(path: string, work: CallOptions): Promise<BackendIndex>;
}
