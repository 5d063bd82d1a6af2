import type { Hits, SearchParameters, Work } from '../vectors/hits.ts';

export interface GpuSearch {
  readonly isLost: boolean;
  /** Uploads ahead of the first search. */
  load?(work: Work): Promise<void>;
  search(queries: Float32Array, k: number, work: Work & SearchParameters): Promise<Hits>;
  /** Each point's best row, where that is quicker than a search for one hit. */
  nearest?(points: Float32Array, work: Work): Promise<BigInt64Array>;
  close(): void;
}
