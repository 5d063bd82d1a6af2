// How a field's values are stored, so that each comes back with the type that it had.
import { parsePythonJson, pyFloat, stringifyPythonJson, WholeFloat } from '../../formats/json/python-json.ts';
import type { PyValue } from '../../formats/json/python-json.ts';
import type { FieldValue } from './sample.ts';

/**
 * `json` is for lists and dicts, which are stored as JSON text, and `empty` for a field without any value. In a `mixed`
 * field, numbers and texts are stored as they are, and other values as JSON in a blob.
 */
export const FIELD_TYPES = ['empty', 'integer', 'real', 'boolean', 'text', 'json', 'bytes', 'mixed'] as const;
export type FieldType = (typeof FIELD_TYPES)[number];

/** better-sqlite3 stores a bigint as an integer, and any number as a real. */
export type Cell = null | bigint | number | string | Uint8Array;

const INTEGER_LIMIT = 2n ** 63n;

export function typeOfValue(value: FieldValue): FieldType {
  if (typeof value === 'string') return 'text';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'integer' : 'real';
  if (value === null) return 'empty';
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'bigint') return -INTEGER_LIMIT <= value && value < INTEGER_LIMIT ? 'integer' : 'mixed';
  if (value instanceof WholeFloat) return 'real';
  return value instanceof Uint8Array ? 'bytes' : 'json';
}

export function isNumeric(type: FieldType): boolean {
  return type === 'integer' || type === 'real';
}

/** The type of a field that holds values of both types. */
export function widerType(first: FieldType, second: FieldType): FieldType {
  if (first === second || second === 'empty') return first;
  if (first === 'empty') return second;
  return isNumeric(first) && isNumeric(second) ? 'real' : 'mixed';
}

/** SQLite has no NaN, and stores it as NULL. */
export function encodeValue(value: FieldValue, type: FieldType): Cell {
  if (typeof value === 'string' || value === null || value instanceof Uint8Array) return value;
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (value instanceof WholeFloat) return value.value;
  if (typeof value === 'bigint' && typeOfValue(value) === 'integer') return value;
  if (type === 'mixed') return Buffer.from(jsonText(value));
  return typeof value === 'boolean' ? BigInt(value) : jsonText(value);
}

export function decodeValue(cell: Cell, type: FieldType): FieldValue {
  if (typeof cell === 'string') return type === 'json' ? parsePythonJson(cell) : cell;
  if (typeof cell === 'number') return pyFloat(cell);
  if (typeof cell === 'bigint') {
    if (type === 'boolean') return cell !== 0n;
    return Number.isSafeInteger(Number(cell)) ? Number(cell) : cell;
  }
  return cell !== null && type === 'mixed' ? parsePythonJson(Buffer.from(cell).toString()) : cell;
}

/** As `json.dumps(value, ensure_ascii=False)`, so that `LIKE '%é%'` finds what a list holds. */
export function jsonText(value: PyValue): string {
  return stringifyPythonJson(value).replace(/\\\\|(?:\\u(?!00[01])[0-9a-f]{4})+/g, (escapes) => {
    const letters = JSON.parse(`"${escapes}"`) as string;
    return letters !== '\\' && letters.isWellFormed() ? letters : escapes;
  });
}

/** For `--json` and the window. What JSON cannot hold exactly becomes text, and bytes become base64. */
export function plainValue(value: FieldValue): unknown {
  if (value instanceof WholeFloat) return value.value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (Array.isArray(value)) return value.map(plainValue);
  if (value instanceof Map) return plainFields(value);
  return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value;
}

export function plainFields(fields: ReadonlyMap<string, FieldValue>): Record<string, unknown> {
  return Object.fromEntries(Array.from(fields, ([name, value]) => [name, plainValue(value)]));
}

/** For a JSON file, in which bytes are base64. */
export function jsonValue(value: FieldValue): PyValue {
  return value instanceof Uint8Array ? Buffer.from(value).toString('base64') : value;
}
