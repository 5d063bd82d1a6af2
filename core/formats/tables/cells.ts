import { isUtf8 } from 'node:buffer';
import { BoxwoodError } from '../../base/errors.ts';
import { valuesOf } from '../arrays/array-values.ts';
import { isFloat, sliceRows, type NdArray } from '../arrays/ndarray.ts';
import { StoredArray } from '../arrays/stored-array.ts';
import { asBuffer } from '../bytes/byte-source.ts';
import { MAX_JSON_DEPTH, parsePythonJson, type PyValue } from '../json/python-json.ts';
import { isObjectArray } from '../python/pickle.ts';

/** JSON's values, and with `keepsBytes` also bytes. */
export type Cell = PyValue | Uint8Array | Cell[] | Map<string, Cell>;

/** What Parquet or a pickle gives, as JSON's values. Both often hold text as bytes. */
export function toPyValue(value: unknown, keepsBytes = false, depth = 0): PyValue {
  if (depth > MAX_JSON_DEPTH) throw new BoxwoodError('limit-exceeded', `a value nests over ${MAX_JSON_DEPTH} levels`);
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value !== 'object' || value === null) return (value ?? null) as PyValue;
  if (value instanceof Uint8Array) {
    return isUtf8(value) ? asBuffer(value).toString() : keepsBytes ? (value as unknown as PyValue) : null;
  }
  if (value instanceof Date) return value.toJSON();
  if (value instanceof StoredArray) return listOfArray(value);
  if (Array.isArray(value) && areNumbers(value)) return value;
  const nested = (item: unknown): PyValue => toPyValue(item, keepsBytes, depth + 1);
  if (isObjectArray(value) && Array.isArray(value.shape) && Array.isArray(value.items)) return value.items.map(nested);
  if (Symbol.iterator in value && !(value instanceof Map)) return Array.from(value as Iterable<unknown>, nested);
  const members: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return new Map(members.map(([name, item]) => [String(name), nested(item)]));
}

/** A plain loop, since it sees every number of a column of vectors. */
function areNumbers(items: unknown[]): items is number[] {
  let index = 0;
  while (index < items.length && typeof items[index] === 'number') index++;
  return index === items.length;
}

/** NumPy's `tolist`. */
function listOfArray(array: NdArray): PyValue {
  const [length, ...shape] = array.shape;
  if (shape.length > 0) {
    return Array.from({ length }, (_, row) => listOfArray({ ...sliceRows(array, row, row + 1), shape }));
  }
  const values = Array.from<number | bigint>(valuesOf(array));
  const items = isFloat(array.dtype) ? values : values.map((item) => toPyValue(item));
  return length === undefined ? items[0] : items;
}

/** A CSV file's cells are all text. One that is JSON and starts like this becomes its value. */
export function typedCell<T extends PyValue | undefined>(cell: T, start = /^[[{]/): T | PyValue {
  try {
    return typeof cell === 'string' && start.test(cell) ? parsePythonJson(cell) : cell;
  } catch {
    return cell;
  }
}
