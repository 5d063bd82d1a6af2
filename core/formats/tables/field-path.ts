// Paths into nested rows: `image.path`, `qas[].question`, `captions[0]`. A column's own name may have dots too.
import { BoxwoodError } from '../../base/errors.ts';
import type { PyDict, PyValue } from '../json/python-json.ts';
import { typedCell } from './cells.ts';

const MAX_PATH_DEPTH = 4;

/** Undefined if the row has no such field. Through `[]` it gives a list. */
export function valueAt(row: PyDict, path: string): PyValue | undefined {
  if (row.has(path)) return row.get(path);
  const root = rootOf(path, row.keys());
  return root === undefined ? undefined : descend(row.get(root), path.slice(root.length));
}

function descend(cell: PyValue | undefined, steps: string): PyValue | undefined {
  if (steps === '') return cell;
  const value = typedCell(cell);
  if (steps.startsWith('.')) return value instanceof Map ? valueAt(value, steps.slice(1)) : undefined;
  const step = /^\[(\d*)\](.*)$/s.exec(steps);
  if (!step || !Array.isArray(value)) return undefined;
  const [, index, rest] = step;
  return index ? descend(value[Number(index)], rest) : value.map((item) => descend(item, rest) ?? null);
}

/** The longest of the names with which the path starts. */
export function rootOf(path: string, names: Iterable<string>): string | undefined {
  const roots = [...names].filter((name) => path.startsWith(name) && /^($|[.[])/.test(path.slice(name.length)));
  return roots.sort((a, b) => b.length - a.length).at(0);
}

/** The row once for each item of the lists on the path. In each, `qas[].id` is the id of that one item. */
export function unnest(row: PyDict, path: string): PyDict[] {
  let rows = [row];
  for (const { index } of row.has(path) ? [] : path.matchAll(/\[\]/g)) {
    const field = path.slice(0, index);
    rows = rows.flatMap((outer) => {
      const items = typedCell(valueAt(outer, field));
      if (Array.isArray(items)) return items.map((item) => new Map(outer).set(`${field}[]`, item));
      throw new BoxwoodError(items === undefined ? 'missing-field' : 'bad-value', 'a list is expected', { field });
    });
  }
  return rows;
}

/** The path of each value inside the rows' objects, in the order met. A list of plain values is one value. */
export function nestedPaths(rows: PyDict[]): string[] {
  const paths = new Set<string>();
  function visit(cell: PyValue, path: string, depth: number): void {
    const value = typedCell(cell);
    const objects = Array.isArray(value) ? value.filter((item) => item instanceof Map) : [];
    if (depth > MAX_PATH_DEPTH) return;
    if (value instanceof Map) value.forEach((item, name) => visit(item, `${path}.${name}`, depth + 1));
    else if (objects.length > 0) objects.forEach((item) => visit(item, `${path}[]`, depth));
    else if (depth > 0) paths.add(path);
  }
  for (const row of rows) row.forEach((cell, name) => visit(cell, name, 0));
  return [...paths];
}
