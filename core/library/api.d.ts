// The library's promise: add to it, and never rename or remove. docs/reference/scripting.md describes it.
import type { Place, Progress } from '../base/public-types.js';
import type { ErrorCode, Operations } from './operations.js';

export type { ErrorCode, Operations, Place, Progress };
export type OperationName = keyof Operations;
export type OperationInput<Name extends OperationName> = Operations[Name]['input'];
export type OperationResult<Name extends OperationName> = Operations[Name]['result'];

export interface RunOptions {
  /** Stops the work, which then rejects with the code `cancelled` and leaves no output. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  onWarning?(message: string): void;
}

/** Does what the command of this name does, and gives what it prints with `--json`. */
export function run<Name extends OperationName>(
  name: Name,
  input: OperationInput<Name>,
  options?: RunOptions,
): Promise<OperationResult<Name>>;

/** Everything in this library rejects with one of these. */
export class BoxwoodError extends Error {
  private constructor();
  readonly code: ErrorCode;
  readonly place: Place;
  /** What a person can do about it. */
  readonly hint?: string;
}

interface ArrayOf<Dtype, Data> {
  /** NumPy's name for the stored type. */
  dtype: Dtype;
  shape: number[];
  /** Row-major. */
  data: Data;
}

/** Stored float16 is widened to float32, which is exact. */
export type NdArray =
  | ArrayOf<'float16' | 'float32', Float32Array>
  | ArrayOf<'float64', Float64Array>
  | ArrayOf<'int8', Int8Array>
  | ArrayOf<'int16', Int16Array>
  | ArrayOf<'int32', Int32Array>
  | ArrayOf<'int64', BigInt64Array>
  | ArrayOf<'uint8' | 'bool', Uint8Array>
  | ArrayOf<'uint16', Uint16Array>
  | ArrayOf<'uint32', Uint32Array>
  | ArrayOf<'uint64', BigUint64Array>;

/** Chooses among the variants in a folder, as the flags of the same names do. */
export type ImageVariant = Pick<
  OperationInput<'images build'>,
  'confTh' | 'minBb' | 'maxBb' | 'numBb' | 'keepAll' | 'compress'
>;

export interface ImageDb {
  /** The folder of the variant that is read. */
  readonly path: string;
  readonly count: number;
  keys(): Promise<string[]>;
  /** An image's arrays, cut to the boxes that the trainer gets. Naming `arrays` saves decoding the others. */
  read(key: string, arrays?: readonly string[]): Promise<Record<string, NdArray>>;
  close(): Promise<void>;
}

export function openImageDb(path: string, variant?: ImageVariant): Promise<ImageDb>;

export interface TextRecord {
  /** Without CLS and SEP. */
  input_ids: number[];
  /** One image key, or two in NLVR2. */
  img_fname?: string | string[];
  [field: string]: unknown;
}

export interface TextDb {
  readonly path: string;
  readonly count: number;
  /** meta.json: `CLS`, `SEP`, `MASK`, `v_range` and whatever else its writer put there. */
  readonly meta: Record<string, unknown>;
  ids(): Promise<string[]>;
  /** The tokens of each text, in the order of `ids`. */
  lengths(): Promise<Uint32Array>;
  read(id: string): Promise<TextRecord>;
  /** The ids of an image's texts. */
  textsOf(imageKey: string): Promise<string[]>;
  close(): Promise<void>;
}

export function openTextDb(path: string): Promise<TextDb>;
