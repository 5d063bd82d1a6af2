// JSON tables that are no list of objects: what pandas' to_json writes, and maps from an image to its captions.
import { at, BoxwoodError } from '../../../base/errors.ts';
import type { JsonOutline } from '../../../formats/json/json-outline.ts';
import { MAX_JSON_PART_BYTES } from '../../../formats/json/json-scanner.ts';
import { parsePythonJson, type PyDict, type PyValue } from '../../../formats/json/python-json.ts';
import { readWholeText } from '../../../formats/text/text-input.ts';
import { IMAGE_FILE } from './columns.ts';
import type { RowBatch, Table } from './table.ts';
import { ROWS_PER_BATCH, SAMPLE_ROWS } from './tables.ts';

type IsText = (name: string) => boolean;
type RowsOf = (document: PyDict) => PyDict[];

export async function keyedTable(path: string, { header }: JsonOutline, isText: IsText): Promise<Table | undefined> {
  const rowsOf = header.size > 0 ? layoutOf(header, isText) : undefined;
  if (!rowsOf) return undefined;
  const text = await readWholeText(path, MAX_JSON_PART_BYTES);
  const rows = at({ path }, () => rowsOf(parsePythonJson(text) as PyDict));
  const sample = rows.slice(0, SAMPLE_ROWS);
  const columns = [...new Set(sample.flatMap((row) => [...row.keys()]))];
  function* batches(): Generator<RowBatch> {
    for (let start = 0; start < rows.length; start += ROWS_PER_BATCH) {
      const cells = rows
        .slice(start, start + ROWS_PER_BATCH)
        .map((row) => columns.map((name) => row.get(name) ?? null));
      const numbers = Uint32Array.from(cells, (_, row) => start + row);
      yield { kind: 'cells', columns, cells, places: { path, unit: 'row', numbers } };
    }
  }
  return { container: 'JSON', columns, hasHeader: true, sample, rowCount: rows.length, batches };
}

/** In `outline`, each list is cut to its first item. */
function layoutOf(outline: PyDict, isText: IsText): RowsOf | undefined {
  const [names, values] = [[...outline.keys()], [...outline.values()]];
  const firstOf = (value: PyValue | undefined): PyValue | undefined => (Array.isArray(value) ? value[0] : value);
  if (Array.isArray(outline.get('columns')) && Array.isArray(firstOf(outline.get('data')))) return fromNamedColumns;
  if (values.every((value) => value instanceof Map)) {
    if (names.some(isText)) return fromColumnMaps;
    return [...values[0].keys()].some(isText) ? fromKeyedRows : undefined;
  }
  if (names.some(isText)) return values.every(Array.isArray) ? fromColumnLists : undefined;
  const namesImages = names.every((name) => IMAGE_FILE.test(name) || /^\d+$/.test(name));
  return namesImages && typeof firstOf(values[0]) === 'string' ? fromCaptionsByImage : undefined;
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
