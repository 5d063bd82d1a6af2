import type { NdArray } from '../../formats/arrays/ndarray.ts';
import type { Hits, SearchParameters, CallOptions } from '../vectors/hits.ts';

/** Of an approximate index's file. */
export interface FileFacts {
  dim: number;
  savedProbes: number;
}

export interface GpuSearch {
  readonly isLost: boolean;
  /** Uploads ahead of the first search. */
  load?(work: CallOptions): Promise<void>;
  search(queries: Float32Array, k: number, work: CallOptions & SearchParameters): Promise<Hits>;
  /** Each point's best row, where that is quicker than a search for one hit. */
  nearest?(points: Float32Array, work: CallOptions): Promise<BigInt64Array>;
  /** Takes other vectors, where that is quicker than opening another search. */
  replace?(vectors: NdArray): void;
  close(): void;
}
