// Batches of a table's rows, as they travel to the threads that read them.
import type { Context } from '../../base/context.ts';
import { BoxwoodError, type ErrorData } from '../../base/errors.ts';
import type { JsonBatch } from '../../formats/json-outline.ts';
import { MAX_JSON_DEPTH, type PyDict, type PyValue } from '../../formats/python-json.ts';
import { ROW_NUMBER } from '../tasks.ts';
import { sameName } from './columns.ts';
import { idIn, idText, objectReader } from './items.ts';
import type { BatchReader, Example, Mapping, RecognizedSource } from './source.ts';
import type { Table } from './tables.ts';

export type RowBatch =
  | { kind: 'objects'; batch: JsonBatch; isLineWise: boolean }
  /** A row that does not fit the columns is its error. */
  | { kind: 'cells'; columns: string[]; cells: (PyValue[] | ErrorData)[]; places: BatchReader['places'] };

export interface TableBatch {
  rows: RowBatch;
  /** The number of the first row, counted over all files. */
  firstRow: number;
  /** Which of the files it is from. */
  file: number;
  mapping: Mapping;
}

export function rowCountOf(rows: RowBatch): number {
  return rows.kind === 'objects' ? rows.batch.ends.length : rows.cells.length;
}

export async function* tableBatches(
  files: RecognizedSource[],
  context: Context,
  wantedOf?: (file: RecognizedSource) => string[],
): AsyncGenerator<TableBatch> {
  let firstRow = 0;
  for (const [file, source] of files.entries()) {
    for await (const rows of (source.table as Table).batches(context, wantedOf?.(source))) {
      const count = rowCountOf(rows); // Its buffers move to another thread.
      yield { rows, firstRow, file, mapping: source.mapping ?? {} };
      firstRow += count;
    }
  }
}

export function totalOf(files: RecognizedSource[]): number | undefined {
  return files.reduce((sum, { count }) => sum + (count ?? NaN), 0) || undefined;
}

/** A row's mapped columns are spelled as in the mapping, whatever their letter case in that row. */
export function rowReader(
  { rows, firstRow, mapping }: TableBatch,
  toExamples: (row: PyDict, id: string) => Example[],
): BatchReader {
  const idColumn = mapping.id ?? ROW_NUMBER;
  const columns = Object.values(mapping).filter((name): name is string => Boolean(name) && name !== ROW_NUMBER);
  function read(row: PyDict, index: number): Example[] {
    if (row.size === 0) return []; // An empty row.
    for (const name of columns) {
      const spelling = row.has(name) ? undefined : [...row.keys()].find((key) => sameName(key, name));
      if (spelling !== undefined) row.set(name, row.get(spelling) as PyValue);
    }
    return toExamples(row, idColumn === ROW_NUMBER ? String(firstRow + index) : idIn(row, idColumn).trim());
  }
  if (rows.kind === 'objects') return { ...objectReader(rows.batch, idColumn, read), isLineWise: rows.isLineWise };
  return {
    count: rows.cells.length,
    places: rows.places,
    read(index: number): Example[] {
      const cells = rows.cells[index];
      if (!Array.isArray(cells)) throw BoxwoodError.fromData(cells);
      return read(new Map(rows.columns.map((name, column) => [name, cells[column]])), index);
    },
    idOf(index: number): string | undefined {
      const cells = rows.cells[index];
      return (Array.isArray(cells) && idText(cells[rows.columns.indexOf(idColumn)])) || undefined;
    },
  };
}

/** What Parquet or a pickle gives, as JSON's values. Bytes are left out. */
export function toPyValue(value: unknown, depth = 0): PyValue {
  if (depth > MAX_JSON_DEPTH) throw new BoxwoodError('limit-exceeded', `a value nests over ${MAX_JSON_DEPTH} levels`);
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (value === undefined || value === null || value instanceof Uint8Array) return null;
  if (typeof value !== 'object') return value as PyValue;
  if (value instanceof Date) return value.toJSON();
  if (Symbol.iterator in value && !(value instanceof Map))
    return Array.from(value as Iterable<unknown>, (item) => toPyValue(item, depth + 1));
  const members: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return new Map(members.map(([name, item]) => [String(name), toPyValue(item, depth + 1)]));
}
