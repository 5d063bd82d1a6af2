// A CSV or TSV with a whole vector in one cell, as pandas saves a column of lists, arrays or tensors.
import { pipeline } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { parse as parseText } from 'csv-parse/sync';
import { BoxwoodError } from '../../../base/errors.ts';
import { counted, someOf } from '../../../base/wording.ts';
import { readTextChunks } from '../../../formats/text/text-input.ts';
import { ID_NAMES, VECTOR_NAMES } from './named-arrays.ts';
import { RowBlocks } from './rows.ts';
import type { AnnotatedBlock, Reading, SourceOptions, VectorSource } from './source.ts';
import { askedColumn, numberOf } from './text-layout.ts';

const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_ROWS = 30;
const MAX_ROW_BYTES = 64 << 20;
/** A shorter list without a vector's name is more likely a box or some labels. */
const LEAST_UNNAMED_DIM = 8;
const LIST = /^\s*(?:(?:array|tensor)\()?\[+([^[\]]*)\]+(?:,[^[\]]*\)|\))?\s*$/;
const DIALECT = { relax_column_count: true, record_delimiter: ['\r\n', '\n', '\r'], max_record_size: MAX_ROW_BYTES };

interface ListColumn {
  index: number;
  name: string;
  dim: number;
}

export interface ListTable {
  delimiter: string;
  /** Rows above the data, of which the last is the header. */
  rowsAbove: number;
  names: string[];
  lists: ListColumn[];
}

function itemsOf(cell: string): string[] | undefined {
  return LIST.exec(cell)?.[1]
    .replace(/np\.\w+\(([^)]*)\)/g, '$1')
    .split(/\s*,\s*|\s+/)
    .filter((item, index, items) => item !== '' || (index > 0 && index < items.length - 1));
}

function isNumberList(cell: string): boolean {
  const items = itemsOf(cell) ?? [];
  return items.length > 1 && numberOf(items[0], false) !== undefined;
}

