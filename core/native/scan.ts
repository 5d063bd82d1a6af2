import type { JobTail } from './faiss.ts';
import { addonLoader } from './load.ts';

type Matrix = { dtype: string; shape: number[]; bytes: Uint8Array };
type Scanned = [codes: Uint8Array, bytesPerValue: number, dim: number, l2: boolean, queries: Float32Array];
type Found = [scores: Float32Array, rows: BigInt64Array];

/** For each query, how its best own candidate stands among all. Of equal scores the earlier row wins. */
export interface Standings {
  scores: Float32Array;
  /** The candidates with a better score. */
  better: Uint32Array;
  /** Those with the same score that are not its own. */
  tied: Uint32Array;
  /** From 1. */
  ranks: Uint32Array;
  /** The best few of each query, as many as the length allows. */
  hitRows: Int32Array;
  hitScores: Float32Array;
}

export interface PairSearch {
  queries: Matrix;
  candidates: Matrix;
  l2: boolean;
  /** The least score of a pair, where a distance is negated. */
  bound: number;
  /** Then a row is compared only with earlier ones. */
  isOneSet: boolean;
  /** The queries to compare, ascending. */
  rows: Uint32Array;
  /** [rows, n]: the clusters that each looks into. */
  probes: Uint32Array;
  /** Each candidate's cluster, or -1 to leave it out. */
  homes: Int32Array;
  clusters: number;
}

/** Query i has the matches from `starts[i]` up to `starts[i + 1]`, in any order. Distances are negated. */
export interface PairLists {
  starts: Uint32Array;
  rows: Uint32Array;
  scores: Float32Array;
}

type Ranked = [texts: Matrix, images: Matrix, l2: boolean, imageOfText: Uint32Array];

/** The C++ in `core/native/scan`. Calls that take `cancel` go through `runJob`. */
export interface ScanAddon {
  /** Fills `scores` and `rows`, whose length gives k. */
  search(...call: [...Scanned, ...Found, ...JobTail]): Promise<void>;
  /**
   * `shortlists` is [positions, width], and a list ends early at a row that `codes` lacks. Each list's best become the
   * hits of the query at its position.
   */
  rescore(...call: [...Scanned, positions: Uint32Array, shortlists: Uint32Array, ...Found, ...JobTail]): Promise<void>;
  /** Counts the rows that are so long or so short that their scores may overflow or vanish. */
  countExtremes(vectors: Matrix, count: Uint32Array, cancel: Uint8Array): Promise<void>;
  /** Both directions in one pass, for rows that are not extreme. `done` counts the texts meanwhile. */
  rank(...call: [...Ranked, ofTexts: Standings, ofImages: Standings, done: Uint32Array, ...JobTail]): Promise<void>;
  /** Each row's score with itself and, if that reaches `bound`, the first row that has the same bytes. */
  findCopies(
    ...call: [vectors: Matrix, l2: boolean, bound: number, firsts: Uint32Array, own: Float32Array, cancel: Uint8Array]
  ): Promise<void>;
  /** The nearest centres of some rows, by estimated distance, as many as the length of `nearest` allows. */
  findCentres(
    ...call: [vectors: Matrix, rows: Uint32Array, centres: Matrix, nearest: Uint32Array, ...JobTail]
  ): Promise<void>;
  /** If the pairs do not fit, the last of `starts` is beyond the end of `rows`, and nothing else is filled. */
  findPairs(search: PairSearch, lists: PairLists, ...job: JobTail): Promise<void>;
  /** A read-only mapping: writing to it crashes the process. It stays valid after the file is closed. */
  mapFile(descriptor: number, size: number): ArrayBuffer;
  preload(mapped: Uint8Array, ...job: JobTail): Promise<void>;
}

export const scanAddon: () => ScanAddon = addonLoader('scan');
