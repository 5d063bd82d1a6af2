// CSV, TSV, JSON, JSON Lines and Parquet files, all seen as rows with named columns.
import type { Context } from '../../../base/context.ts';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { readJsonLineBatches } from '../../../formats/json/json-lines.ts';
import { parseItem, readJsonBatches, type JsonBatch, type JsonOutline } from '../../../formats/json/json-outline.ts';
import type { PyDict } from '../../../formats/json/python-json.ts';
import type { CsvFile, CsvReading } from '../../../formats/tables/csv.ts';
import { openParquet, readRowGroups } from '../../../formats/tables/parquet.ts';
import { distinctNames, isKnownColumn, sameName } from './columns.ts';
import { toPyValue } from './rows.ts';
import type { SourceChoice } from './source.ts';
import type { RowBatch, Table, TableReading } from './table.ts';

export const SAMPLE_ROWS = 50;
export const ROWS_PER_BATCH = 2048;

export async function csvTable(path: string, choice: SourceChoice): Promise<Table | undefined> {
  const { openCsv, readCsvRows, checkedCells } = await import('../../../formats/tables/csv.ts');
  const named = [choice.idField, choice.textField, choice.imageField].filter((name) => name && /\D/.test(name));
  const file = await openCsv(path, (cell) => isKnownColumn(cell) || named.some((name) => sameName(name ?? '', cell)));
  if (!file) return undefined;
  const columns = Array.from({ length: file.width }, (_, column) => file.header?.[column] || String(column + 1));
  async function* batches(reading?: CsvReading): AsyncGenerator<RowBatch & { kind: 'cells' }> {
    for await (const rows of readCsvRows(file as CsvFile, reading)) {
      const cells = rows.map((row) => {
        try {
          return checkedCells(file as CsvFile, row);
        } catch (error) {
          return (error as BoxwoodError).toData();
        }
      });
      const numbers = Uint32Array.from(rows, ({ line }) => line);
      yield { kind: 'cells', columns, cells, places: { path, unit: 'line', numbers } };
    }
  }
  const rows = ((await firstOf(batches()))?.cells ?? []).slice(0, SAMPLE_ROWS).filter((row) => Array.isArray(row));
  return {
    container: file.separator === '\t' ? 'TSV' : 'CSV',
    columns,
    hasHeader: Boolean(file.header),
    sample: rows.map((row) => new Map(columns.map((name, column) => [name, row[column]]))),
    batches: ({ warn }, reading) => batches({ ...reading, warn }),
  };
}

export function jsonLinesTable(path: string): Promise<Table> {
  return objectTable('JSON Lines', undefined, (reading) => readJsonLineBatches(path, reading));
}

/** The document's list of objects. Of several, the longest among those with a column for the text. */
export async function jsonTable({ lists }: JsonOutline, isText: (name: string) => boolean): Promise<Table | undefined> {
  const all = [...lists.values()].filter(({ first }) => first instanceof Map).sort((a, b) => b.count - a.count);
  const list = all.find(({ first }) => [...(first as PyDict).keys()].some(isText)) ?? all.at(0);
  return list && objectTable('JSON', list.count, () => readJsonBatches(list));
}

async function objectTable(
  container: string,
  rowCount: number | undefined,
  read: (reading: CsvReading) => AsyncIterable<JsonBatch>,
): Promise<Table> {
  const first = await firstOf(read({}));
  const sample: PyDict[] = [];
  let fault: unknown;
  for (let index = 0; first && index < Math.min(SAMPLE_ROWS, first.ends.length); index++) {
    try {
      const item = parseItem(first, index);
      if (item instanceof Map) sample.push(item);
    } catch (error) {
      fault ??= error; // The build reports it in its turn.
    }
  }
  if (sample.length === 0 && fault instanceof BoxwoodError) throw fault;
  async function* batches({ warn }: Context, reading?: TableReading): AsyncGenerator<RowBatch> {
    for await (const batch of read({ ...reading, warn }))
      yield { kind: 'objects', batch, isLineWise: rowCount === undefined };
  }
  const columns = distinctNames(sample.flatMap((row) => [...row.keys()]));
  return { container, columns, hasHeader: true, sample, rowCount, batches };
}

export async function parquetTable(path: string): Promise<Table> {
  const file = await openParquet(path);
  const light = file.columns
    .filter(({ type, isList }) => !/STRUCT|BYTE_ARRAY/.test(type) && !(isList && /FLOAT|DOUBLE/.test(type)))
    .map(({ name }) => name);
  async function* batches(columns: string[]): AsyncGenerator<RowBatch & { kind: 'cells' }> {
    for await (const group of readRowGroups(file, columns)) {
      for (let start = 0; start < group.rowCount; start += ROWS_PER_BATCH) {
        const length = Math.min(ROWS_PER_BATCH, group.rowCount - start);
        const cells = Array.from({ length }, (_, row) =>
          at({ path }, () => group.columns.map((values) => toPyValue(values[start + row]))),
        );
        const numbers = Uint32Array.from({ length }, (_, row) => group.firstRow + start + row);
        yield { kind: 'cells', columns, cells, places: { path, unit: 'row', numbers } };
      }
    }
  }
  const rows = ((await firstOf(batches(light)))?.cells ?? []).slice(0, SAMPLE_ROWS).filter((row) => Array.isArray(row));
  return {
    container: 'Parquet',
    columns: file.columns.map(({ name }) => name),
    hasHeader: true,
    sample: rows.map((row) => new Map(light.map((name, column) => [name, row[column]]))),
    rowCount: file.rowCount,
    batches: (_context, reading) => batches(reading?.wanted ?? light),
  };
}

async function firstOf<T>(items: AsyncIterable<T>): Promise<T | undefined> {
  for await (const item of items) return item;
  return undefined;
}
