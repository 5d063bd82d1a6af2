import { addonLoader } from './load.ts';

/** What one entry of a column holds. `noSteps` stands for an empty feature list. */
export const KIND = { none: 0, bytes: 1, float32: 2, int64: 3, noSteps: 4 } as const;

/** One feature of some records: an entry for each record that has it, or in a feature list for each step. */
export interface ParsedColumn {
  name: string;
  isList: boolean;
  /** For each entry: its record, ascending, its number of values, and its `KIND`. */
  rows: Uint32Array;
  counts: Uint32Array;
  kinds: Uint8Array;
  /** The entries' values, joined by kind. Bytes are pairs of start and end in the input. */
  spans: Uint32Array;
  floats: Float32Array;
  ints: BigInt64Array;
}

/** Statistics of the finite values. */
export interface NumberSummary {
  count: number;
  zeros: number;
  min: number | bigint;
  max: number | bigint;
  mean: number;
  squaredDeviations: number;
}

/** The C++ in `core/native/records`. */
interface RecordsAddon {
  maskedCrc(bytes: Uint8Array): number;
  /**
   * Finds the whole records at the start of `bytes`: each payload's start and end, and which of them fail their
   * checksum. `needed` is the size that the next record needs, or -1 if its length fails its checksum.
   */
  frame(bytes: Uint8Array): { spans: Uint32Array; damaged: Uint32Array; consumed: number; needed: number };
  parse(
    bytes: Uint8Array,
    spans: Uint32Array,
  ): { columns: ParsedColumn[]; malformed: { row: number; reason: string }[] };
  summary(values: Float32Array | BigInt64Array): NumberSummary;
}

export const recordsAddon: () => RecordsAddon = addonLoader('records');
