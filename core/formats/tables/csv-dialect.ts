// Tells from its first rows how a CSV or TSV file was saved: separator, quoting, title lines and header.
import { parse } from 'csv-parse/sync';
import { commonest } from './commonest.ts';
import { fitsWidth, isBlank, RowSplitter, type CsvRow, type Quoting } from './csv-rows.ts';
import { isDamagedRow, namesFile } from './row-likeness.ts';

/** In order of preference. */
const SEPARATORS = ['\t', ',', ';', '|'];
const SAMPLE_ROWS = 200;
const MOST_TITLE_ROWS = 20;

export interface Dialect extends Quoting {
  /** Trimmed. Absent if the first row is data. */
  header?: string[];
  width: number;
  /** The line of the header, or else of the first row, after any title. */
  firstLine: number;
}

type CellTest = (cell: string, separator: string) => boolean;

/**
 * `isColumnName` says which names the caller expects. A row with one of them is the header, whatever is above it.
 * With `isValue`, the separator that gives the most such cells wins: `0,5;1,5` has two numbers, not three.
 */
export function detectDialect(
  head: string,
  isColumnName: (cell: string) => boolean,
  isValue?: CellTest,
): Dialect | undefined {
  const declared = /^"?sep=(.)"?[\r\n]/i.exec(head)?.[1];
  const readings = (declared ? [declared] : SEPARATORS).flatMap(
    (mark) => read(head, mark, isColumnName, isValue) ?? [],
  );
  return readings.sort((a, b) => b.score - a.score).find(({ score }) => score > 0)?.dialect;
}

function read(
  head: string,
  separator: string,
  isColumnName: (cell: string) => boolean,
  isValue?: CellTest,
): { dialect: Dialect; score: number } | undefined {
  const isEscaped = escapesQuotes(head.split('\n', SAMPLE_ROWS).join('\n'), separator);
  const sample = new RowSplitter({ separator, isEscaped }).rows(head, true).take(SAMPLE_ROWS);
  const rows = sample.filter(({ cells }) => !isBlank(cells)).toArray();
  const namesIn = ({ cells }: CsvRow): number =>
    cells.length > 1 && !cells.some(namesFile) ? cells.filter(isColumnName).length : 0;
  const top = rows.slice(0, MOST_TITLE_ROWS);
  const usualWidth = commonest(rows.map(({ cells }) => cells.length).sort((a, b) => b - a));
  const isFull = ({ cells }: CsvRow): boolean =>
    cells.length === usualWidth && !/^#/.test(cells[0]) && cells.filter((cell) => cell.trim()).length > 1;
  const firstFull = top.find(isFull);
  const mostNames = Math.max(0, ...top.map(namesIn));
  // One known word further down is more likely a short caption than a header.
  const named = top.find((row) => namesIn(row) === mostNames && mostNames > (row === firstFull ? 0 : 1));
  const first = named ?? firstFull;
  if (!first) return undefined;

  const body = rows.slice(rows.indexOf(first));
  const hasHeader = Boolean(named) || looksLikeHeader(first.cells, body.at(1)?.cells);
  const header = hasHeader ? first.cells.map((cell) => cell.trim()) : undefined;
  while (header?.at(-1) === '') header.pop();
  const width = header?.length ?? usualWidth;
  const firstLine = (
    header ? first : (top.find((row) => row === first || isDamagedRow(row.cells, first.cells)) ?? first)
  ).line;
  // A TSV without a header is no spreadsheet's export, and a late caption may well stand in quotes.
  const isBare = separator === '\t' && !header && !rows.some(({ isQuoted }) => isQuoted);
  const keepsQuotes = isBare || (separator === '\t' && rows.some(({ openQuote }) => openQuote === 'stray'));
  const fit = body.filter(({ cells }) => fitsWidth(cells, width)).length / body.length;
  const valuesIn = ({ cells }: CsvRow): number =>
    isValue ? cells.filter((cell) => isValue(cell.trim(), separator)).length : 0;
  const values = rows.map(valuesIn).reduce((sum, count) => sum + (count > 1 ? count : 0), 0);
  return {
    dialect: { separator, isEscaped, keepsQuotes, header, width, firstLine },
    score: 2 * values + fit + (named ? mostNames : 0),
  };
}

/** Whether the quotes are well-formed with backslashes, and only so. */
function escapesQuotes(sample: string, delimiter: string): boolean {
  const isWellFormed = (escape: string): boolean => {
    try {
      parse(sample, { delimiter, escape, ltrim: delimiter !== '\t', relax_column_count: true });
      return true;
    } catch {
      return false;
    }
  };
  return sample.includes('\\"') && isWellFormed('\\') && !isWellFormed('"');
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
