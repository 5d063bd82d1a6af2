// For formats that come a row at a time.
import type { BadItems } from '../../../base/bad-items.ts';
import { BoxwoodError, type Place } from '../../../base/errors.ts';
import { counted } from '../../../base/wording.ts';
import { toFloat16, toFloat32, toNumbers } from '../../../formats/arrays/array-values.ts';
import {
  byteLengthOf,
  elementCount,
  isFloat,
  ndarray,
  type Dtype,
  type NdArray,
} from '../../../formats/arrays/ndarray.ts';
import { WholeFloat } from '../../../formats/json/python-json.ts';
import { commonest } from '../../../formats/tables/commonest.ts';
import { idText } from '../ids-file.ts';
import { underflowedRows } from '../underflow.ts';
import { rowsPerBlock, type AnnotatedBlock, type Metadata, type Sequence } from './source.ts';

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
    this.#bytes = undefined;
    this.#ids = [];
    this.#metadata = [];
    this.#gaps = [];
    this.#rows = 0;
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

/** A row that throws when it is read is bad. */
export interface Row<T> {
  place: Place;
  read: () => T;
}

export interface VectorRow {
  id?: unknown;
  vector: unknown;
  metadata?: Metadata;
}

export async function* blocksOfRows(
  { path, dtype, dim, hasIds }: { path: string; dtype: RowType; dim: number; hasIds: boolean },
  groups: Sequence<Iterable<Row<VectorRow>>>,
  bad: BadItems,
): AsyncGenerator<AnnotatedBlock> {
  const collected = new RowBlocks(dtype, dim);
  for await (const group of groups) {
    for (const { place, read } of group) {
      let key: string | undefined;
      try {
        const { id, vector, metadata } = read();
        if (hasIds && id === '' && place.line) throw new BoxwoodError('bad-value', 'its id is empty');
        if (hasIds) key = idText(id, place.row);
        collected.add(vector, key, metadata);
      } catch (error) {
        bad.report(error, { path, key, ...place });
        collected.addGap(hasIds);
      }
      if (collected.isFull) yield* collected.take();
    }
  }
  yield* collected.take();
}

function isArray(value: unknown): value is NdArray {
  return typeof value === 'object' && value !== null && 'dtype' in value && !('items' in value);
}

function isNumber(value: unknown): boolean {
  return typeof value === 'number' || value instanceof WholeFloat;
}

export function isFlatVector(value: unknown): boolean {
  return isArray(value) ? value.shape.length === 1 : Array.isArray(value) && isNumber(value[0]);
}

/** Undefined unless it is one vector, perhaps with axes of length one around it. It reads no array. */
export function shapeOfVector(value: unknown): { dim: number; dtype: RowType; isFloat: boolean } | undefined {
  if (Array.isArray(value)) {
    if (!isNumber(value[0])) return value.length === 1 ? shapeOfVector(value[0]) : undefined;
    return { dim: value.length, dtype: 'float64', isFloat: !value.every(Number.isInteger) };
  }
  if (!isArray(value) || value.shape.length === 0 || value.shape.filter((length) => length !== 1).length > 1)
    return undefined;
  const dtype = value.dtype === 'float16' || value.dtype === 'float32' ? value.dtype : 'float64';
  return { dim: elementCount(value.shape), dtype, isFloat: isFloat(value.dtype) };
}

/** The first of the values that has the commonest dimension, so that a bad first row does not set it. */
export function usualVector(values: unknown[]): unknown {
  const dim = commonest(values.flatMap((value) => shapeOfVector(value)?.dim ?? []));
  return values.find((value) => shapeOfVector(value)?.dim === dim && dim !== undefined);
}

function arrayOfRow(row: unknown): NdArray {
  if (isArray(row) && row.shape.filter((length) => length !== 1).length <= 1) return row;
  if (!Array.isArray(row)) throw new BoxwoodError('bad-value', 'it has no vector');
  if (row.length === 1 && shapeOfVector(row[0])) return arrayOfRow(row[0]);
  const values = new Float64Array(row.length);
  for (let column = 0; column < row.length; column++) {
    const value: unknown = row[column];
    if (typeof value === 'number' || typeof value === 'bigint') values[column] = Number(value);
    else if (value instanceof WholeFloat) values[column] = value.value;
    else throw new BoxwoodError('bad-value', `column ${column} is not a number`);
  }
  return ndarray('float64', [row.length], values);
}
