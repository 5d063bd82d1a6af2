// Rows with named, possibly nested fields, whatever file holds them. `openTable` makes one of a file.
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError, toBoxwoodError, type ErrorData, type Place } from '../../base/errors.ts';
import { itemPlaces, parseItem, type ItemPlaces, type JsonBatch } from '../json/json-outline.ts';
import { stringifyPythonJson, type PyDict, type PyValue } from '../json/python-json.ts';
import type { Cell } from './cells.ts';
import type { CsvReading } from './csv.ts';

export type { ItemPlaces };

export const SAMPLE_ROWS = 50;
const ROWS_PER_BATCH = 2048;

export interface Table {
  container: 'CSV' | 'TSV' | 'JSON' | 'JSON Lines' | 'Parquet' | 'pickled' | 'plain-text' | 'TFRecord';
  /** Without a header they are `1`, `2`, … In JSON they are those of the first rows, and later rows may have more. */
  columns: string[];
  hasHeader: boolean;
  /** The first rows, without Parquet's photos and vectors. */
  sample: PyDict[];
  rowCount?: number;
  /** For threads, to which a batch can be sent unparsed. `readRows` is simpler. */
  batches(context: Context, reading?: TableReading): AsyncIterable<RowBatch> | Iterable<RowBatch>;
}

export interface TableReading extends Pick<CsvReading, 'passedOver' | 'isPositional'> {
  /** Spares reading other columns, where the format allows that. Parquet's default is its flat ones. */
  wanted?: string[];
}

/** What the caller looks for, which settles a doubtful header and the choice among a document's lists. */
export interface TableHints {
  isColumnName?: (name: string) => boolean;
  /** The column that the rows are read for, such as a caption or a vector. */
  isMainColumn?: (name: string) => boolean;
  /** Whether a document's key names an item, as in `{"1.jpg": "a dog"}`. */
  isItemName?: (name: string) => boolean;
  /** For `readRows`: bytes that are no UTF-8, such as a photo's, stay bytes. Otherwise they are null. */
  keepsBytes?: boolean;
}

export type RowBatch =
  | { kind: 'objects'; batch: JsonBatch; isLineWise: boolean }
  /** A row that does not fit the columns is its error. In a pickle, a row may lack a column. */
  | { kind: 'cells'; columns: string[]; cells: ((PyValue | undefined)[] | ErrorData)[]; places: ItemPlaces };

export function rowCountOf(rows: RowBatch): number {
  return rows.kind === 'objects' ? rows.batch.ends.length : rows.cells.length;
}

export function placesOf(rows: RowBatch): ItemPlaces {
  return rows.kind === 'objects' ? itemPlaces(rows.batch) : rows.places;
}

export function placeAt({ path, unit, numbers }: ItemPlaces, index: number): Place {
  return { path, [unit]: numbers[index] };
}

/** For a batch of cells, in which a bad row is its error. */
export function cellsOrError<T>(read: () => T[]): T[] | ErrorData {
  try {
    return read();
  } catch (error) {
    return toBoxwoodError(error).toData();
  }
}

/** It throws for a row that cannot be read. */
export function rowAt(rows: RowBatch, index: number): PyDict {
  if (rows.kind === 'objects') return requireObject(parseItem(rows.batch, index));
  const cells = rows.cells[index];
  if (!Array.isArray(cells)) throw BoxwoodError.fromData(cells);
  const row: PyDict = new Map();
  for (const [column, cell] of cells.entries()) if (cell !== undefined) row.set(rows.columns[column], cell);
  return row;
}

export function requireObject(item: PyValue): PyDict {
  if (item instanceof Map) return item;
  throw new BoxwoodError('bad-value', `${stringifyPythonJson(item).slice(0, 60)} is not an object`);
}

/** Every row, with all columns unless some are `wanted`. A bad row throws when it is read, so a caller can go on. */
export async function* readRows(
  table: Table,
  context: Context,
  reading?: TableReading,
): AsyncGenerator<{ place: Place; read(): Map<string, Cell> }> {
  for await (const rows of table.batches(context, { wanted: table.columns, ...reading })) {
    const places = placesOf(rows);
    for (let index = 0; index < places.numbers.length; index++) {
      const place = placeAt(places, index);
      yield { place, read: () => at(place, () => rowAt(rows, index)) };
    }
  }
}

/** Batches of the rows [start, end) of a file that has no lines. */
export function* numberedBatches(
  { path, columns, start, end }: { path: string; columns: string[]; start: number; end: number },
  cellsAt: (row: number) => (PyValue | undefined)[] | ErrorData,
): Generator<RowBatch> {
  for (let first = start; first < end; first += ROWS_PER_BATCH) {
    const numbers = Uint32Array.from({ length: Math.min(ROWS_PER_BATCH, end - first) }, (_, row) => first + row);
    yield { kind: 'cells', columns, cells: Array.from(numbers, cellsAt), places: { path, unit: 'row', numbers } };
  }
}

/** The first rows that can be read. A build reports the others in their turn. */
export async function sampleOf(batches: AsyncIterable<RowBatch> | Iterable<RowBatch>): Promise<PyDict[]> {
  const sample: PyDict[] = [];
  let fault: BoxwoodError | undefined;
  for await (const rows of batches) {
    for (let index = 0; index < Math.min(SAMPLE_ROWS, rowCountOf(rows)); index++) {
      try {
        sample.push(rowAt(rows, index));
      } catch (error) {
        fault ??= error as BoxwoodError;
      }
    }
    break;
  }
  if (sample.length === 0 && fault && /bad-json|limit-exceeded/.test(fault.code)) throw fault;
  return sample;
}
