// A list of texts in one cell. A CSV file holds it as JSON, or as Python or NumPy print it.
import type { PyValue } from '../../../formats/json/python-json.ts';

const ITEM = /(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')(?:\s*,\s*|\s+|$)/gsy;
const ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|U000[\da-f]{5}|.)/gis;
const CONTROLS: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

export function listIn(cell: PyValue | undefined): PyValue[] | undefined {
  if (Array.isArray(cell)) return cell;
  if (typeof cell !== 'string' || !cell.startsWith('[') || !cell.endsWith(']')) return undefined;
  const inner = cell.slice(1, -1).trim();
  const items = [...inner.matchAll(ITEM)];
  if (items.reduce((length, [item]) => length + item.length, 0) < inner.length) return undefined;
  return items.map((item) => (item.at(1) ?? item[2]).replace(ESCAPE, unescaped));
}

function unescaped(_: string, code: string): string {
  return code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : (CONTROLS[code] ?? code);
}
