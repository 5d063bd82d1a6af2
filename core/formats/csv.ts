// CSV and TSV as people save them, streamed in batches of rows.
import { Parser, type CsvError } from 'csv-parse';
import { BoxwoodError, type Place } from '../base/errors.ts';
import { counted, formatCount } from '../base/wording.ts';
import {
  detectDialect,
  isBlank,
  LINE_BREAK,
  linesOf,
  MAX_COLUMNS,
  MAX_ROW_BYTES,
  parserOptions,
} from './csv-dialect.ts';
import type { CsvRow, Dialect } from './csv-dialect.ts';
import { readTextChunks, readTextHead } from './text-input.ts';

const ROWS_PER_BATCH = 2048;

export interface CsvFile extends Dialect {
  path: string;
}

/** Undefined unless the file has rows of two or more cells. See `detectDialect` for `isColumnName`. */
export async function openCsv(
  path: string,
  isColumnName: (cell: string) => boolean = () => false,
): Promise<CsvFile | undefined> {
  const head = await readTextHead(path);
  const dialect = isBinary(head) ? undefined : detectDialect(head, isColumnName);
  if (dialect && dialect.width > MAX_COLUMNS) throw tooWide({ path, line: dialect.firstLine });
  return dialect && { path, ...dialect };
}

/** Leaves out empty rows and repeats of the header. The rows are as they stand: see `checkedCells`. */
export async function* readCsvRows(file: CsvFile, warn?: (message: string) => void): AsyncGenerator<CsvRow[]> {
  const rows: CsvRow[] = [];
  let line = file.firstLine;
  const parser = new Parser(parserOptions(file));
  const collect = (): void => {
    for (let cells: string[] | null; (cells = parser.read() as string[] | null);) {
      const row = cells;
      const isHeader = file.header?.every((name, column) => name === row[column]?.trim());
      if (!isHeader && !isBlank(row)) rows.push({ line, cells: row });
      line += linesOf(row);
    }
  };
  // Failures arrive through the callbacks below.
  parser.on('readable', collect).on('error', () => {});
  const feed = async (chunk?: Buffer): Promise<void> => {
    const error = await new Promise((done) =>
      withoutStacks(() => (chunk ? parser.write(chunk, done) : parser.end(done))),
    );
    collect();
    if (error) throw parserFailure(error as CsvError, file.path, line);
    // The parser's own limit does not count empty cells.
    const { record } = (parser as unknown as { state: { record: string[] } }).state;
    if (record.length > MAX_COLUMNS) throw tooWide({ path: file.path, line });
  };
  try {
    for await (const chunk of fromLine(readTextChunks(file.path, warn), file.firstLine)) {
      await feed(chunk);
      while (rows.length >= ROWS_PER_BATCH) yield rows.splice(0, ROWS_PER_BATCH);
    }
    await feed();
    if (rows.length > 0) yield rows;
  } finally {
    parser.destroy();
  }
}

/** A row's cells, trimmed and with plain line breaks. It throws if they do not fit the columns. */
export function checkedCells({ width, separator }: Dialect, { cells, line }: CsvRow): string[] {
  if (cells.length < width || !isBlank(cells.slice(width))) {
    const hint = cells.length > width ? `A text with ${JSON.stringify(separator)} in it needs quotes.` : undefined;
    const reason = `the row has ${counted(cells.length, 'cell')}, but the table has ${width} columns`;
    throw new BoxwoodError('shape-mismatch', reason, { line }, { hint });
  }
  return cells.slice(0, width).map((cell) => {
    if (!/[\r\n]/.test(cell)) return cell.trim();
    // A well-formed cell loses its quotes. One that keeps them ran on to some later row's quote.
    if (/^"[^"]*[\r\n]/.test(cell) && cell.includes(separator)) throw openQuote({ line });
    return cell.replace(LINE_BREAK, '\n').trim();
  });
}

/** The parser makes an error, and drops it, for each empty or ragged row. Their stacks would take most of the time. */
function withoutStacks(work: () => void): void {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** A stray control character in a text is not enough. */
function isBinary(head: string): boolean {
  const start = head.slice(0, 4096);
  return start.replace(/[^\p{Cc}]|\s/gu, '').length > Math.max(4, start.length / 50);
}

function openQuote(place: Place): BoxwoodError {
  const reason = 'a quote opens in this row and is not closed, so it is unclear where the row ends';
  return new BoxwoodError('ambiguous', reason, place, { hint: 'Put the cell in quotes, and double those inside it.' });
}

function tooWide(place: Place): BoxwoodError {
  return new BoxwoodError('limit-exceeded', `a row has more than ${formatCount(MAX_COLUMNS)} cells`, place);
}

function parserFailure({ code, message }: CsvError, path: string, line: number): BoxwoodError {
  if (code === 'CSV_QUOTE_NOT_CLOSED') return openQuote({ path, line });
  if (code !== 'CSV_MAX_RECORD_SIZE') return new BoxwoodError('corrupt', message, { path, line });
  return new BoxwoodError('limit-exceeded', `the row is larger than ${MAX_ROW_BYTES >> 20} MiB`, { path, line });
}

/** The lines above the rows all lie in the first chunk, from which the dialect was told. */
async function* fromLine(chunks: AsyncIterable<Buffer>, firstLine: number): AsyncGenerator<Buffer> {
  let above: RegExp | undefined = new RegExp(`^([^\\r\\n]*(\\r\\n?|\\n|$)){${firstLine - 1}}`);
  for await (const chunk of chunks) {
    yield chunk.subarray(above?.exec(chunk.toString('latin1'))?.[0].length ?? 0);
    above = undefined;
  }
}
