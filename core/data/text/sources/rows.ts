// Batches of a table's rows, as they travel to the threads that read them.
import { basename } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { counted } from '../../../base/wording.ts';
import { PassedOverList } from '../../../base/passed-over.ts';
import type { PyDict } from '../../../formats/json/python-json.ts';
import { sameName } from '../../../formats/tables/column-names.ts';
import { rootOf, valueAt } from '../../../formats/tables/field-path.ts';
import { ROW_NUMBER } from '../tasks.ts';
import { columnNamed, fieldsOf, type ColumnGuess } from './columns.ts';
import { idIn, idText } from './items.ts';
import type {
  BatchReader,
  Example,
  Mapping,
  OpenSource,
  Recognition,
  RecognizedSource,
  SourceOptions,
} from './source.ts';
import { chosenSplits, otherSplit } from './splits.ts';
import { placeAt, placesOf, rowAt, rowCountOf, type RowBatch, type Table } from '../../../formats/tables/table.ts';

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
  /** Every column or path that is read, and those of the texts. */
  fields: string[];
  texts: string[];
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
  perImage?: number;
}

export async function* tableBatches(
  files: RecognizedSource[],
  { passedOver, splits, isNarrow, perImage = 1 }: TableChoice,
  context: Context,
): AsyncGenerator<TableBatch> {
  let firstRow = 0;
  for (const [file, source] of files.entries()) {
    const { path, mapping = {} } = source;
    const table = source.table as Table;
    const filters = { split: columnNamed(table, 'split'), status: columnNamed(table, 'status') };
    const fields = Object.values({ ...mapping, ...filters })
      .flatMap((entry) => fieldsOf(table, entry))
      .filter((name) => name !== ROW_NUMBER);
    const texts = fieldsOf(table, mapping.text);
    const used = fields.map((field) => rootOf(field, table.columns));
    const hasPaths = fields.some((field) => !table.columns.includes(field));
    const wanted = isNarrow
      ? table.columns.filter((name) => used.includes(name))
      : hasPaths
        ? table.columns
        : undefined;
    const isPositional = mapping.image === ROW_NUMBER;
    let firstRowOfFile = 0;
    let firstLine = Infinity;
    let lastLine = 0;
    for await (const rows of table.batches(context, { wanted, passedOver, isPositional })) {
      const count = rowCountOf(rows); // Its buffers move to another thread.
      if (rows.kind === 'cells') {
        [firstLine, lastLine] = [Math.min(firstLine, rows.places.numbers[0]), rows.places.numbers[count - 1]];
      }
      yield { rows, firstRow, file, firstRowOfFile, mapping, fields, texts, filters, splits };
      firstRow += count;
      firstRowOfFile += count;
    }
    if (firstRowOfFile % perImage !== 0) {
      const reason = `it has ${counted(firstRowOfFile, 'row')}, which is not ${perImage} for each image`;
      throw new BoxwoodError('shape-mismatch', reason, { path });
    }
    const gap = isPositional && table.container !== 'plain-text' && firstGap(passedOver, path, firstLine, lastLine);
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

/** What all layouts that come as tables say of a file. */
export function tableRecognition(table: Table, title: string, guess: ColumnGuess): Recognition {
  return { title, count: table.rowCount, hasSplits: columnNamed(table, 'split') !== undefined, ...guess };
}

/** What all layouts that come as tables are opened with. */
export function openTables(
  files: RecognizedSource[],
  options: SourceOptions & Pick<TableChoice, 'isNarrow'>,
  context: Context,
): OpenSource<undefined, TableBatch> {
  const withSplits = files.find(({ hasSplits }) => hasSplits);
  const splits = withSplits && chosenSplits(withSplits, options, context);
  const total = (!splits && files.reduce((sum, { count }) => sum + (count ?? NaN), 0)) || undefined;
  return { setup: undefined, total, batches: tableBatches(files, { ...options, splits }, context) };
}

/**
 * A row's mapped fields are under their names in the mapping, whatever their letter case in that row. `toExamples` may
 * give the reason why a row holds no text.
 */
export function rowReader<Item = Example>(
  batch: TableBatch,
  toExamples: (row: PyDict, id: string, rowNumber: number) => Item[] | string,
): BatchReader<Item> {
  const { rows, firstRow, firstRowOfFile, mapping, fields } = batch;
  const { id = ROW_NUMBER } = mapping;
  // An id inside a list is a text's, not the row's.
  const hasId = id !== ROW_NUMBER && !id.includes('[]');
  const passedOver = new PassedOverList();
  const splitsMet = new Set<string>();
  const places = placesOf(rows);
  function mappedRow(index: number): PyDict {
    const row = rowAt(rows, index);
    for (const name of fields) {
      if (row.has(name) || name.includes('[]')) continue;
      const value = valueAt(row, name) ?? valueAt(row, row.keys().find((key) => sameName(key, name)) ?? name);
      if (value !== undefined) row.set(name, value);
    }
    return row;
  }
  return {
    count: places.numbers.length,
    places,
    passedOver,
    splitsMet,
    isLineWise: rows.kind === 'objects' && rows.isLineWise,
    read(index: number): Item[] {
      const row = mappedRow(index);
      const rowNumber = firstRow + index;
      const read =
        whyLeftOut(row, batch, splitsMet) ||
        toExamples(row, hasId ? idIn(row, id).trim() : String(rowNumber), rowNumber);
      if (typeof read !== 'string') return read;
      // A JSON document may be all one line.
      const isDocument = rows.kind === 'objects' && !rows.isLineWise;
      passedOver.add(read, isDocument ? { path: places.path, row: firstRowOfFile + index } : placeAt(places, index));
      return [];
    },
    idOf: (index) => idText(mappedRow(index).get(id)) || undefined,
  };
}

function whyLeftOut(row: PyDict, { rows, filters, splits }: TableBatch, met: Set<string>): string | undefined {
  const isDelimited = rows.kind === 'cells' && rows.places.unit === 'line';
  if (row.size === 0 || (isDelimited && row.values().every((cell) => cell === ''))) return 'blank';
  const status = filters.status && row.get(filters.status);
  if (typeof status === 'string' && FAILED.test(status)) return status;
  return filters.split && otherSplit(row.get(filters.split), splits, met);
}
