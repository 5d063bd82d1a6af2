// Cuts the text of a CSV or TSV file into rows. A parser by the standard takes all that lies between two stray quotes
// for one cell, so here a quote reaches past its line only if the lines that it takes in are no rows themselves.
import { isRowLike } from './row-likeness.ts';

export const MAX_ROW_LENGTH = 64 << 20;
export const MAX_COLUMNS = 1 << 16;

export interface Quoting {
  separator: string;
  /** Spark and MySQL put a backslash before a quote, where others double it. */
  isEscaped?: boolean;
  /** For files such as Conceptual Captions: quotes that a cell has no need of are part of its text. */
  keepsQuotes?: boolean;
  /** Unknown while the dialect is being told. */
  width?: number;
}

export interface CsvRow {
  line: number;
  cells: string[];
  /** Whether a cell stood in quotes. */
  isQuoted?: boolean;
  /** Of a quote that opens in this line, which was read without regard to it. */
  openQuote?: 'stray' | 'ambiguous';
}

/** `end` is the row's last line break. */
type Reading = Omit<CsvRow, 'line'> & { end: number };

export function isBlank(cells: string[]): boolean {
  return cells.every((cell) => cell.trim() === '');
}

export function fitsWidth(cells: string[], width: number): boolean {
  return cells.length === width || (cells.length > width && isBlank(cells.slice(width)));
}

/** The lines that a row takes up. */
export function linesOf(cells: string[]): number {
  return cells.reduce((lines, cell) => lines + (cell.includes('\n') ? cell.split('\n').length - 1 : 0), 1);
}

export class RowSplitter {
  /** Where the next row starts. */
  line = 1;
  /** The start of a row that is not yet whole. */
  pending = '';
  readonly #quoting: Quoting;
  /** A program that quotes its cells leaves no stray quote, so in its file one is damage. */
  #quotesCells = false;

  constructor(quoting: Quoting) {
    this.#quoting = quoting;
  }

  /** Takes the chunks of a file in turn. Their lines must end in LF. */
  *rows(chunk: string, isLast: boolean): Generator<CsvRow> {
    let text = this.pending + chunk;
    if (isLast && text !== '' && !text.endsWith('\n')) text += '\n';
    const lines = text.slice(0, text.lastIndexOf('\n') + 1);
    let start = 0;
    while (start < lines.length) {
      const row = this.#rowAt(lines, start, isLast || text.length - start > MAX_ROW_LENGTH);
      if (!row) break;
      yield { line: this.line, cells: row.cells, isQuoted: row.isQuoted, openQuote: row.openQuote };
      this.line += row.isQuoted ? linesOf(row.cells) : 1;
      start = row.end + 1;
    }
    this.pending = text.slice(start);
  }

  /** Undefined if text that is yet to come decides it. */
  #rowAt(text: string, start: number, isAll: boolean): Reading | undefined {
    const { separator, width } = this.#quoting;
    const end = text.indexOf('\n', start);
    const line = text.slice(start, end);
    const plain = { cells: line.split(separator, MAX_COLUMNS + 1), end };
    if (!line.includes('"')) return plain;

    const quoted = readQuoted(text, start, this.#quoting);
    if (quoted === 'unclosed' && !isAll) return undefined;
    const fits = ({ cells }: Reading): boolean => width === undefined || fitsWidth(cells, width);
    if (typeof quoted === 'string' || (quoted.end > end && !fits(quoted))) {
      return { ...plain, openQuote: this.#quotesCells ? 'ambiguous' : 'stray' };
    }
    if (quoted.end > end) {
      const lines = text.slice(start, quoted.end).split(/\n\s*\n|\n/);
      const rowCount = lines.filter((each) => isRowLike(each, separator, quoted.cells)).length;
      const isStray = separator === '\t' && !this.#quotesCells && 2 * rowCount > lines.length;
      if (rowCount > 1) return { ...plain, openQuote: isStray ? 'stray' : 'ambiguous' };
    } else if (separator === '\t' && !fits(quoted) && fits(plain)) return plain;
    if (quoted.isQuoted) this.#quotesCells ||= separator !== '\t' || quoted.end > end || line.includes('""');
    return quoted;
  }
}

/** The row at `start` if its quotes are believed. It is malformed if a cell of several lines goes on after its quote. */
function readQuoted(text: string, start: number, quoting: Quoting): Reading | 'unclosed' | 'malformed' {
  const { separator, isEscaped, keepsQuotes } = quoting;
  const row: Reading = { cells: [], end: text.indexOf('\n', start) };
  const afterSpaces = (place: number): number => {
    while (separator !== '\t' && (text[place] === ' ' || text[place] === '\t')) place++;
    return place;
  };
  const cellEnd = (place: number): number => {
    while (text[place] !== separator && text[place] !== '\n') place++;
    return place;
  };
  for (let from = start; from <= row.end && row.cells.length <= MAX_COLUMNS;) {
    const open = afterSpaces(from);
    const close = text[open] === '"' ? closingQuote(text, open, isEscaped) : undefined;
    if (close === -1) return 'unclosed';
    const to = cellEnd(close ?? from);
    let cell = text.slice(from, to);
    if (close !== undefined && afterSpaces(close + 1) === to) {
      const inner = text.slice(open + 1, close);
      if (!keepsQuotes || /["\t\n]/.test(inner)) {
        cell = isEscaped ? inner.replace(/\\(.)/gs, '$1') : inner.replaceAll('""', '"');
        row.isQuoted = true;
      }
    } else if (to > row.end) return 'malformed';
    if (to > row.end) row.end = text.indexOf('\n', to);
    row.cells.push(cell);
    from = to + 1;
  }
  return row;
}

function closingQuote(text: string, open: number, isEscaped = false): number {
  const marks = isEscaped ? /\\.|"/gs : /""?/g;
  marks.lastIndex = open + 1;
  for (let mark; (mark = marks.exec(text));) if (mark[0] === '"') return mark.index;
  return -1;
}
