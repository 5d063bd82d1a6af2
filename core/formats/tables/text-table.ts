// CSV, TSV and plain lines as tables.
import type { Context } from '../../base/context.ts';
import type { PyDict } from '../json/python-json.ts';
import { looksBinary } from '../text/decode.ts';
import { readLineBlocks } from '../text/text-input.ts';
import { detectDialect, type Dialect } from './csv-dialect.ts';
import { checkedCells, readCsvRows } from './csv.ts';
import { isKey } from './row-likeness.ts';
import { cellsOrError, SAMPLE_ROWS, sampleOf } from './table.ts';
import type { RowBatch, Table, TableHints, TableReading } from './table.ts';

/** Undefined for binary data. */
export async function textTable(
  path: string,
  head: string,
  context: Context,
  hints: TableHints,
): Promise<Table | undefined> {
  const { isColumnName = () => false } = hints;
  if (looksBinary(Buffer.from(head.slice(0, 4096)))) return undefined;
  const lines = head.split('\n', 4 * SAMPLE_ROWS).filter((line) => line.trim());
  const name = lines[0].replace(/^"(.*)"$/, '$1').trim();
  const oneColumn: Dialect | undefined = isColumnName(name)
    ? { separator: ',', width: 1, header: [name], firstLine: 1 }
    : undefined;
  const dialect = detectDialect(head, isColumnName) ?? oneColumn;
  const isTable = dialect && (dialect.header?.some(isColumnName) || !isProse(lines, dialect.separator));
  if (!isTable) return linesTable(path, lines);
  const table = delimitedTable(path, dialect);
  return { ...table, sample: await sampleOf(table.batches({ ...context, warn() {} })) };
}

/** Sentences have commas too, but with a space after each, and no ids between them. */
function isProse(lines: string[], separator: string): boolean {
  const isSentence = (parts: string[]): boolean =>
    parts.length === 1 || (/\S\s+\S/.test(parts[0]) && parts.slice(1).every((part) => /^ /.test(part) && !isKey(part)));
  return /[,;]/.test(separator) && lines.every((line) => isSentence(line.split(separator)));
}

/** `names` replace those of the header. */
export function delimitedTable(path: string, dialect: Dialect, names = dialect.header): Omit<Table, 'sample'> {
  const { width, header, separator } = dialect;
  const columns = Array.from({ length: width }, (_, column) => names?.[column] || String(column + 1));
  async function* batches(context: Context, reading?: TableReading): AsyncGenerator<RowBatch> {
    for await (const rows of readCsvRows({ path, ...dialect }, { ...context, ...reading })) {
      const cells = rows.map((row) => cellsOrError(() => checkedCells(dialect, row)));
      const numbers = Uint32Array.from(rows, ({ line }) => line);
      yield { kind: 'cells', columns, cells, places: { path, unit: 'line', numbers } };
    }
  }
  return { container: separator === '\t' ? 'TSV' : 'CSV', columns, hasHeader: Boolean(header), batches };
}

/** One column, or two where the lines start with an id, as in `1000268201_693b08cb0e a child in a pink dress`. */
function linesTable(path: string, firstLines: string[]): Table {
  const firstWords = firstLines.map((line) => line.trim().split(/\s/, 1)[0]);
  const hasIds = 10 * firstWords.filter((word) => isKey(word)).length >= 9 * firstLines.length;
  const columns = hasIds ? ['1', '2'] : ['1'];
  const cellsOf = (line: string): string[] => (hasIds ? (/^(\S*)\s*(.*)$/s.exec(line) as string[]).slice(1) : [line]);
  // A blank line between two others is a row, so that it shifts no later one.
  async function* batches(context: Context, reading?: TableReading): AsyncGenerator<RowBatch> {
    let next = 1;
    let held: string[] = [];
    for await (const block of readLineBlocks(path, context)) {
      const lines = held.concat(block.toString().replace(/\n$/, '').split('\n'));
      held = lines.splice(lines.findLastIndex((line) => line.trim()) + 1);
      const places = { path, unit: 'line', numbers: Uint32Array.from(lines, () => next++) } as const;
      if (lines.length > 0) yield { kind: 'cells', columns, cells: lines.map((line) => cellsOf(line.trim())), places };
    }
    held.forEach(() => reading?.passedOver?.add('blank', { path, line: next++ }));
  }
  const rowOf = (line: string): PyDict => new Map(cellsOf(line.trim()).map((cell, column) => [columns[column], cell]));
  return {
    container: 'plain-text',
    columns,
    hasHeader: false,
    sample: firstLines.slice(0, SAMPLE_ROWS).map(rowOf),
    batches,
  };
}
