// One vector a line: TSV, CSV, GloVe, and the text of word2vec and fastText.
import { BoxwoodError } from '../../../base/errors.ts';
import { isFile } from '../../../base/files.ts';
import { counted } from '../../../base/wording.ts';
import { ndarray } from '../../../formats/arrays/ndarray.ts';
import { readHead } from '../../../formats/bytes/file-source.ts';
import { isGzip, plainStart } from '../../../formats/bytes/gzip.ts';
import { NEWLINE } from '../../../formats/bytes/lines.ts';
import { decodeText } from '../../../formats/text/decode.ts';
import { readLineBlocks, readTextHead } from '../../../formats/text/text-input.ts';
import { likelyLists } from './fields.ts';
import { findListTable, sourceOfLists } from './list-cells.ts';
import { blocksOfRows, raggedRow, type Row, type VectorRow } from './rows.ts';
import type { AnnotatedBlock, Metadata, Reading, SourceOptions, VectorFormat, VectorSource } from './source.ts';
import { cellsOf, detectLayout, isMissingValue, looksLikeVectors, numberOf, type TextLayout } from './text-layout.ts';
import { scanNumbers } from './text-numbers.ts';

const HEAD_BYTES = 128 << 10;
const BARE_CELL = /^[^\s"#]+$/;

export const textFormat: VectorFormat = {
  matches(path: string, head: Buffer): boolean {
    const text = textStart(path, head);
    if (looksLikeVectors(text)) return true;
    const table = findListTable(text);
    return table !== undefined && likelyLists(table.fields).length > 0;
  },

  async open(path: string, options: SourceOptions): Promise<VectorSource> {
    const head = await readTextHead(path, options.encoding);
    const table = findListTable(head);
    if (table && (options.column !== undefined || likelyLists(table.fields).length > 0))
      return sourceOfLists(path, table, options);
    const layout = detectLayout(head, options);
    const { format, start, end, width, idColumn, header, notice } = layout;
    // A file without names has no use for --column, which may be meant for another source.
    if (header && options.column !== undefined) {
      const reason = `it has no column "${options.column}" of lists; without --column, its columns of numbers are read`;
      throw new BoxwoodError('missing-field', reason);
    }
    const [dim, hasIds] = [end - start, idColumn !== undefined];
    const blocks = (reading: Reading): AsyncGenerator<AnnotatedBlock> =>
      readRows(path, layout, reading, options.encoding);
    const [hasMetadata, dimNames] = [width > dim + Number(hasIds), header?.slice(start, end)];
    return { path, format, dim, dtype: 'float32', hasIds, hasMetadata, header, dimNames, notice, blocks };
  },
};

/** As pandas and Spark save a part without rows. */
export function hasOnlyHeader(path: string, header: string[]): boolean {
  const bare = (text: string): string => text.replace(/[\s",;|]/g, '');
  return isFile(path) && bare(textStart(path)) === bare(header.join(''));
}

/** Enough of a file to tell its format, with LF for line ends. Empty for binary data. */
export function textStart(path: string, head = readHead(path)): string {
  const isPacked = isGzip(head);
  // Not even UTF-32 has so many zeros in a row, and a tar's first name is padded with them.
  const isBinary = head.some((byte) => byte > 0 && byte < 9) || head.includes(Buffer.alloc(8));
  if (!isPacked && isBinary) return '';
  const start = plainStart(readHead(path, isPacked ? HEAD_BYTES / 4 : HEAD_BYTES));
  return isGzip(start) ? '' : decodeText(start.subarray(0, HEAD_BYTES)).replace(/\r\n?/g, '\n');
}

async function* readRows(
  path: string,
  layout: TextLayout,
  { bad, context, withMetadata, passedOver }: Reading,
  encoding?: string,
): AsyncGenerator<AnnotatedBlock> {
  const { start, end, width, idColumn, header, headerLine, firstLine, count } = layout;
  const values = new Float32Array(end - start);
  const vector = ndarray('float32', [values.length], values);
  const others = Array.from({ length: width }, (_, index) => index).filter(
    (index) => (index < start || index >= end) && index !== idColumn,
  );
  const metadataOf = (cells: string[]): Metadata | undefined =>
    withMetadata && others.length > 0
      ? Object.fromEntries(others.map((index) => [header?.[index] || `column_${index}`, cells[index]]))
      : undefined;
  let line = 0;
  let rows = 0;
  let lastId = '';
  // pandas saves a row of NaN as bare separators. Only those after the last row are surely a spreadsheet's padding.
  const emptyRows: number[] = [];

  function* rowsIn(chunk: Buffer): Generator<Row<string[]>> {
    for (let from = 0, to: number; from < chunk.length; from = to + 1) {
      to = chunk.indexOf(NEWLINE, from);
      if (to < 0) to = chunk.length;
      line++;
      const plain = line >= firstLine && plainLine(chunk, from, to, layout, values);
      const text = plain && !mayRepeatHeader(layout, values) ? undefined : chunk.toString('utf8', from, to);
      const split = text === undefined ? [] : cellsOf(text, layout.separator);
      const cause = text === undefined ? undefined : whyNoRow(split, line, layout);
      if (cause === 'blank' && idColumn === undefined && line > headerLine && isRowOfEmptyCells(text ?? '', layout)) {
        emptyRows.push(line);
        continue;
      }
      if (cause) {
        passedOver?.add(cause, { path, line });
        continue;
      }
      while (emptyRows.length > 0) yield { place: { line: emptyRows.shift() }, read: refuseEmptyRow };
      yield { place: { line }, read: () => plain || anyLine(split, layout, values) };
      rows++;
    }
  }
  async function* groups(): AsyncGenerator<Iterable<Row<string[]>>> {
    for await (const chunk of readLineBlocks(path, { warn: context.warn, encoding })) yield rowsIn(chunk);
  }
  function vectorRow(cells: string[]): VectorRow {
    if (idColumn !== undefined) lastId = cells[idColumn];
    return { id: lastId, vector, metadata: metadataOf(cells) };
  }

  yield* blocksOfRows(
    { path, dtype: 'float32', dim: end - start, hasIds: idColumn !== undefined },
    groups(),
    vectorRow,
    bad,
  );
  for (const line of emptyRows) passedOver?.add('blank', { path, line });
  if (header && /^(grand )?total$/i.test(lastId)) {
    context.warn(`${path}: its last row, "${lastId}", is read as a vector; remove it if it is a spreadsheet's sum`);
  }
  if (count === undefined || rows === count) return;
  const reason = `its first line counts ${counted(count, 'vector')}, but it has ${rows}`;
  const hint = 'If you cropped it on purpose, add --skip-bad.';
  bad.report(new BoxwoodError(rows < count ? 'truncated' : 'corrupt', reason, { path }, { hint }));
}

function refuseEmptyRow(): never {
  const reason = 'every cell is empty; remove the line unless it stands for a row, which --skip-bad leaves out';
  throw new BoxwoodError('bad-value', reason);
}

/** The quick way, for a line of plain decimals with at most one bare cell on either side. Gives only those cells. */
function plainLine(
  chunk: Buffer,
  from: number,
  to: number,
  { separator, start, end, width }: TextLayout,
  values: Float32Array,
): string[] | undefined {
  if (start > 1 || width - end > 1) return undefined;
  const byte = separator.charCodeAt(0);
  const cells: string[] = [];
  let [first, last] = [from, to];
  while (last > first && (chunk[last - 1] === byte || chunk[last - 1] === 0x20)) last--;
  if (start === 1) {
    while (first < last && chunk[first] !== byte) first++;
    cells[0] = chunk.toString('utf8', from, first++);
  }
  if (end < width) {
    const cellEnd = last;
    while (last > first && chunk[last - 1] !== byte) last--;
    cells[end] = chunk.toString('utf8', last--, cellEnd);
  }
  return isBare(cells[0]) && isBare(cells[end]) && scanNumbers(chunk, first, last, byte, values) ? cells : undefined;
}

function isBare(cell: string | undefined): boolean {
  return cell === undefined || BARE_CELL.test(cell);
}

/** Files that were joined with `cat` repeat pandas' header. Among whole numbers it cannot be told from a vector. */
function mayRepeatHeader({ header, hasFractions }: TextLayout, values: Float32Array): boolean {
  return header !== undefined && hasFractions && values[0] === 0 && values[1] === 1;
}

function isRowOfEmptyCells(text: string, { separator, width }: TextLayout): boolean {
  return separator !== ' ' && text.split(separator).length === width;
}

/** Undefined for a line that holds a row, good or bad. */
function whyNoRow(cells: string[], line: number, layout: TextLayout): string | undefined {
  const { decimalComma, header, headerLine, firstLine, count } = layout;
  if (/^[\s\p{Cc}]*$/u.test(cells.join(''))) return 'blank';
  if (line < firstLine) return line === headerLine && (header || count !== undefined) ? 'header' : 'title';
  if (header?.every((name, index) => name === cells[index])) return 'header';
  const hasNumbers = cells.slice(1).some((cell) => numberOf(cell, decimalComma) !== undefined);
  return cells[0].startsWith('#') && !isMissingValue(cells[0]) && !hasNumbers ? 'comment' : undefined;
}

function anyLine(split: string[], layout: TextLayout, values: Float32Array): string[] {
  const { separator, decimalComma, start, end, width } = layout;
  let cells = split;
  const extra = cells.length - width;
  // GloVe has words with spaces in them.
  if (extra > 0 && separator === ' ' && start === 1 && numberOf(cells[extra], decimalComma) === undefined) {
    cells = [cells.slice(0, extra + 1).join(' '), ...cells.slice(extra + 1)];
  }
  if (cells.length !== width) throw raggedRow(Math.max(0, end - start + extra), end - start);
  for (let index = start; index < end; index++) {
    const value = numberOf(cells[index], decimalComma);
    if (value === undefined) {
      throw new BoxwoodError(
        'bad-value',
        `column ${index + 1} is ${JSON.stringify(cells[index].slice(0, 40))}, not a number`,
      );
    }
    values[index - start] = value;
  }
  return cells;
}
