// Arrow, and so Python's `datasets`, needs one type for each column.
import { WholeFloat } from '../../formats/json/python-json.ts';
import type { FieldValue } from '../../data/datasets/sample.ts';

/**
 * `long` is an integer that a float cannot hold. `json` is for values that have no one type. The two kinds of date are
 * strings that pyarrow's JSON reader parses: Python prints a `timestamp` as it was written, and an `other date` not.
 */
export type ScalarType =
  'null' | 'bool' | 'int64' | 'long' | 'float64' | 'string' | 'timestamp' | 'other date' | 'binary' | 'json' | 'image';

export type ColumnType = ScalarType | { list: ColumnType } | { struct: Columns } | { classes: string[] };
export type Columns = Map<string, ColumnType>;

const DEEPEST_NESTING = 12;
const DATE = /^\d{4}-\d\d-\d\d([ T]\d\d[\d:.]*(Z|[-+][\d:]+)?)?$/;
const TIMESTAMP = /^[\d-]{10} \d\d:\d\d:\d\d$/;
/** Of two types in one line, the later holds both. */
const WIDENINGS: ColumnType[][] = [
  ['int64', 'float64'],
  ['int64', 'long'],
  ['timestamp', 'string', 'other date'],
];

/** An imagefolder's reader takes such a key, at any depth, for a photo's path. */
export function namesFiles(key: string): boolean {
  return /(^|_)file_names?$/.test(key);
}

export function structOf(members: Record<string, ColumnType>): { struct: Columns } {
  return { struct: new Map(Object.entries(members)) };
}

export function columnTypeOf(value: FieldValue, depth = 0): ColumnType {
  if (typeof value === 'string')
    return !DATE.test(value) ? 'string' : TIMESTAMP.test(value) ? 'timestamp' : 'other date';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'int64' : 'float64';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? 'long' : 'json';
  if (value === null) return 'null';
  if (value instanceof WholeFloat) return 'float64';
  if (value instanceof Uint8Array) return 'binary';
  if (depth === DEEPEST_NESTING) return 'json';
  if (Array.isArray(value)) {
    return listOf(value.reduce<ColumnType>((type, item) => commonType(type, columnTypeOf(item, depth + 1)), 'null'));
  }
  if (value.size === 0 || value.keys().some((key) => key === '' || namesFiles(key))) return 'json';
  return structOrJson(new Map(Array.from(value, ([key, item]) => [key, columnTypeOf(item, depth + 1)])));
}

/** Dicts with different keys have none, since a struct would add the missing keys. */
export function commonType(first: ColumnType, second: ColumnType): ColumnType {
  if (first === second || second === 'null') return first;
  if (first === 'null') return second;
  if (typeof first === 'string' || typeof second === 'string') {
    const line = WIDENINGS.find((types) => types.includes(first) && types.includes(second));
    return line?.findLast((type) => type === first || type === second) ?? 'json';
  }
  if ('list' in first && 'list' in second) return listOf(commonType(first.list, second.list));
  if (!('struct' in first && 'struct' in second)) return 'json';
  const merged = addColumns(new Map(first.struct), second.struct);
  return merged.size === first.struct.size && merged.size === second.struct.size ? structOrJson(merged) : 'json';
}

/** Widens `columns` in place. */
export function addColumns(columns: Columns, more: Iterable<readonly [string, ColumnType]>): Columns {
  for (const [name, type] of more) columns.set(name, commonType(columns.get(name) ?? 'null', type));
  return columns;
}

export function columnsOf(records: Iterable<ReadonlyMap<string, FieldValue>>): Columns {
  const columns: Columns = new Map();
  for (const record of records) {
    for (const [name, value] of record) columns.set(name, commonType(columns.get(name) ?? 'null', columnTypeOf(value)));
  }
  return columns;
}

export function holdsType(type: ColumnType, wanted: ScalarType): boolean {
  if (typeof type === 'string') return type === wanted;
  if ('list' in type) return holdsType(type.list, wanted);
  return 'struct' in type && type.struct.values().some((member) => holdsType(member, wanted));
}

function listOf(item: ColumnType): ColumnType {
  return item === 'json' ? item : { list: item };
}

function structOrJson(struct: Columns): ColumnType {
  return struct.values().some((type) => type === 'json') ? 'json' : { struct };
}
