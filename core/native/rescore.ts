import { addonLoader } from './load.ts';

/** The C++ in `core/native/rescore`. Call it through `runJob`. */
export interface RescoreAddon {
  /**
   * `rows` is [positions, width], and a list ends early at a row that `codes` lacks. Each list's best become the hits
   * of the query at its position.
   */
  rescore(
    codes: Uint8Array,
    bytesPerValue: number,
    dim: number,
    l2: boolean,
    queries: Float32Array,
    positions: Uint32Array,
    rows: Uint32Array,
    scores: Float32Array,
    labels: BigInt64Array,
    threads: number,
    cancel: Uint8Array,
  ): Promise<void>;
}

export const rescoreAddon: () => RescoreAddon = addonLoader('rescore');
