// For formats that come a row at a time.
import type { BadItems } from '../../../base/bad-items.ts';
import { BoxwoodError, type Place } from '../../../base/errors.ts';
import { counted } from '../../../base/wording.ts';
import { toNumbers } from '../../../formats/arrays/array-values.ts';
import { elementCount, isFloat, ndarray, type Dtype, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { asArray } from '../../../formats/bags/bag.ts';
import { WholeFloat } from '../../../formats/json/python-json.ts';
import { commonest } from '../../../formats/tables/commonest.ts';
import { idText } from '../ids-file.ts';
import { asType, underflowedRows } from '../underflow.ts';
import { rowsPerBlock, type AnnotatedBlock, type Metadata, type Sequence } from './source.ts';

export type RowType = Extract<Dtype, `float${string}`>;

export function raggedRow(found: number, dim: number): BoxwoodError {
  return new BoxwoodError('dimension-mismatch', `it has ${counted(found, 'value')}, but the other rows have ${dim}`);
}

/** Collects rows into blocks. */
export class RowBlocks {
  readonly #dtype: RowType;
  readonly #dim: number;
  readonly #capacity: number;
  #bytes: Uint8Array | undefined;
  #notes: { ids?: string[]; metadata?: Metadata[]; gaps?: number[] } = {};
  #rows = 0;

  constructor(dtype: RowType, dim: number) {
    this.#dtype = dtype;
    this.#dim = dim;
    this.#capacity = rowsPerBlock(dtype, dim);
  }

  get isFull(): boolean {
    return this.#rows === this.#capacity;
  }

  /** A bad row throws, and adds nothing. */
  add(row: unknown, id?: string, metadata?: Metadata): void {
    const bytes = bytesOfRow(row, this.#dtype, this.#dim);
    (this.#bytes ??= new Uint8Array(this.#capacity * bytes.length)).set(bytes, this.#rows++ * bytes.length);
    if (id !== undefined) (this.#notes.ids ??= []).push(id);
    if (metadata) (this.#notes.metadata ??= [])[this.#rows - 1] = metadata;
  }

  /** Holds the place of a row that was reported as bad. */
  addGap(hasIds: boolean): void {
    (this.#notes.gaps ??= []).push(this.#rows);
    this.add(ndarray('float32', [this.#dim], new Float32Array(this.#dim)), hasIds ? '' : undefined);
  }

  /** The block so far, unless it is empty. */
  *take(): Generator<AnnotatedBlock> {
    if (!this.#bytes) return;
    const bytes = this.#bytes.subarray(0, (this.#bytes.length / this.#capacity) * this.#rows);
    const block = { vectors: ndarray(this.#dtype, [this.#rows, this.#dim], bytes), ...this.#notes };
    this.#bytes = undefined;
    this.#notes = {};
    this.#rows = 0;
    yield block;
  }
}

/** `row` is an array or a list of numbers. It throws for one that is no vector of `dim` values that `dtype` holds. */
export function bytesOfRow(row: unknown, dtype: RowType, dim: number): Uint8Array {
  const array = arrayOfRow(row);
  if (elementCount(array.shape) !== dim) throw raggedRow(elementCount(array.shape), dim);
  if (array.dtype === dtype) return array.bytes;
  if (dtype === 'float64') return new Uint8Array(new Float64Array(toNumbers(array)).buffer);
  const original = { ...array, shape: [1, dim] };
  const narrowed = asType(original, dtype);
  for (const { reason } of underflowedRows(original, narrowed)) throw new BoxwoodError('bad-value', reason);
  return narrowed.bytes;
}

export interface Row<T> {
  place: Place;
  /** Of a dict's entry. */
  key?: unknown;
  /** It throws for a bad row. */
  read: () => T;
}

export interface VectorRow {
  id?: unknown;
  vector: unknown;
  metadata?: Metadata;
}

/** Each row is read before the next is asked for. A bad one is reported, and leaves a gap. */
export async function* blocksOfRows<T>(
  { path, dtype, dim, hasIds }: { path: string; dtype: RowType; dim: number; hasIds: boolean },
  groups: Sequence<Iterable<Row<T>>>,
  split: (item: T, key: unknown) => VectorRow,
  bad: BadItems,
): AsyncGenerator<AnnotatedBlock> {
  const collected = new RowBlocks(dtype, dim);
  for await (const group of groups) {
    for (const { place, key: entry, read } of group) {
      let key: string | undefined;
      try {
        const { id, vector, metadata } = split(read(), entry);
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
  return asArray(value) !== undefined;
}

/** Axes of length one do not count. */
function hasOneAxis({ shape }: NdArray): boolean {
  return shape.length === 1 || shape.filter((length) => length !== 1).length <= 1;
}

export function isNumber(value: unknown): boolean {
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
  if (!isArray(value) || value.shape.length === 0 || !hasOneAxis(value)) return undefined;
  const dtype = value.dtype === 'float16' || value.dtype === 'float32' ? value.dtype : 'float64';
  return { dim: elementCount(value.shape), dtype, isFloat: isFloat(value.dtype) };
}

/** The first of the values that has the commonest dimension, so that a bad first row does not set it. */
export function usualVector(values: unknown[]): unknown {
  const dim = commonest(values.flatMap((value) => shapeOfVector(value)?.dim ?? []));
  return values.find((value) => shapeOfVector(value)?.dim === dim && dim !== undefined);
}

function arrayOfRow(row: unknown): NdArray {
  if (isArray(row) && hasOneAxis(row)) return row;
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
