import type { Context } from '../../../base/context.ts';
import type { ErrorData, Place } from '../../../base/errors.ts';
import type { JsonBatch } from '../../../formats/json/json-outline.ts';
import type { PyDict, PyValue } from '../../../formats/json/python-json.ts';
import type { CsvReading } from '../../../formats/tables/csv.ts';

export interface ItemPlaces {
  path: string;
  unit: 'line' | 'row';
  numbers: Uint32Array;
}

export function placeAt({ path, unit, numbers }: ItemPlaces, index: number): Place {
  return { path, [unit]: numbers[index] };
}

export type RowBatch =
  | { kind: 'objects'; batch: JsonBatch; isLineWise: boolean }
  /** A row that does not fit the columns is its error. */
  | { kind: 'cells'; columns: string[]; cells: (PyValue[] | ErrorData)[]; places: ItemPlaces };

export interface TableReading extends Omit<CsvReading, 'warn'> {
  /** Spares reading other columns, where the format allows that. */
  wanted?: string[];
}

export interface Table {
  /** `CSV`, `JSON Lines`, … */
  container: string;
  /** Without a header they are `1`, `2`, … */
  columns: string[];
  hasHeader: boolean;
  /** The first rows. Parquet's binary, struct and float-list columns are left out. */
  sample: PyDict[];
  rowCount?: number;
  batches(context: Context, reading?: TableReading): AsyncIterable<RowBatch> | Iterable<RowBatch>;
}
