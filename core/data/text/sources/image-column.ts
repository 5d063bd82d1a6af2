// Which column stands for the image, where no column has one of the usual names for it.
import { URL_START } from '../../../formats/tables/row-likeness.ts';
import { ROW_NUMBER } from '../tasks.ts';
import { columnsLike, columnsNamed, IMAGE_FILE } from './columns.ts';
import { idText } from './items.ts';
import type { Mapping } from './source.ts';
import type { Table } from '../../../formats/tables/table.ts';

const RARER_NAMES = [
  /^(image|img|photo|pic(ture)?)(no|nr|num(ber)?|index|idx|key|hash|uid)$/,
  /^(video|vid|clip)(id|name)?$/,
  /^cocourl$/,
];
/** What downloaders name each row's image after. img2dataset's is `key`, and its rows are in no order. */
const ROW_KEYS = [/^key$/, /^(id|uid|sampleid)$/];
/** A column without a name has its position for one. */
const COUNTER = /^(\d+|index|idx|unnamed0|indexlevel0|row|no)$/;

/** The candidates. The row's number is the last resort, for a list of addresses that has nothing else. */
export function imageColumns(table: Table, mapping: Mapping): string[] {
  const urls = columnsLike(table, URL_START);
  const fileNames = columnsLike(table, IMAGE_FILE).filter((name) => !urls.includes(name));
  const groups = [
    fileNames,
    ...RARER_NAMES.map((pattern) => columnsNamed(table, pattern)),
    rowKeyColumns(table),
    besideText(table, mapping),
  ];
  const free = groups.map((names) => names.filter((name) => name !== mapping.text));
  return (
    free.find((names) => names.length > 0) ?? (urls.length > 0 || table.container === 'plain-text' ? [ROW_NUMBER] : [])
  );
}

/** Whether images are known by the key or number of their row in a list of addresses, as in Conceptual Captions. */
export function isRowKey(table: Table, column = ''): boolean {
  return column === ROW_NUMBER || rowKeyColumns(table).includes(column);
}

/** In two columns without a header, what is not the text names the image, unless it only counts the rows. */
function besideText(table: Table, { text }: Mapping): string[] {
  if (table.hasHeader || table.columns.length !== 2 || !text) return [];
  const counts = (name: string): boolean =>
    [0, 1].some((first) => table.sample.every((row, index) => row.get(name) === String(first + index)));
  return columnsLike(table, /^(?!https?:)\S*\d\S*$/).filter(
    (name) => table.container === 'plain-text' || !counts(name),
  );
}

function rowKeyColumns(table: Table): string[] {
  if (columnsLike(table, URL_START).length === 0) return [];
  const keys = ROW_KEYS.map((pattern) => columnsNamed(table, pattern)).find((names) => names.length > 0);
  return keys ?? columnsNamed(table, COUNTER).filter((name) => holdsDistinctNumbers(table, name));
}

function holdsDistinctNumbers({ sample }: Table, column: string): boolean {
  const cells = sample.map((row) => idText(row.get(column)) ?? '');
  return cells.every((cell) => /^\d+$/.test(cell)) && new Set(cells).size === cells.length;
}
