// For formats that come a row at a time.
import { BoxwoodError, type Place } from '../../../base/errors.ts';
import { counted } from '../../../base/wording.ts';
import { toFloat16, toFloat32, toNumbers } from '../../../formats/arrays/array-values.ts';
import { byteLengthOf, elementCount, ndarray, type Dtype, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { underflowedRows } from '../underflow.ts';
import { rowsPerBlock, type AnnotatedBlock, type Metadata } from './source.ts';

export type RowType = Extract<Dtype, `float${string}`>;

export function raggedRow(found: number, dim: number, place: Place = {}): BoxwoodError {
  return new BoxwoodError(
    'dimension-mismatch',
    `it has ${counted(found, 'value')}, but the other rows have ${dim}`,
    place,
  );
}

/** Collects rows into blocks. */
export class RowBlocks {
  readonly #dtype: RowType;
  readonly #dim: number;
  readonly #capacity: number;
  #bytes: Uint8Array | undefined;
  #ids: string[] = [];
  #metadata: Metadata[] = [];
  #gaps: number[] = [];
  #rows = 0;

  constructor(dtype: RowType, dim: number) {
    this.#dtype = dtype;
    this.#dim = dim;
    this.#capacity = rowsPerBlock(dtype, dim);
  }

  get isFull(): boolean {
    return this.#rows === this.#capacity;
  }

  /** `row` is an array or a list of numbers. A bad one throws, and adds nothing. */
  add(row: unknown, id?: string, metadata?: Metadata): void {
    const bytes = this.#bytesOf(row);
    (this.#bytes ??= new Uint8Array(this.#capacity * bytes.length)).set(bytes, this.#rows++ * bytes.length);
    if (id !== undefined) this.#ids.push(id);
    if (metadata) this.#metadata[this.#rows - 1] = metadata;
  }

  /** Holds the place of a row that was reported as bad. */
  addGap(hasIds: boolean): void {
    this.#gaps.push(this.#rows);
    this.add(ndarray('float32', [this.#dim], new Float32Array(this.#dim)), hasIds ? '' : undefined);
  }

  /** The block so far, unless it is empty. */
  *take(): Generator<AnnotatedBlock> {
    if (!this.#bytes) return;
    const shape = [this.#rows, this.#dim];
    const block: AnnotatedBlock = {
      vectors: ndarray(this.#dtype, shape, this.#bytes.subarray(0, byteLengthOf(this.#dtype, shape))),
    };
    if (this.#ids.length > 0) block.ids = this.#ids;
    if (this.#metadata.length > 0) block.metadata = this.#metadata;
    if (this.#gaps.length > 0) block.gaps = this.#gaps;
    [this.#bytes, this.#ids, this.#metadata, this.#gaps, this.#rows] = [undefined, [], [], [], 0];
    yield block;
  }

  #bytesOf(row: unknown): Uint8Array {
    const array = arrayOfRow(row);
    if (elementCount(array.shape) !== this.#dim) throw raggedRow(elementCount(array.shape), this.#dim);
    if (array.dtype === this.#dtype) return array.bytes;
    const original = { ...array, shape: [1, this.#dim] };
    if (this.#dtype === 'float64') return ndarray('float64', original.shape, new Float64Array(toNumbers(array))).bytes;
    const narrowed =
      this.#dtype === 'float16' ? toFloat16(original) : ndarray('float32', original.shape, toFloat32(original));
    for (const { reason } of underflowedRows(original, narrowed)) throw new BoxwoodError('bad-value', reason);
    return narrowed.bytes;
  }
}

export function isArray(value: unknown): value is NdArray {
  return typeof value === 'object' && value !== null && 'dtype' in value;
}

export function arrayOfRow(row: unknown): NdArray {
  if (isArray(row) && row.shape.filter((length) => length !== 1).length <= 1) return row;
  if (!Array.isArray(row)) throw new BoxwoodError('bad-value', 'it has no vector');
  const values = new Float64Array(row.length);
  for (let column = 0; column < row.length; column++) {
    const value: unknown = row[column];
    if (typeof value !== 'number' && typeof value !== 'bigint')
      throw new BoxwoodError('bad-value', `column ${column} is not a number`);
    values[column] = Number(value);
  }
  return ndarray('float64', [row.length], values);
}

/** The type that holds an array's values. */
export function rowTypeOf({ dtype }: NdArray): RowType {
  return dtype === 'float16' || dtype === 'float32' ? dtype : 'float64';
}