export function findListTable(head: string): ListTable | undefined {
  if (!/\[\s*(np\.|[-+.\d])/.test(head) || /^\s*[[{]/.test(head)) return undefined;
  const sample = { ...DIALECT, skip_records_with_error: true, to: SAMPLE_ROWS };
  const tables = DELIMITERS.flatMap((delimiter): ListTable[] => {
    const rows = parseText(head, { ...sample, delimiter });
    const cells = rows.find((row) => row.some(isNumberList));
    if (!cells) return [];
    const top = rows.findIndex((row) => row.length === cells.length && row.filter(Boolean).length >= row.length / 2);
    const hasHeader = top >= 0 && top < rows.indexOf(cells);
    const names = hasHeader ? rows[top].map((name) => name.trim()) : cells.map((_, index) => `column_${index}`);
    const lists = cells.flatMap((cell, index) =>
      isNumberList(cell) ? [{ index, name: names[index], dim: itemsOf(cell)?.length ?? 0 }] : [],
    );
    return [{ delimiter, rowsAbove: hasHeader ? top + 1 : 0, names, lists }];
  });
  return tables.sort((a, b) => b.names.length - a.names.length).at(0);
}

/** The columns that may be the vectors when none is asked for. */
export function likelyLists({ lists }: ListTable): ListColumn[] {
  const named = lists.filter(({ name }) => VECTOR_NAMES.includes(name.toLowerCase()));
  return named.length > 0 ? named : lists.filter(({ dim }) => dim >= LEAST_UNNAMED_DIM);
}

function chooseList(table: ListTable, column: string | undefined): ListColumn {
  const fitting = column === undefined ? likelyLists(table) : table.lists.filter(({ name }) => name === column);
  if (fitting.length === 1) return fitting[0];
  const what = fitting.length > 0 ? 'the vectors could be any of' : `"${column}" is not among`;
  const reason = `${what} its lists of numbers: ${someOf(table.lists.map(({ name }) => name))}`;
  const code = fitting.length > 0 ? 'ambiguous' : 'missing-field';
  throw new BoxwoodError(code, reason, {}, { hint: 'Name one with --column.' });
}

function idColumnOf({ names, rowsAbove, lists }: ListTable, asked: string | undefined): number | undefined {
  if (asked !== undefined) return askedColumn(asked, names, names.length);
  if (rowsAbove === 0) return names.length === 2 && lists[0].index === 1 ? 0 : undefined;
  const lowered = names.map((name) => name.toLowerCase());
  return [...ID_NAMES, ''].map((name) => lowered.indexOf(name)).find((index) => index >= 0);
}

function vectorOf(cell: string): number[] {
  const items = itemsOf(cell);
  if (!items) throw new BoxwoodError('bad-value', `${JSON.stringify(cell.slice(0, 40))} is not a list of numbers`);
  return items.map((item) => {
    const value = numberOf(item, false);
    if (value !== undefined) return value;
    const why = item === '...' ? ': the array was shortened when it was saved' : ', which is not a number';
    throw new BoxwoodError('bad-value', `its list holds ${JSON.stringify(item.slice(0, 40))}${why}`);
  });
}

/** Quotes are strict, since a stray one would swallow rows. */
async function* rowsOf(path: string, delimiter: string, { context }: Reading): AsyncGenerator<[string[], number]> {
  const chunks = readTextChunks(path, context);
  const parser = pipeline(chunks, parse({ ...DIALECT, delimiter }), () => {});
  let line = 1;
  try {
    for await (const record of parser as AsyncIterable<string[]>) {
      yield [record, line];
      for (const cell of record) line += cell.match(/\r\n?|\n/g)?.length ?? 0;
      line++;
    }
  } catch (cause) {
    throw cause instanceof CsvError ? new BoxwoodError('corrupt', cause.message, { path }, { cause }) : cause;
  }
}

export function sourceOfLists(path: string, table: ListTable, options: SourceOptions): VectorSource {
  const { delimiter, rowsAbove, names } = table;
  const { index, name: field, dim } = chooseList(table, options.column);
  const idColumn = idColumnOf(table, options.idColumn);
  const hasIds = idColumn !== undefined;
  const others = [...names.keys()].filter((other) => other !== index && other !== idColumn);
  const metadataOf = (cells: string[]): Record<string, string> =>
    Object.fromEntries(others.map((other) => [names[other] || `column_${other}`, cells[other]]));

  async function* blocks(reading: Reading): AsyncGenerator<AnnotatedBlock> {
    const { bad, passedOver, withMetadata } = reading;
    const collected = new RowBlocks('float32', dim);
    let row = 0;
    for await (const [cells, line] of rowsOf(path, delimiter, reading)) {
      const isBlank = (hasIds || (cells.length === 1 && names.length > 1)) && cells.join('').trim() === '';
      const isHeader = cells.length === names.length && cells.every((cell, at) => cell.trim() === names[at]);
      if (row++ < rowsAbove || isBlank || isHeader) {
        passedOver?.add(isBlank ? 'blank' : isHeader ? 'header' : 'title', { path, line });
        continue;
      }
      try {
        if (cells.length !== names.length)
          throw new BoxwoodError(
            'shape-mismatch',
            `it has ${counted(cells.length, 'cell')}, and other rows ${names.length}`,
          );
        const id = hasIds ? cells[idColumn].trim() : undefined;
        if (id === '') throw new BoxwoodError('bad-value', 'its id is empty');
        collected.add(vectorOf(cells[index]), id, withMetadata && others.length > 0 ? metadataOf(cells) : undefined);
      } catch (error) {
        bad.report(error, { path, line, field });
        collected.addGap(hasIds);
      }
      if (collected.isFull) yield* collected.take();
    }
    yield* collected.take();
  }

  const format = delimiter === '\t' ? 'tsv' : 'csv';
  return { path, format, dim, dtype: 'float32', hasIds, hasMetadata: others.length > 0, blocks };
}
