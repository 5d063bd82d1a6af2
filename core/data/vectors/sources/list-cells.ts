// A CSV or TSV with a whole vector in one cell, as pandas saves a column of lists, arrays or tensors.
import { BoxwoodError } from '../../../base/errors.ts';
import { detectDialect, type Dialect } from '../../../formats/tables/csv-dialect.ts';
import { fitsWidth, RowSplitter } from '../../../formats/tables/csv-rows.ts';
import { delimitedTable } from '../../../formats/tables/text-table.ts';
import { LEAST_UNNAMED_DIM, rowsOfBatches, sourceOfFields, type Field, type FieldTable } from './fields.ts';
import { ID_NAMES, VECTOR_NAMES } from './named-arrays.ts';
import type { SourceOptions, VectorSource } from './source.ts';
import { numberOf } from './text-layout.ts';

const SAMPLE_ROWS = 30;
const LIST = /^\s*(?:(?:array|tensor)\()?\[+([^[\]]*)\]+(?:,[^[\]]*\)|\))?\s*$/;
const LIST_ON_EACH_LINE = /^\[[^[\]]*\]\n\[/;

export interface ListTable {
  dialect: Dialect;
  fields: Field[];
}

function itemsOf(cell: string): string[] | undefined {
  return LIST.exec(cell)?.[1]
    .replace(/np\.\w+\(([^)]*)\)/g, '$1')
    .split(/\s*,\s*|\s+/)
    .filter((item, index, items) => item !== '' || (index > 0 && index < items.length - 1));
}

/** 0 unless the cell is a list of numbers. */
function dimOf(cell: string): number {
  const items = itemsOf(cell) ?? [];
  return items.length > 1 && numberOf(items[0], false) !== undefined ? items.length : 0;
}

/** `head` has LF for line ends. */
export function findListTable(head: string): ListTable | undefined {
  const isJson = /^\s*[[{]/.test(head) && !LIST_ON_EACH_LINE.test(head);
  if (isJson || !/\[\s*(np\.|[-+.\d])/.test(head)) return undefined;
  // The commas inside the lists would outvote the table's own separator.
  const emptied = head.replace(/\[[^[\]]*(\]|$)/g, (list) => `[${list.replace(/[^\n]+/g, '')}]`);
  const isName = (cell: string): boolean => [...VECTOR_NAMES, ...ID_NAMES].includes(cell.trim().toLowerCase());
  const told = detectDialect(emptied, isName) ?? { separator: '\t', width: 1, firstLine: 1 };
  const rows = new RowSplitter(told)
    .rows(head, true)
    .take(SAMPLE_ROWS)
    .filter(({ cells }) => fitsWidth(cells, told.width))
    .toArray();
  const first = rows.find(({ cells }) => cells.some(dimOf));
  if (!first) return undefined;
  // A full row above the first list is the header, whatever its names.
  const top = rows.find(
    ({ cells, line }) =>
      line <= told.firstLine && line < first.line && cells.filter(Boolean).length >= cells.length / 2,
  );
  const header = told.header ?? top?.cells.map((cell) => cell.trim());
  const fields = first.cells.slice(0, told.width).map((cell, index): Field => {
    const dim = dimOf(cell);
    const list =
      dim > 0 ? ({ dtype: 'float32', isLikely: dim >= LEAST_UNNAMED_DIM, dim: () => dim } as const) : undefined;
    const isNamed = header?.[index] && header.indexOf(header[index]) === index;
    return { name: isNamed ? header[index] : `column_${index}`, isPlain: true, list };
  });
  return { dialect: { ...told, keepsQuotes: false, header }, fields };
}

function likelyId({ dialect: { header }, fields }: ListTable): string | undefined {
  if (!header) return fields.length === 2 && !fields[0].list ? fields[0].name : undefined;
  const lowered = header.map((name) => name.toLowerCase());
  // pandas' index has no name.
  return [...ID_NAMES, ''].map((name) => fields[lowered.indexOf(name)]).find(Boolean)?.name;
}

function toVector(cell: string): number[] {
  const items = itemsOf(cell);
  if (!items) throw new BoxwoodError('bad-value', `${JSON.stringify(cell.slice(0, 40))} is not a list of numbers`);
  return items.map((item) => {
    const value = numberOf(item, false);
    if (value !== undefined) return value;
    const why = item === '...' ? ': the array was shortened when it was saved' : ', which is not a number';
    throw new BoxwoodError('bad-value', `its list holds ${JSON.stringify(item.slice(0, 40))}${why}`);
  });
}

export async function sourceOfLists(path: string, table: ListTable, options: SourceOptions): Promise<VectorSource> {
  const { dialect, fields } = table;
  const { batches } = delimitedTable(
    path,
    dialect,
    fields.map(({ name }) => name),
  );
  const rows: FieldTable['rows'] = (_, { context, passedOver }, hasIds) =>
    rowsOfBatches(batches({ ...context, encoding: options.encoding }, { passedOver, isPositional: !hasIds }));
  const format = dialect.separator === '\t' ? 'tsv' : 'csv';
  const source = await sourceOfFields({ path, format, fields, likelyId: likelyId(table), toVector, rows }, options);
  return { ...source, header: dialect.header };
}
