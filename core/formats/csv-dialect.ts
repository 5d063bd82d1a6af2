// Tells from its first lines how a CSV or TSV file was saved: separator, quoting, title lines and header.
import type { Options } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { commonest } from './commonest.ts';

/** In order of preference. */
const SEPARATORS = ['\t', ',', ';', '|'];
const SAMPLE_LINES = 200;
const MOST_TITLE_ROWS = 20;
export const MAX_ROW_BYTES = 64 << 20;
export const MAX_COLUMNS = 1 << 16;
export const LINE_BREAK = /\r\n?|\n/g;

export interface Dialect {
  separator: string;
  /** False for files, such as Conceptual Captions, in which a quote is an ordinary character. */
  isQuoted: boolean;
  /** Spark and MySQL put a backslash before a quote, where others double it. */
  isEscaped?: boolean;
  /** Trimmed. Absent if the first row is data. */
  header?: string[];
  width: number;
  /** The line on which the rows start, after any title and header. */
  firstLine: number;
}

export interface CsvRow {
  line: number;
  cells: string[];
}

type Quoting = Pick<Dialect, 'separator' | 'isQuoted' | 'isEscaped'>;

export function parserOptions({ separator, isQuoted, isEscaped }: Quoting): Options {
  return {
    delimiter: separator,
    quote: isQuoted ? '"' : false,
    escape: isEscaped ? '\\' : '"',
    record_delimiter: ['\r\n', '\n', '\r'],
    ltrim: isQuoted && separator !== '\t',
    relax_quotes: true,
    relax_column_count: true,
    max_record_size: MAX_ROW_BYTES,
  };
}

/** The lines that a row takes up. */
export function linesOf(cells: string[]): number {
  return cells.reduce((lines, cell) => lines + (cell.match(LINE_BREAK)?.length ?? 0), 1);
}

export function isBlank(cells: string[]): boolean {
  return cells.every((cell) => cell.trim() === '');
}

/** `isColumnName` says which names the caller expects. A row with one of them is the header, whatever is above it. */
export function detectDialect(head: string, isColumnName: (cell: string) => boolean): Dialect | undefined {
  const sample = head.split(LINE_BREAK, SAMPLE_LINES).join('\n');
  const declared = /^"?sep=(.)"?\n/i.exec(sample)?.[1];
  const readings = (declared ? [declared] : SEPARATORS).flatMap((separator) =>
    [true, false].map((isQuoted) => read(sample, separator, isQuoted, isColumnName)),
  );
  const best = readings.reduce((winner, reading) => (reading.score > winner.score ? reading : winner));
  if (best.score === 0) return undefined;
  const { separator, isEscaped, width, header, firstLine } = best;
  // Without a header it is no spreadsheet's export, and a late caption may well start with a quote.
  const isBare = separator === '\t' && !header && !isEscaped && !/(^|\t)"([^"]|"")*"(\t|$)/m.test(sample);
  return { separator, isQuoted: best.isQuoted && !isBare, isEscaped, header, width, firstLine };
}

function read(
  sample: string,
  separator: string,
  isQuoted: boolean,
  isColumnName: (cell: string) => boolean,
): Dialect & { score: number } {
  const isEscaped = isQuoted && escapesQuotes(sample, separator);
  const rows = sampleRows(sample, { separator, isQuoted, isEscaped });
  const namesIn = ({ cells }: CsvRow): number => (cells.length > 1 ? cells.filter(isColumnName).length : 0);
  const top = rows.slice(0, MOST_TITLE_ROWS);
  const usualWidth = commonest(rows.map(({ cells }) => cells.length).sort((a, b) => b - a));
  const isFull = ({ cells }: CsvRow): boolean =>
    cells.length === usualWidth && !/^#/.test(cells[0]) && cells.filter((cell) => cell.trim()).length > 1;
  const firstFull = top.find(isFull);
  const mostNames = Math.max(0, ...top.map(namesIn));
  // One known word further down is more likely a short caption than a header.
  const named = top.find((row) => namesIn(row) === mostNames && mostNames > (row === firstFull ? 0 : 1));
  const first = named ?? firstFull;
  if (!first) return { separator, isQuoted, width: 0, firstLine: 1, score: 0 };

  const body = rows.slice(rows.indexOf(first));
  const hasHeader = Boolean(named) || looksLikeHeader(first.cells, body.at(1)?.cells);
  const header = hasHeader ? first.cells.map((cell) => cell.trim()) : undefined;
  while (header?.at(-1) === '') header.pop();
  const width = header?.length ?? usualWidth;
  const fitting = body.filter(({ cells }) => cells.length >= width && isBlank(cells.slice(width)));
  // Quotes are believed unless they swallow much of the file.
  const linesRead = rows.reduce((lines, { cells }) => lines + linesOf(cells), 0);
  const isReadThrough = 2 * linesRead >= sample.split(/\n\s*\S/).length - 1;
  const fit = (fitting.length / body.length) * (isReadThrough ? 1 : 0.1) * (isQuoted ? 1 : 0.7);
  const firstLine = first.line + (header ? linesOf(first.cells) : 0);
  return { separator, isQuoted, isEscaped, header, width, firstLine, score: fit + (named ? mostNames : 0) };
}

/** Whether the quotes are well-formed with backslashes, and only so. */
function escapesQuotes(sample: string, separator: string): boolean {
  const isWellFormed = (isEscaped: boolean): boolean => {
    try {
      parse(sample, { ...parserOptions({ separator, isQuoted: true, isEscaped }), relax_quotes: false });
      return true;
    } catch {
      return false;
    }
  };
  return sample.includes('\\"') && isWellFormed(true) && !isWellFormed(false);
}

function sampleRows(sample: string, quoting: Quoting): CsvRow[] {
  // The sample may end inside quotes.
  const records = parse(sample, { ...parserOptions(quoting), skip_records_with_error: true });
  let next = 1;
  const rows = records.map((cells) => ({ cells, line: (next += linesOf(cells)) - linesOf(cells) }));
  return rows.filter(({ cells }) => !isBlank(cells));
}

/** Short names that are no numbers or file names, and do not just count up into the next row. */
function looksLikeHeader(cells: string[], next: string[] = []): boolean {
  const withoutDigits = (cell = ''): string => cell.replace(/\d+/g, '0');
  return cells.every(
    (cell, column) =>
      /^([\p{L}_][\p{L}\p{N}_:()#-]*( [\p{L}\p{N}_()#-]+){0,2})?$/u.test(cell.trim()) &&
      !(/\d/.test(cell) && withoutDigits(cell) === withoutDigits(next[column])),
  );
}
