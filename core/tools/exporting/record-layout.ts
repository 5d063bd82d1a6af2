// The keys of an export's records, and the type of each.
import { checkpoint, type Context } from '../../base/context.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import type { FieldType } from '../../data/datasets/field-values.ts';
import type { Field } from '../../data/datasets/fields.ts';
import type { FieldValue, Sample } from '../../data/datasets/sample.ts';
import { freeKeys, isStoredKey, STORED_MARK, STORED_PARTS, storedMark } from '../../data/datasets/stored-sample.ts';
import type { StoredLayout, StoredPart } from '../../data/datasets/stored-sample.ts';
import { WholeFloat } from '../../formats/json/python-json.ts';
import { columnTypeOf, commonType, structOf, type Columns, type ColumnType } from './column-types.ts';
import { countWhere, type Survey } from './survey.ts';

export interface RecordLayout extends StoredLayout {
  columns: Columns;
}

export interface RecordStyle {
  /** A table has a `text` column, and a column holds one type. A shard's JSON holds any values. */
  isTable: boolean;
  holdsBytes: boolean;
  /** The keys that the format needs for itself. */
  isTaken?: (key: string) => boolean;
}

/** Undefined where the values must be looked at. */
const PART_TYPES: Record<StoredPart, ColumnType | undefined> = {
  id: 'string',
  text: 'string',
  texts: { list: 'string' },
  conversations: { list: structOf({ from: 'string', value: 'string' }) },
  text_ids: { list: 'string' },
  text_fields: undefined,
  boxes: {
    list: structOf({
      label: 'string',
      x: 'float64',
      y: 'float64',
      width: 'float64',
      height: 'float64',
      photo: 'int64',
    }),
  },
  box_fields: undefined,
  tags: { list: 'string' },
};

const FIELD_TYPES: Record<FieldType, ColumnType | undefined> = {
  empty: 'null',
  integer: 'int64',
  real: 'float64',
  boolean: 'bool',
  text: 'string',
  bytes: 'binary',
  json: undefined,
  mixed: undefined,
};

interface Column {
  key: string;
  type?: ColumnType;
  valueIn(sample: Sample): FieldValue;
  /** Some value would change if `datasets` wrote it as JSON itself. */
  isFrail?: boolean;
  /** `datasets` cannot parse some value. */
  isUnparsable?: boolean;
}

export async function layOutRecords(
  { dataset, rows, survey }: { dataset: Dataset; rows: Uint32Array; survey: Survey },
  { isTable, holdsBytes, isTaken }: RecordStyle,
  context: Context,
): Promise<RecordLayout> {
  const { fields } = dataset;
  const parts = neededParts(survey, isTable);
  const names = fields.map(({ name }) => name);
  const fieldKeys = freeKeys(names, (name) => isStoredKey(name) || Boolean(isTaken?.(name)));
  const all: Column[] = [
    ...parts.map((key) => ({ key, type: PART_TYPES[key], valueIn: STORED_PARTS[key] })),
    ...fields.map((field) => ({
      key: fieldKeys.get(field.name) ?? field.name,
      type: declaredType(dataset, rows, field),
      valueIn: (sample: Sample) => sample.fields.get(field.name) ?? null,
    })),
  ];
  const untyped = all.filter(({ type }) => type === undefined);
  if (untyped.length > 0) await findTypes(dataset, rows, untyped, context);

  const layout: RecordLayout = { parts, fieldKeys, jsonText: [], base64: [], columns: new Map() };
  for (const { key, type = 'null', isFrail, isUnparsable } of all) {
    const isBase64 = type === 'binary' && !holdsBytes;
    if (isBase64) layout.base64.push(key);
    if (type === 'json' && (isTable || isFrail)) layout.jsonText.push(key);
    layout.columns.set(key, isBase64 || isUnparsable ? 'string' : type);
  }
  layout.columns.set(STORED_MARK, columnTypeOf(storedMark(layout)));
  return layout;
}

function neededParts(survey: Survey, isTable: boolean): StoredPart[] {
  const counts: Record<StoredPart, number> = {
    id: 1,
    text: isTable ? survey.captions : 0,
    texts: isTable ? survey.laterCaptions : survey.captions,
    conversations: survey.turns,
    text_ids: survey.textIds,
    text_fields: survey.textFields,
    boxes: survey.boxes,
    box_fields: survey.boxFields,
    tags: survey.tags,
  };
  return (Object.keys(counts) as StoredPart[]).filter((part) => counts[part] > 0);
}

/** The names of a field's numbers, if the dataset has them. */
export function classesOf(dataset: Dataset, { name, sourceName, type }: Field): string[] | undefined {
  const labels = new Map(Object.entries(dataset.note<object | null>('classLabels') ?? {}));
  const names: unknown = labels.get(sourceName ?? '') ?? labels.get(name);
  if (type !== 'integer' || !Array.isArray(names) || new Set(names).size < names.length) return undefined;
  return names.every((item) => typeof item === 'string') ? names : undefined;
}

function declaredType(dataset: Dataset, rows: Uint32Array, field: Field): ColumnType | undefined {
  const some = (condition: (column: string) => string): boolean => countWhere(dataset, rows, field.name, condition) > 0;
  const classes = classesOf(dataset, field);
  // -1 stands for a sample without a label.
  if (classes && !some((column) => `${column} NOT BETWEEN -1 AND ${classes.length - 1}`)) return { classes };
  const isLong = (column: string): string =>
    `typeof(${column}) = 'integer' AND ${column} NOT BETWEEN ${Number.MIN_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER}`;
  return field.type === 'real' && some(isLong) ? undefined : FIELD_TYPES[field.type];
}

async function findTypes(dataset: Dataset, rows: Uint32Array, columns: Column[], context: Context): Promise<void> {
  let done = 0;
  for (const samples of dataset.batches(rows)) {
    context.progress({ stage: 'Finding types', done, total: rows.length, unit: 'samples' });
    await checkpoint(context);
    for (const column of columns) {
      for (const value of samples.map((sample) => column.valueIn(sample))) {
        if (column.type !== 'json') column.type = commonType(column.type ?? 'null', columnTypeOf(value));
        column.isUnparsable ||= someLeaf(value, isTooLong);
        column.isFrail ||= column.isUnparsable || looksLikeJson(value) || someLeaf(value, needsManyDecimals);
      }
    }
    done += samples.length;
  }
}

function someLeaf(value: FieldValue, test: (leaf: FieldValue) => boolean): boolean {
  if (Array.isArray(value)) return value.some((item) => someLeaf(item, test));
  return value instanceof Map ? value.values().some((item) => someLeaf(item, test)) : test(value);
}

// The JSON feature of `datasets` takes a string that parses for JSON text, writes ten decimals, and reads 64 bits.

function looksLikeJson(value: FieldValue): boolean {
  return typeof value === 'string' && /^\s*([-\d[{"]|true|false|null|NaN|Infinity|$)/.test(value);
}

function needsManyDecimals(leaf: FieldValue): boolean {
  const value = leaf instanceof WholeFloat ? leaf.value : leaf;
  return typeof value === 'number' && !(Math.abs(value) < 1e15 && Number(value.toFixed(10)) === value);
}

function isTooLong(leaf: FieldValue): boolean {
  return typeof leaf === 'bigint' && (leaf < -(2n ** 63n) || leaf >= 2n ** 64n);
}
