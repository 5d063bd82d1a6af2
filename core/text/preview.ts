// What a file of annotations holds and how a build would read it, for `inspect` and the import form.
import type { Context } from '../base/context.ts';
import { checkpoint } from '../base/context.ts';
import { toBoxwoodError, type ErrorData } from '../base/errors.ts';
import { stringifyPythonJson, type PyDict, type PyValue } from '../formats/python-json.ts';
import { listsTexts } from './sources/any-table.ts';
import { recognizeFile, type RecognizedFile } from './sources/formats.ts';
import { listIn } from './sources/list-cell.ts';
import { rowCountOf, rowReader } from './sources/rows.ts';
import type { Mapping, SourceChoice } from './sources/source.ts';
import type { TextTask } from './tasks.ts';

const LONGEST_CELL = 300;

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

export async function previewFile(
  path: string,
  options: SourceChoice & { rows: number },
  context: Context,
): Promise<TextPreview> {
  return previewOf(await recognizeFile(path, options, context), options.rows);
}

export function previewOf(file: RecognizedFile, rowCount: number): TextPreview {
  const { format, table, pickled } = file;
  const sample = (table?.sample ?? [pickled].flat()).slice(0, rowCount).filter((row) => row instanceof Map);
  const columns = table?.columns ?? [...(sample.at(0)?.keys() ?? [])];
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
export async function countTexts({ count, table, mapping, format }: RecognizedFile, context: Context): Promise<number> {
  if (count !== undefined || !table) return count ?? 0;
  const column = format.takesFields ? (mapping?.text ?? table.columns[0]) : 'sentences';
  const hasLists = listsTexts(table, column);
  let total = 0;
  for await (const rows of table.batches(context, [column])) {
    await checkpoint(context);
    total += rowCountOf(rows);
    if (!hasLists) continue;
    const reader = rowReader({ rows, firstRow: 0, file: 0, mapping: { text: column } }, (row: PyDict) => {
      total += (listIn(row.get(column))?.length ?? 1) - 1;
      return [];
    });
    for (let index = 0; index < reader.count; index++) {
      try {
        reader.read(index);
      } catch {
        // A bad row counts once. The build says what is wrong with it.
      }
    }
  }
  return total;
}
