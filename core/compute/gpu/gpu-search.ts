import type { Hits, SearchParameters, CallOptions } from '../vectors/hits.ts';

export interface GpuSearch {
  readonly isLost: boolean;
  /** Uploads ahead of the first search. */
  load?(work: CallOptions): Promise<void>;
  search(queries: Float32Array, k: number, work: CallOptions & SearchParameters): Promise<Hits>;
  /** Each point's best row, where that is quicker than a search for one hit. */
  nearest?(points: Float32Array, work: CallOptions): Promise<BigInt64Array>;
  close(): void;
}
