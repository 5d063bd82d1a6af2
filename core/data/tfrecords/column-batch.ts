// Records as a schema sees them: for each feature, the values of all rows joined.
import type { BadItems } from '../../base/bad-items.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { bytesValues, listName } from '../../formats/tfrecord/examples.ts';
import type { Chunk } from '../../formats/tfrecord/read-records.ts';
import { KIND, type ParsedColumn } from '../../native/records.ts';
import { VARIABLE, type FeatureSpec, type FeatureType } from './schema.ts';

export type ColumnValues = Float32Array | BigInt64Array | Buffer[];

export interface Column {
  /** The number of values in each row, or `VARIABLE`. */
  length: number;
  values: ColumnValues;
  /** Row r has the values from `offsets[r]` up to `offsets[r + 1]`. */
  offsets: Uint32Array;
}

export type ColumnBatch = Map<string, Column>;

/** One row of some table. */
export interface RowRef {
  table: ColumnBatch;
  row: number;
}

/** For one feature of a chunk, which is a MiB or so of the file. */
const MAX_FILLED_VALUES = 2 ** 28;
const KIND_NAMES = Object.keys(KIND);

export function typeOfValues(values: ColumnValues): FeatureType {
  return Array.isArray(values) ? 'bytes' : values instanceof Float32Array ? 'float32' : 'int64';
}

function emptyValues(dtype: FeatureType, count: number): ColumnValues {
  if (dtype === 'bytes') return new Array<Buffer>(count).fill(Buffer.alloc(0));
  return dtype === 'float32' ? new Float32Array(count) : new BigInt64Array(count);
}

export function fixedColumn(values: ColumnValues, rows: number, length: number): Column {
  const offsets = new Uint32Array(rows + 1);
  for (let row = 0; row <= rows; row++) offsets[row] = row * length;
  return { length, values, offsets };
}

/** A view costs more than copying a few values one by one. */
const SHORT_RUN = 16;

function copyValues(from: ColumnValues, start: number, end: number, to: ColumnValues, at: number): void {
  if (Array.isArray(from) || end - start < SHORT_RUN)
    for (let index = start; index < end; index++) to[at++] = from[index];
  else (to as Float32Array).set((from as Float32Array).subarray(start, end), at);
}

/** Holds a chunk to a schema. A record with a feature of another type or length is reported, and left out of `goodRows`. */
export function columnBatchOf(
  chunk: Chunk,
  specs: FeatureSpec[],
  bad: Pick<BadItems, 'report'>,
): { table: ColumnBatch; goodRows: number[] } {
  const parsed = new Map(chunk.columns.map((column) => [column.isList ? listName(column.name) : column.name, column]));
  const problems = new Map<number, BoxwoodError>();
  const table: ColumnBatch = new Map();
  for (const spec of specs) {
    const reject = (row: number, reason: string): void => {
      if (!problems.has(row))
        problems.set(row, new BoxwoodError('shape-mismatch', reason, { ...chunk.placeOf(row), field: spec.name }));
    };
    table.set(spec.name, columnOf(parsed.get(spec.name), chunk, spec, reject));
  }
  for (const row of [...problems.keys()].sort((a, b) => a - b)) bad.report(problems.get(row));
  return { table, goodRows: problems.size > 0 ? chunk.goodRows.filter((row) => !problems.has(row)) : chunk.goodRows };
}

function columnOf(
  parsed: ParsedColumn | undefined,
  { bytes, count, placeOf }: Chunk,
  spec: FeatureSpec,
  reject: (row: number, reason: string) => void,
): Column {
  const { dtype, length } = spec;
  const offsets = new Uint32Array(count + 1);
  const isPresent = new Uint8Array(count);
  parsed?.rows.forEach((row, entry) => {
    const kind = parsed.kinds[entry];
    if (kind === KIND[dtype]) [isPresent[row], offsets[row + 1]] = [1, offsets[row + 1] + parsed.counts[entry]];
    else if (kind !== KIND.none && kind !== KIND.noSteps)
      reject(row, `it holds ${KIND_NAMES[kind]}, but the schema says ${dtype}`);
  });
  for (let row = 0; row < count; row++) offsets[row + 1] += offsets[row];
  const values = !parsed
    ? emptyValues(dtype, 0)
    : dtype === 'bytes'
      ? bytesValues(parsed, bytes)
      : dtype === 'int64'
        ? parsed.ints
        : parsed.floats;
  if (length === VARIABLE || offsets.every((offset, row) => offset === row * length)) {
    return { length, values, offsets };
  }

  if (count * length > MAX_FILLED_VALUES) {
    const reason = `records lack the ${counted(length, 'value')} that the schema says, and that many cannot be filled in`;
    throw new BoxwoodError('limit-exceeded', reason, { path: placeOf(0).path, field: spec.name });
  }
  const filled = emptyValues(dtype, count * length);
  const fallback = defaultValues(spec);
  for (let row = 0; row < count; row++) {
    const found = offsets[row + 1] - offsets[row];
    if (found === length) copyValues(values, offsets[row], offsets[row + 1], filled, row * length);
    else if (isPresent[row]) reject(row, `it has ${counted(found, 'value')}, but the schema says ${length}`);
    else if (fallback) copyValues(fallback, 0, length, filled, row * length);
  }
  return fixedColumn(filled, count, length);
}

function defaultValues({ dtype, length, default: given }: FeatureSpec): ColumnValues | undefined {
  if (!given) return undefined;
  const all = Array.from({ length }, (_, index) => given[index % given.length]);
  if (dtype === 'bytes') return all.map((text) => Buffer.from(String(text)));
  return dtype === 'float32' ? Float32Array.from(all, Number) : BigInt64Array.from(all, BigInt);
}

/** A new table of the given rows, which may come from several tables with the same columns. */
export function gatherRows(rows: readonly RowRef[]): ColumnBatch {
  const gathered: ColumnBatch = new Map();
  for (const [name, { length, values: example }] of rows[0].table) {
    const columns = rows.map(({ table }) => table.get(name) as Column);
    const offsets = new Uint32Array(rows.length + 1);
    rows.forEach(({ row }, index) => {
      offsets[index + 1] = offsets[index] + columns[index].offsets[row + 1] - columns[index].offsets[row];
    });
    const values = emptyValues(typeOfValues(example), offsets[rows.length]);
    rows.forEach(({ row }, index) => {
      const from = columns[index];
      copyValues(from.values, from.offsets[row], from.offsets[row + 1], values, offsets[index]);
    });
    gathered.set(name, { length, values, offsets });
  }
  return gathered;
}

export function valuesAt({ values, offsets }: Column, row: number): ColumnValues {
  return Array.isArray(values)
    ? values.slice(offsets[row], offsets[row + 1])
    : values.subarray(offsets[row], offsets[row + 1]);
}
