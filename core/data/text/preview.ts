// What a file of annotations holds and how a build would read it, for `inspect` and the import form.
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { toBoxwoodError, type ErrorData } from '../../base/errors.ts';
import { PassedOverList, type PassedOver } from '../../base/passed-over.ts';
import { stringifyPythonJson, type PyDict, type PyValue } from '../../formats/json/python-json.ts';
import { listsTexts, textsIn } from './sources/any-table.ts';
import { recognizeFile } from './sources/formats.ts';
import { objectsIn } from './sources/items.ts';
import { rowReader, tableBatches, type TableBatch } from './sources/rows.ts';
import type { Mapping, RecognizedFile, SourceChoice } from './sources/source.ts';
import { placeAt, rowCountOf } from '../../formats/tables/table.ts';
import type { TextTask } from './tasks.ts';

const LONGEST_CELL = 300;
/** A preview answers at once, also for a table of millions. */
const MOST_ROWS_CHECKED = 50_000;

export interface TextPreview {
  /** Such as `captions in a CSV table`. */
  format: string;
  task: TextTask;
  columns: string[];
  /** Without a header the columns are `1`, `2`, … */
  hasHeader: boolean;
  /** The first rows, as text. */
  rows: string[][];
  /** `#` stands for the row's number. */
  mapping: Mapping;
  /** False for layouts whose fields are fixed. */
  takesFields: boolean;
  /** Whether `split` chooses among its texts. */
  hasSplits: boolean;
  /** Why it cannot be built with this mapping. */
  problem?: Pick<ErrorData, 'code' | 'message' | 'hint'>;
}

/** What a build would make of a table's lines. */
export interface LineReport {
  passedOver: PassedOver[];
  /** The rows that cannot be read. */
  badRows: SkippedItem[];
  /** How many rows the two lists cover. Absent if they cover all. */
  rowsChecked?: number;
}

export async function previewFile(
  path: string,
  options: SourceChoice & { rows: number },
  context: Context,
): Promise<TextPreview & LineReport> {
  const file = await recognizeFile(path, options, context);
  const passedOver = new PassedOverList();
  const bad = new BadItems(true);
  let rowsChecked: number | undefined;
  let { problem } = file;
  try {
    if (file.table && file.format.takesFields) rowsChecked = await checkRows(file, passedOver, bad, context);
  } catch (error) {
    if (toBoxwoodError(error).code !== 'ambiguous') throw error;
    problem ??= error as Error;
  }
  const preview = previewOf({ ...file, problem }, options.rows);
  return { ...preview, passedOver: passedOver.entries, badRows: bad.skipped, rowsChecked };
}

/** Gives the number of rows read if it stopped before the end. */
async function checkRows(
  file: RecognizedFile,
  passedOver: PassedOverList,
  bad: BadItems,
  context: Context,
): Promise<number | undefined> {
  for await (const batch of tableBatches([file], { passedOver, isNarrow: true }, context)) {
    if (batch.firstRow >= MOST_ROWS_CHECKED) return batch.firstRow;
    await checkpoint(context);
    passedOver.merge(visitRows(batch, bad));
  }
  return undefined;
}

/** Reads each row as a build would. Returns the rows that were passed over. */
function visitRows(batch: TableBatch, bad: BadItems, visit?: (row: PyDict) => void): PassedOver[] {
  const reader = rowReader(batch, (row) => {
    visit?.(row);
    return [];
  });
  for (let index = 0; index < reader.count; index++) {
    bad.attempt(placeAt(reader.places, index), () => reader.read(index));
  }
  return reader.passedOver?.entries ?? [];
}

export function previewOf(file: RecognizedFile, rowCount: number): TextPreview {
  const { format, table } = file;
  const sample = table?.sample.slice(0, rowCount) ?? [];
  const columns = table?.columns ?? [];
  const problem = file.problem && toBoxwoodError(file.problem);
  return {
    format: file.title,
    task: format.task,
    columns,
    hasHeader: table?.hasHeader ?? true,
    rows: sample.map((row) => columns.map((name) => cellText(row.get(name) ?? ''))),
    mapping: file.mapping ?? {},
    takesFields: Boolean(format.takesFields),
    hasSplits: Boolean(file.hasSplits),
    problem: problem && { code: problem.code, message: problem.message, hint: problem.hint },
  };
}

function cellText(value: PyValue): string {
  const text = typeof value === 'string' ? value : stringifyPythonJson(value);
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text;
}

/** Texts, not rows: a row may hold a list of them. */
export async function countTexts(file: RecognizedFile, context: Context): Promise<number> {
  const { count, table, mapping, format } = file;
  if (count !== undefined || !table) return count ?? 0;
  const column = format.takesFields ? (mapping?.text ?? table.columns[0]) : 'sentences';
  const hasLists = listsTexts(table, column);
  let total = 0;
  const reading = { passedOver: new PassedOverList(), isNarrow: true };
  for await (const batch of tableBatches([{ ...file, mapping: { text: column } }], reading, context)) {
    await checkpoint(context);
    total += rowCountOf(batch.rows);
    if (!hasLists && !batch.filters.status && table.container !== 'plain-text') continue;
    // A bad row counts once. The build says what is wrong with it.
    const passedOver = visitRows(batch, new BadItems(true), (row) => {
      if (hasLists) total += (format.takesFields ? textsIn(row, batch.texts) : objectsIn(row, column)).length - 1;
    });
    for (const leftOut of passedOver) total -= leftOut.count;
  }
  return total;
}
