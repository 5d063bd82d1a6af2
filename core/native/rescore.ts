import { createRequire } from 'node:module';
import { ensureRescoreAddon } from '../setup/addons.js';

/** The C++ in `core/native/rescore`. It goes through `runJob`. */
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

let loaded: RescoreAddon | undefined;

/** Compiled when a GPU is first used. */
export function rescoreAddon(): RescoreAddon {
  loaded ??= createRequire(import.meta.url)(ensureRescoreAddon()) as RescoreAddon;
  return loaded;
}
