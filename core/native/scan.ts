import { addonLoader } from './load.ts';

/** The C++ in `core/native/scan`. Calls that take `cancel` go through `runJob`. */
export interface ScanAddon {
  /** Fills `scores` and `rows`, whose length gives k. */
  search(
    codes: Uint8Array,
    bytesPerValue: number,
    dim: number,
    l2: boolean,
    queries: Float32Array,
    scores: Float32Array,
    rows: BigInt64Array,
    threads: number,
    cancel: Uint8Array,
  ): Promise<void>;
  /** A read-only mapping: writing to it crashes the process. It stays valid after the file is closed. */
  mapFile(descriptor: number, size: number): ArrayBuffer;
  preload(mapped: Uint8Array, threads: number, cancel: Uint8Array): Promise<void>;
}

export const scanAddon: () => ScanAddon = addonLoader('scan');
