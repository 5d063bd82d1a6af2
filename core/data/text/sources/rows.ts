// Batches of a table's rows, as they travel to the threads that read them.
import { basename } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { PassedOverList } from '../../../base/passed-over.ts';
import { MAX_JSON_DEPTH, type PyDict, type PyValue } from '../../../formats/json/python-json.ts';
import { ROW_NUMBER } from '../tasks.ts';
import { columnNamed, sameName } from './columns.ts';
import { idIn, idText, objectReader } from './items.ts';
import type { BatchReader, Example, Mapping, RecognizedSource, SourceOptions } from './source.ts';
import { chosenSplits, otherSplit } from './splits.ts';
import { placeAt, type RowBatch, type Table } from './table.ts';

/** As img2dataset marks the rows for which it has no image. */
const FAILED = /^failed_to_\w+$/;

export interface TableBatch {
  rows: RowBatch;
  /** The number of the first row, counted over all files. */
  firstRow: number;
  /** Which of the files it is from. */
  file: number;
  /** The number of the first row in that file. */
  firstRowOfFile: number;
  mapping: Mapping;
  /** The columns that say which rows to leave out. */
  filters: { split?: string; status?: string };
  splits?: string[];
}

export interface TableChoice {
  passedOver: PassedOverList;
  /** Undefined stands for all. */
  splits?: string[];
  /** Whether the columns that have no role may stay unread. */
  isNarrow?: boolean;
}

export function rowCountOf(rows: RowBatch): number {
  return rows.kind === 'objects' ? rows.batch.ends.length : rows.cells.length;
}

export async function* tableBatches(
  files: RecognizedSource[],
  { passedOver, splits, isNarrow }: TableChoice,
  context: Context,
): AsyncGenerator<TableBatch> {
  let firstRow = 0;
  for (const [file, source] of files.entries()) {
    const { path, mapping = {} } = source;
    const table = source.table as Table;
    const filters = { split: columnNamed(table, 'split'), status: columnNamed(table, 'status') };
    const used = Object.values({ ...mapping, ...filters });
    const wanted = isNarrow ? table.columns.filter((name) => used.includes(name)) : undefined;
    const isPositional = mapping.image === ROW_NUMBER;
    let firstRowOfFile = 0;
    let [firstLine, lastLine] = [Infinity, 0];
    for await (const rows of table.batches(context, { wanted, passedOver, isPositional })) {
      const count = rowCountOf(rows); // Its buffers move to another thread.
      if (rows.kind === 'cells') {
        [firstLine, lastLine] = [Math.min(firstLine, rows.places.numbers[0]), rows.places.numbers[count - 1]];
      }
      yield { rows, firstRow, file, firstRowOfFile, mapping, filters, splits };
      firstRow += count;
      firstRowOfFile += count;
    }
    const gap = isPositional && firstGap(passedOver, path, firstLine, lastLine);
    if (gap) {
      context.warn(
        `${basename(path)}, line ${gap}, is no row and took no image's number. If a row was lost there, every later text is on the wrong image`,
      );
    }
  }
}

/** The first blank line or comment between two lines. */
function firstGap({ entries }: PassedOverList, path: string, after: number, before: number): number | undefined {
  const gaps = entries.filter((entry) => entry.path === path && /^(blank|comment)$/.test(entry.cause));
  return gaps.flatMap(({ ranges }) => ranges).find(([line]) => line > after && line < before)?.[0];
}

/** What all layouts that come as tables are opened with. */
export function openTables(
  files: RecognizedSource[],
  options: SourceOptions & Pick<TableChoice, 'isNarrow'>,
  context: Context,
): { total?: number; batches: AsyncIterable<TableBatch> } {
  const withSplits = files.find(({ hasSplits }) => hasSplits);
  const splits = withSplits && chosenSplits(withSplits, options, context);
  return { total: splits ? undefined : totalOf(files), batches: tableBatches(files, { ...options, splits }, context) };
}

function totalOf(files: RecognizedSource[]): number | undefined {
  return files.reduce((sum, { count }) => sum + (count ?? NaN), 0) || undefined;
}

/** A row's mapped columns are spelled as in the mapping, whatever their letter case in that row. */
export function rowReader(batch: TableBatch, toExamples: (row: PyDict, id: string) => Example[]): BatchReader {
  const { rows, firstRow, firstRowOfFile, mapping, filters } = batch;
  const idColumn = mapping.id ?? ROW_NUMBER;
  const columns = Object.values({ ...mapping, ...filters }).filter((name) => name && name !== ROW_NUMBER);
  const passedOver = new PassedOverList();
  function read(row: PyDict, index: number): Example[] {
    for (const name of columns) {
      const spelling = row.has(name) ? undefined : [...row.keys()].find((key) => sameName(key, name));
      if (spelling !== undefined) row.set(name, row.get(spelling) as PyValue);
    }
    const cause = whyLeftOut(row, batch);
    if (!cause) return toExamples(row, idColumn === ROW_NUMBER ? String(firstRow + index) : idIn(row, idColumn).trim());
    // A JSON document may be all one line.
    const isDocument = rows.kind === 'objects' && !rows.isLineWise;
    const { places } = reader;
    passedOver.add(cause, isDocument ? { path: places.path, row: firstRowOfFile + index } : placeAt(places, index));
    return [];
  }
  const reader =
    rows.kind === 'objects'
      ? { ...objectReader(rows.batch, idColumn, read), isLineWise: rows.isLineWise }
      : cellReader(rows, idColumn, read);
  return { ...reader, passedOver };
}

function whyLeftOut(row: PyDict, { rows, filters, splits }: TableBatch): string | undefined {
  const isDelimited = rows.kind === 'cells' && rows.places.unit === 'line';
  if (row.values().every((cell) => isDelimited && cell === '')) return 'blank';
  const status = filters.status && row.get(filters.status);
  if (typeof status === 'string' && FAILED.test(status)) return status;
  return filters.split && otherSplit(row.get(filters.split), splits);
}

function cellReader(
  rows: RowBatch & { kind: 'cells' },
  idColumn: string,
  read: (row: PyDict, index: number) => Example[],
): BatchReader {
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
