// Documents that are tables but no list of objects: what pandas writes, and maps from an image to its captions.
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import type { JsonOutline } from '../json/json-outline.ts';
import type { PyDict, PyValue } from '../json/python-json.ts';
import { memoryTable } from './json-table.ts';
import type { Table, TableHints } from './table.ts';

type RowsOf = (document: PyDict) => PyDict[];

export async function keyedTable(
  path: string,
  { header }: JsonOutline,
  hints: TableHints,
  readWhole: () => Promise<PyValue> | PyValue,
): Promise<Table | undefined> {
  const rowsOf = header.size > 0 ? layoutOf(header, hints) : undefined;
  try {
    return rowsOf && memoryTable(path, rowsOf((await readWhole()) as PyDict));
  } catch (error) {
    throw toBoxwoodError(error, { path });
  }
}

/** In `outline`, each list is cut to its first item. */
function layoutOf(
  outline: PyDict,
  { isMainColumn = () => false, isItemName = () => false }: TableHints,
): RowsOf | undefined {
  const names = [...outline.keys()];
  const values = [...outline.values()];
  const firstOf = (value: PyValue | undefined): PyValue | undefined => (Array.isArray(value) ? value[0] : value);
  if (Array.isArray(outline.get('columns')) && Array.isArray(firstOf(outline.get('data')))) return fromNamedColumns;
  if (values.every((value) => value instanceof Map)) {
    if (names.some(isMainColumn)) return fromColumnMaps;
    return [...values[0].keys()].some(isMainColumn) ? fromKeyedRows : undefined;
  }
  if (names.some(isMainColumn)) return values.every(Array.isArray) ? fromColumnLists : undefined;
  return names.every(isItemName) && typeof firstOf(values[0]) === 'string' ? fromCaptionsByImage : undefined;
}

/** `{"columns": [names], "data": [rows]}` */
function fromNamedColumns(document: PyDict): PyDict[] {
  const names = document.get('columns') as PyValue[];
  return (document.get('data') as PyValue[]).map((cells, row) => {
    if (!Array.isArray(cells) || cells.length !== names.length) {
      throw new BoxwoodError('shape-mismatch', `the row is not a list of ${names.length} cells`, { row });
    }
    return new Map(names.map((name, column) => [typeof name === 'string' ? name : String(column + 1), cells[column]]));
  });
}

/** `{column: {row: value}}` */
function fromColumnMaps(document: PyDict): PyDict[] {
  const columns = [...(document as Map<string, PyDict>)];
  const labels = new Set(columns.flatMap(([, cells]) => [...cells.keys()]));
  return Array.from(labels, (label) => new Map(columns.map(([name, cells]) => [name, cells.get(label) ?? null])));
}

/** `{column: [values]}` */
function fromColumnLists(document: PyDict): PyDict[] {
  const columns = [...(document as Map<string, PyValue[]>)];
  const [[firstName, first]] = columns;
  for (const [field, { length }] of columns) {
    if (length === first.length) continue;
    throw new BoxwoodError('shape-mismatch', `it has ${length} values, but "${firstName}" has ${first.length}`, {
      field,
    });
  }
  return first.map((_, row) => new Map(columns.map(([name, cells]) => [name, cells[row]])));
}

/** `{key: {column: value}}` */
function fromKeyedRows(document: PyDict): PyDict[] {
  return Array.from(document as Map<string, PyDict>, ([key, row]) => new Map([['key', key], ...row]));
}

/** `{image: caption or [captions]}` */
function fromCaptionsByImage(document: PyDict): PyDict[] {
  return Array.from(document, ([image, captions]) =>
    new Map<string, PyValue>().set('image', image).set('caption', captions),
  );
}
