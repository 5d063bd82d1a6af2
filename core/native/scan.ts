import type { JobTail } from './faiss.ts';
import { addonLoader } from './load.ts';

type Scanned = [codes: Uint8Array, bytesPerValue: number, dim: number, l2: boolean, queries: Float32Array];
type Found = [scores: Float32Array, rows: BigInt64Array];

/** The C++ in `core/native/scan`. Calls that take `cancel` go through `runJob`. */
export interface ScanAddon {
  /** Fills `scores` and `rows`, whose length gives k. */
  search(...call: [...Scanned, ...Found, ...JobTail]): Promise<void>;
  /**
   * `shortlists` is [positions, width], and a list ends early at a row that `codes` lacks. Each list's best become the
   * hits of the query at its position.
   */
  rescore(...call: [...Scanned, positions: Uint32Array, shortlists: Uint32Array, ...Found, ...JobTail]): Promise<void>;
  /** A read-only mapping: writing to it crashes the process. It stays valid after the file is closed. */
  mapFile(descriptor: number, size: number): ArrayBuffer;
  preload(mapped: Uint8Array, ...job: JobTail): Promise<void>;
}

export const scanAddon: () => ScanAddon = addonLoader('scan');
