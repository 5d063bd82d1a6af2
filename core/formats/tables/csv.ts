// CSV and TSV as people save them, streamed in batches of rows.
import { BoxwoodError, type Place } from '../../base/errors.ts';
import type { PassedOverList } from '../../base/passed-over.ts';
import { counted, formatCount, someOf } from '../../base/wording.ts';
import { readTextChunks, withUnixLineEnds, type TextReading } from '../text/text-input.ts';
import type { Dialect } from './csv-dialect.ts';
import { fitsWidth, isBlank, linesOf, MAX_COLUMNS, MAX_ROW_LENGTH, RowSplitter, type CsvRow } from './csv-rows.ts';
import { namesFile } from './row-likeness.ts';

const ROWS_PER_BATCH = 2048;

export interface CsvFile extends Dialect {
  path: string;
}

export interface CsvReading extends TextReading {
  /** Takes the lines that are no rows. */
  passedOver?: PassedOverList;
  /** Whether rows are known by their position. One of empty cells is then a row, as it is to pandas. */
  isPositional?: boolean;
}

/** The rows are as they stand: see `checkedCells`. Those before a fault arrive before it is thrown. */
export async function* readCsvRows(file: CsvFile, reading: CsvReading = {}): AsyncGenerator<CsvRow[]> {
  const { path } = file;
  if (file.width > MAX_COLUMNS) throw tooWide({ path, line: file.firstLine });
  const strays: string[] = [];
  let rows: CsvRow[] = [];
  for await (const split of splitRows(file, reading)) {
    for (const row of split) {
      const cause = whyNoRow(file, row, reading);
      const fault = faultOf(file, row) ?? (reading.isPositional ? numberingFault(file, row, cause) : undefined);
      if (fault && rows.length > 0) yield rows;
      if (fault) throw fault;
      if (cause) {
        const end = row.line + linesOf(row.cells);
        for (let line = row.line; line < end; line++) reading.passedOver?.add(cause, { path, line });
        continue;
      }
      if (row.openQuote) strays.push(String(row.line));
      if (rows.push(row) < ROWS_PER_BATCH) continue;
      yield rows;
      rows = [];
    }
  }
  if (rows.length > 0) yield rows;
  if (strays.length === 0) return;
  const place = `${path}, ${strays.length > 1 ? 'lines' : 'line'} ${someOf(strays)}`;
  reading.warn?.(`${place}: a quote opens but does not close in the line, and was kept as part of the text`);
}

/** A row's cells, trimmed. It throws if they do not fit the columns. */
export function checkedCells({ width, separator }: Dialect, { cells, line }: CsvRow): string[] {
  if (fitsWidth(cells, width)) return cells.slice(0, width).map((cell) => cell.trim());
  const hint = cells.length > width ? `A text with ${JSON.stringify(separator)} in it needs quotes.` : undefined;
  const reason = `the row has ${counted(cells.length, 'cell')}, but the table has ${width} columns`;
  throw new BoxwoodError('shape-mismatch', reason, { line }, { hint });
}

async function* splitRows(file: CsvFile, reading: TextReading): AsyncGenerator<Iterable<CsvRow>> {
  const splitter = new RowSplitter(file);
  for await (const chunk of withUnixLineEnds(readTextChunks(file.path, reading))) {
    yield splitter.rows(chunk.toString(), false);
    if (splitter.pending.length <= MAX_ROW_LENGTH) continue;
    const place = { path: file.path, line: splitter.line };
    if (splitter.pending.split(file.separator, MAX_COLUMNS + 1).length > MAX_COLUMNS) throw tooWide(place);
    throw new BoxwoodError('limit-exceeded', `the row is larger than ${MAX_ROW_LENGTH >> 20} MiB`, place);
  }
  yield splitter.rows('', true);
}

function whyNoRow(file: Dialect, { line, cells }: CsvRow, { isPositional }: CsvReading): string | undefined {
  const { header, firstLine, width } = file;
  const isAbove = line < firstLine;
  if (isBlank(cells)) return isPositional && cells.length > 1 && !(isAbove && header) ? undefined : 'blank';
  // A caption may start with a hashtag.
  const isComment = /^#+(\s|$)/.test(cells[0]) && (isAbove || !fitsWidth(cells, width));
  if (isComment && (isAbove || !cells.join(' ').split(/\s+/).some(namesFile))) return 'comment';
  if (isAbove) return 'title';
  return header?.every((name, column) => name === cells[column]?.trim()) ? 'header' : undefined;
}

/** What leaves it open where the rows are, so that no later row can be trusted. */
function faultOf({ path }: CsvFile, row: CsvRow): BoxwoodError | undefined {
  const { line, cells, openQuote } = row;
  if (cells.length > MAX_COLUMNS) return tooWide({ path, line });
  if (openQuote === 'ambiguous') {
    const reason = 'a quote opens in this row and is not closed in it, so it is unclear where the row ends';
    const hint =
      'Put the cell in quotes, and double those inside it. If it does hold lines that look like rows, save the table as JSON Lines or Parquet.';
    return new BoxwoodError('ambiguous', reason, { path, line }, { hint });
  }
  return undefined;
}

/** What leaves it open how many rows a line stands for. */
function numberingFault(
  { path, header, width }: CsvFile,
  { line, cells }: CsvRow,
  cause?: string,
): BoxwoodError | undefined {
  const fault = (doubt: string, hint: string): BoxwoodError =>
    new BoxwoodError(
      'ambiguous',
      `this could be ${doubt}, and the images' numbers depend on which`,
      { path, line },
      { hint },
    );
  if (cause === 'title' && !header && !/^sep=/i.test(cells[0])) {
    return fault('a title or a damaged first row', 'Remove the title, or mend the row.');
  }
  const isJoined = !cause && !fitsWidth(cells, width) && cells.filter((cell) => /https?:\/\//.test(cell)).length > 1;
  return isJoined ? fault('one damaged row or two that lack a line break', 'Mend the line.') : undefined;
}

function tooWide(place: Place): BoxwoodError {
  return new BoxwoodError('limit-exceeded', `a row has more than ${formatCount(MAX_COLUMNS)} cells`, place);
}
