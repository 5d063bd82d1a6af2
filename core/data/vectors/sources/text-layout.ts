// Tells from its first lines how vectors were saved as text: header, and which columns are ids.
import { BoxwoodError } from '../../../base/errors.ts';
import { someOf } from '../../../base/wording.ts';
import { commonest } from '../../../formats/tables/commonest.ts';
import { detectDialect } from '../../../formats/tables/csv-dialect.ts';
import { RowSplitter } from '../../../formats/tables/csv-rows.ts';
import { askedId } from './fields.ts';
import type { SourceOptions } from './source.ts';

const SAMPLE_LINES = 200;
const SAMPLE_CHARACTERS = 1 << 18;
const MOST_TITLE_LINES = 25;
/** With fewer rows, a column of whole numbers may count up by chance. */
const ROWS_TO_TELL_IDS = 5;
const NUMBER = /^[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)$/i;
/** As a spreadsheet shows them: 1,200.5, 1.200,5, 1 200, (1.5) and 1.5-. */
const FORMATTED_NUMBER = /^(-?\d{1,3}([,.'\s]\d{3})+([.,]\d+)?|\(\d[\d.,]*\)|\d[\d.,]*-)$/;
const ID_HEADER = /^(|#|(.*[_ ])?(id|key|index|idx|label)|row|name|word|token|unnamed: 0)$/i;

export interface TextLayout {
  format: string;
  /** A space stands for any run of spaces and tabs. */
  separator: string;
  decimalComma: boolean;
  /** The line on which the rows start. */
  firstLine: number;
  header?: string[];
  /** The last line of the header or title, or 0. */
  headerLine: number;
  hasFractions: boolean;
  /** Cells in a row. The vector is cells [start, end). */
  width: number;
  start: number;
  end: number;
  idColumn?: number;
  /** What a first line "N d" promises. */
  count?: number;
  notice?: string;
}

interface Row {
  line: number;
  cells: string[];
  numbers: number;
}

/** Trimmed, and without the empty cells that trailing separators make. */
export function cellsOf(line: string, separator: string): string[] {
  if (separator === ' ') return line.split(/[ \t]+/).filter(Boolean);
  const [quoted] = line.includes('"') ? new RowSplitter({ separator }).rows(line, true) : [];
  const cells = (quoted?.cells ?? line.split(separator)).map((cell) => cell.trim());
  while (cells.at(-1) === '') cells.pop();
  return cells;
}

export function numberOf(cell: string | undefined, decimalComma: boolean): number | undefined {
  const text = (decimalComma ? cell?.replace(',', '.') : cell)?.replace('−', '-') ?? '';
  return NUMBER.test(text) ? Number(text.replace(/inf(inity)?/i, 'Infinity')) : undefined;
}

/** As R, pandas, databases and spreadsheets write a value that is absent. */
export function isMissingValue(cell: string): boolean {
  return /^(<?NA>?|#?N\/A|None|null|\\N|#[A-Z/0]+[!?])$/i.test(cell);
}

/** A formatted number is not read. It counts here so that it is refused by name, and its column not taken for text. */
function meansNumber(cell: string, separator: string, decimalComma = separator !== ','): boolean {
  if (NUMBER.test(cell)) return true;
  return numberOf(cell, decimalComma) !== undefined || (separator !== ' ' && FORMATTED_NUMBER.test(cell));
}

function sampleRows(lines: string[], separator: string): Row[] {
  const rows = lines.map((text, index) => {
    const cells = cellsOf(text, separator);
    return {
      line: index + 1,
      cells,
      numbers: cells.filter((cell) => meansNumber(cell, separator)).length,
    };
  });
  return rows.filter(({ cells }) => cells.length > 0);
}

/** Undefined unless most cells are numbers. */
function splitSample(head: string): { separator: string; rows: Row[] } | undefined {
  const lines = head.slice(0, Math.max(SAMPLE_CHARACTERS, 3 * head.indexOf('\n'))).split('\n', SAMPLE_LINES + 1);
  // The last line may be cut short.
  if (lines.length > 1 && (lines.length > SAMPLE_LINES || head.length > SAMPLE_CHARACTERS)) lines.pop();
  if (/^\s*[[{]/.test(head) && !/^\[\w+\] /.test(head)) return undefined;
  const read = (separator: string): { separator: string; rows: Row[]; score: number } => {
    const rows = sampleRows(lines, separator);
    return { separator, rows, score: rows.reduce((sum, { numbers }) => sum + (numbers > 1 ? numbers : 0), 0) };
  };
  const delimited = detectDialect(lines.join('\n'), () => false, meansNumber);
  const [spaced, other] = [read(' '), delimited && read(delimited.separator)];
  const best = other && other.score >= spaced.score ? other : spaced;
  const cellCount = best.rows
    .slice(-Math.ceil(best.rows.length / 2))
    .reduce((sum, { cells, numbers }) => sum + 2 * numbers - cells.length, 0);
  return best.score > 0 && cellCount > 0 ? best : undefined;
}

export function looksLikeVectors(head: string): boolean {
  return splitSample(head) !== undefined;
}

function hasFractions(rows: Row[]): boolean {
  return rows.some(({ cells }) => cells.some((cell) => /\d[.,]\d/.test(cell)));
}

/** pandas names the columns 0, 1, 2… Undefined unless the row reads so. */
function guessNumberedRow({ cells, line }: Row, below: Row[]): SourceOptions['firstRow'] {
  const first = cells.indexOf('0');
  const last = cells.findLastIndex((cell) => /^\d+$/.test(cell));
  const countsUp =
    first >= 0 && last > first && cells.slice(first, last + 1).every((cell, index) => cell === String(index));
  if (!countsUp || below.length === 0) return undefined;
  if (first > 0 && cells.slice(0, first).every((cell) => ID_HEADER.test(cell))) return 'header';
  if (first > 1) return undefined;
  if (last - first >= 7 || hasFractions(below.slice(0, 1))) return 'header';
  if (first === 1) return undefined;
  // The count goes on in the next row, or down a column of ids.
  const startsWith = (row: Row, number: number): boolean => row.cells[0] === String(number);
  if (below[0].cells.every((cell, index) => cell === String(last + 1 + index))) return 'vector';
  if (below.length >= ROWS_TO_TELL_IDS - 1 && below.every((row, index) => startsWith(row, index + 1))) return 'vector';
  if (last > 1) return 'header';
  const hint = 'Say which with --first-row header or --first-row vector, in "boxwood vectors import".';
  throw new BoxwoodError('ambiguous', "0 and 1 may be a vector, or pandas' names of the columns", { line }, { hint });
}

export function detectLayout(head: string, { idColumn, firstRow }: SourceOptions): TextLayout {
  const sample = splitSample(head);
  if (!sample) throw new BoxwoodError('unknown-format', 'its lines are not rows of numbers');
  const { separator } = sample;
  let { rows } = sample;
  const [count, dim] = rows[0].cells.map(Number);
  const isCounted =
    separator === ' ' &&
    /^\d+ \d+$/.test(rows[0].cells.join(' ')) &&
    dim > 1 &&
    [dim, dim + 1].includes(rows.at(1)?.cells.length ?? 0) &&
    rows[1].cells.length > 2;
  if (isCounted) rows = rows.slice(1);
  const usualNumbers = commonest(rows.filter(({ numbers }) => numbers > 1).map(({ numbers }) => numbers));
  const usualWidth = commonest(rows.filter(({ numbers }) => numbers > 1).map(({ cells }) => cells.length));
  const isComment = ({ cells }: Row): boolean => /^#( |$)/.test(cells[0]) && (separator === ' ' || cells[0] !== '#');
  // A first row with a bad cell must be an error, and not pass for a title or a header.
  const isData = (row: Row): boolean =>
    row.numbers >= usualNumbers ||
    row.cells.filter(isMissingValue).length > 1 ||
    (!isComment(row) && (2 * row.numbers > row.cells.length || (row.numbers > 0 && row.cells.length === usualWidth)));
  const isHeader = (row: Row): boolean => row.cells.length === usualWidth && !isComment(row) && !isData(row);
  const top = rows.findIndex((row) => isData(row) || isHeader(row));
  let first = isHeader(rows[top]) ? top + 1 : top;
  if (first > MOST_TITLE_LINES) throw new BoxwoodError('unknown-format', 'its first lines are not rows of numbers');
  if (firstRow === 'vector') first = top;
  const mayBeNumbered = !isCounted && first === top;
  const guess = mayBeNumbered && !firstRow ? guessNumberedRow(rows[first], rows.slice(first + 1)) : undefined;
  const hasNumberedHeader = mayBeNumbered && (firstRow ?? guess) === 'header';
  if (hasNumberedHeader) first++;
  const body = rows.slice(first).filter(isData);
  if (body.length === 0) throw new BoxwoodError('empty-input', 'it has a header, but no rows');
  const above = first > 0 && !isComment(rows[first - 1]) ? rows[first - 1].cells : [];
  const width = commonest(body.map(({ cells }) => cells.length));
  // With `index_label=False`, pandas gives its row numbers no cell in the header.
  const lacksIndex = hasNumberedHeader && above.length === width - 1;
  // Empty cells at the end of a row are not counted, though the header may name them.
  const fits = above.length === width || (above.length > width && separator !== ' ');
  const header = lacksIndex ? ['', ...above] : fits ? above.slice(0, width) : undefined;
  const decimalComma =
    separator !== ',' &&
    body.some(({ cells }) => cells.some((cell) => /^-?\d+,\d+(e[-+]?\d+)?$/i.test(cell))) &&
    !body.some(({ cells }) => cells.some((cell) => /^-?\d+\.\d/.test(cell)));

  const full = body.filter(({ cells }) => cells.length === width);
  const column = (index: number): string[] => full.map(({ cells }) => cells[index]);
  const isText = (index: number): boolean =>
    2 * column(index).filter((cell) => cell !== '' && !meansNumber(cell, separator, decimalComma)).length > full.length;
  let [start, end] = [0, width];
  while (start < end && isText(start)) start++;
  while (end > start && isText(end - 1)) end--;
  if (isCounted) [start, end] = [width - dim, width];

  const notices: string[] = [];
  if (guess === 'header')
    notices.push(
      `line ${rows[first - 1].line} counts the columns, so it is read as a header; --first-row vector keeps it`,
    );
  if (guess === 'vector')
    notices.push(`line ${rows[first].line} counts up, but is read as a vector; --first-row header leaves it out`);
  if (first > (header ? 1 : 0)) notices.push(`the lines above line ${rows[first].line} are read as a title`);
  let id: number | undefined;
  if (idColumn !== undefined) id = askedColumn(idColumn, header, width);
  else {
    const named = [0, width - 1].filter((index) => header && ID_HEADER.test(header[index]));
    id = named.find((index) => header?.[index] !== '') ?? (start > 0 ? 0 : end < width ? end : named.at(0));
    if (id === undefined && !isCounted) {
      id = numericIdColumn(column, width);
      const which = id === 0 ? 'first' : 'last';
      if (id !== undefined)
        notices.push(
          `the ${which} column (${someOf(column(id).slice(0, 2))}, …) is read as ids; --id-column none makes it part of the vector`,
        );
    }
    // pandas' row numbers may stand before a column of real ids.
    if (header?.[0] === '' && start === 0)
      for (start++; start < end && (isText(start) || ID_HEADER.test(header[start])); start++) id = start;
  }
  if (id === start) start++;
  else if (id === end - 1) end--;
  else if (id !== undefined && id > start && id < end)
    throw new BoxwoodError('bad-value', `the column "${idColumn}" lies among the vector's values`);
  const empty = fits ? above.filter((name, column) => name !== '' && body.every(({ cells }) => !cells[column])) : [];
  if (empty.length > 0)
    notices.push(`empty in the first rows: ${someOf(empty)}; only columns of numbers are read into the vector`);
  const names = header?.slice(start, end) ?? [];
  const odd = names.filter((name) => !/\d$/.test(name));
  if (odd.length > 0 && 2 * odd.length < names.length)
    notices.push(`every column of numbers is read into the vector, also ${someOf(odd)}`);
  const format =
    separator === ' ' ? (isCounted ? 'word2vec' : start > 0 ? 'glove' : 'text') : separator === '\t' ? 'tsv' : 'csv';
  const layout = {
    format,
    separator,
    decimalComma,
    firstLine: rows[first].line,
    headerLine: first > 0 ? rows[first - 1].line : Number(isCounted),
    hasFractions: hasFractions(body),
    header,
    width,
    start,
    end,
    idColumn: id,
  };
  return { ...layout, count: isCounted ? count : undefined, notice: notices.join('; ') || undefined };
}

function askedColumn(asked: string, header: string[] | undefined, width: number): number | undefined {
  const names = header ?? Array.from({ length: width }, (_, index) => `column_${index}`);
  const name = askedId(asked, names);
  return name === undefined ? undefined : asked === 'last' && name !== asked ? width - 1 : names.indexOf(name);
}

/** An outer column of distinct whole numbers that count up, stand beside fractions, or are too long for a float32. */
function numericIdColumn(column: (index: number) => string[], width: number): number | undefined {
  const isWhole = (cell: string): boolean => /^-?\d+$/.test(cell);
  const looksLikeIds = (index: number): boolean => {
    const cells = column(index);
    if (!cells.every(isWhole)) return false;
    const neighbours = column(index === 0 ? 1 : index - 1);
    if (cells.some((cell) => cell.length > 8) && !neighbours.some((cell) => isWhole(cell) && cell.length > 8))
      return true;
    if (cells.length < ROWS_TO_TELL_IDS || new Set(cells).size < 0.9 * cells.length) return false;
    const countsUp = (values: string[]): boolean =>
      values.every((cell, row) => row === 0 || Number(cell) === Number(values[row - 1]) + 1);
    return (countsUp(cells) && !countsUp(neighbours)) || !neighbours.some(isWhole);
  };
  return width > 2 ? [0, width - 1].find(looksLikeIds) : undefined;
}
