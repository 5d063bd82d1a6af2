// Rows with named fields, whatever their container: which field is the vector, which the id, and which are metadata.
import { BoxwoodError } from '../../../base/errors.ts';
import { someOf } from '../../../base/wording.ts';
import { valuesOf } from '../../../formats/arrays/array-values.ts';
import { asArray } from '../../../formats/bags/bag.ts';
import { WholeFloat } from '../../../formats/json/python-json.ts';
import { ID_NAMES, VECTOR_NAMES } from './named-arrays.ts';
import { blocksOfRows, shapeOfVector, usualVector, type Row, type RowType, type VectorRow } from './rows.ts';
import type { Origin, Reading, Sequence, SourceOptions, VectorSource } from './source.ts';

/** A shorter list without a vector's name is more likely a box or some labels. */
export const LEAST_UNNAMED_DIM = 8;

export interface Field {
  name: string;
  /** Text, a number or the like, which can be an id or metadata. */
  isPlain: boolean;
  /** Set for lists of numbers. `isLikely` ones may be the vectors though nothing names them so. */
  list?: { dtype: RowType; isLikely: boolean; dim(): number | Promise<number> };
}

export interface FieldRow {
  key?: unknown;
  values: Map<string, unknown>;
}

export interface FieldTable extends Origin {
  fields: Field[];
  count?: number;
  /** Whether the rows are a dict's, whose keys are ids. */
  hasKeys?: boolean;
  /** The field of ids, where none has a usual name. */
  likelyId?: string;
  /** For a container that holds the vector as text. */
  toVector?(cell: unknown): unknown;
  rows(wanted: string[], reading: Reading, hasIds: boolean): Sequence<Iterable<Row<FieldRow>>>;
}

/** As the first rows show them. */
export function fieldsOf(sample: Map<string, unknown>[]): Field[] {
  return Array.from(new Set(sample.flatMap((row) => [...row.keys()])), (name): Field => {
    const values = sample.map((row) => row.get(name));
    const first = usualVector(values);
    const shape = shapeOfVector(first);
    if (!shape)
      return {
        name,
        isPlain: values.every(
          (value) => typeof plainValue(value) !== 'object' || value === null || value === undefined,
        ),
      };
    const isLikely =
      values.some((value) => shapeOfVector(value)?.isFloat) &&
      (shape.dim >= LEAST_UNNAMED_DIM || asArray(first) !== undefined);
    return { name, isPlain: false, list: { dtype: shape.dtype, isLikely, dim: () => shape.dim } };
  });
}

/** As plain JSON. An integer that a double cannot hold becomes text. */
export function plainValue(value: unknown): unknown {
  if (value instanceof WholeFloat) return value.value;
  if (Array.isArray(value)) return value.map(plainValue);
  if (value instanceof Map) return Object.fromEntries(Array.from(value, ([name, item]) => [name, plainValue(item)]));
  const array = asArray(value);
  if (array?.shape.length === 0) return plainValue(valuesOf(array)[0]);
  if (typeof value !== 'bigint') return value ?? null;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

/** The lists that may be the vectors when none is asked for. */
export function likelyLists(fields: Field[]): Field[] {
  const named = VECTOR_NAMES.map((usual) => fields.find(({ name, list }) => list && name.toLowerCase() === usual)).find(
    Boolean,
  );
  return named ? [named] : fields.filter(({ list }) => list?.isLikely);
}

function chooseList(fields: Field[], asked: string | undefined): Required<Field> {
  const lists = fields.filter(({ list }) => list);
  const fitting = asked === undefined ? likelyLists(fields) : lists.filter(({ name }) => name === asked);
  if (fitting.length === 1) return fitting[0] as Required<Field>;
  const names = someOf(
    (lists.length > 0 ? lists : fields).map(({ name }) => name),
    8,
  );
  if (lists.length === 0) throw new BoxwoodError('unknown-format', `no column holds lists of numbers: ${names}`);
  const reason = `${asked ? `"${asked}" is not among` : 'the vectors could be any of'} its lists of numbers: ${names}`;
  throw new BoxwoodError(asked ? 'missing-field' : 'ambiguous', reason, {}, { hint: 'Name one with --column.' });
}

/** What `--id-column` means among these names. */
export function askedId(asked: string, names: string[]): string | undefined {
  if (names.includes(asked)) return asked;
  if (asked === 'none') return undefined;
  if (asked === 'first' || asked === 'last') return names.at(asked === 'first' ? 0 : -1);
  const reason = `it has no column "${asked}" of ids, only ${someOf(names, 8)}`;
  throw new BoxwoodError('missing-field', reason, {}, { hint: '--id-column also takes first, last or none.' });
}

export async function sourceOfFields(table: FieldTable, { column, idColumn }: SourceOptions): Promise<VectorSource> {
  const { path, format, fields, count, hasKeys, toVector = (cell) => cell } = table;
  const { name, list } = chooseList(fields, column);
  const plain = fields.flatMap((field) => (field.isPlain && field.name !== name ? [field.name] : []));
  const usualId = hasKeys ? undefined : (table.likelyId ?? ID_NAMES.find((usual) => plain.includes(usual)));
  const idName = idColumn === undefined ? usualId : askedId(idColumn, plain);
  const others = plain.filter((other) => other !== idName);
  const unread = fields.flatMap((field) => (field.isPlain || field.name === name ? [] : [field.name]));
  const hasIds = idName !== undefined || (Boolean(hasKeys) && idColumn === undefined);
  const source = { path, format, dim: await list.dim(), dtype: list.dtype, count, hasIds, unread };

  async function* rows(reading: Reading): AsyncGenerator<Iterable<Row<VectorRow>>> {
    const kept = reading.withMetadata ? others : [];
    const split = ({ key, values }: FieldRow): VectorRow => ({
      id: idName === undefined ? key : plainValue(values.get(idName)),
      vector: toVector(values.get(name)),
      metadata:
        kept.length > 0 ? Object.fromEntries(kept.map((other) => [other, plainValue(values.get(other))])) : undefined,
    });
    const known = new Set(fields.map((field) => field.name));
    const late = new Set<string>();
    const noting = (row: FieldRow): FieldRow => {
      for (const other of row.values.keys()) if (!known.has(other)) late.add(other);
      return row;
    };
    for await (const group of table.rows([...kept, name, ...(idName === undefined ? [] : [idName])], reading, hasIds)) {
      yield Iterator.from(group).map(({ place, read }) => ({ place, read: () => split(noting(read())) }));
    }
    if (late.size > 0 && reading.withMetadata)
      reading.context.warn(`${path}: not copied, since the first rows lack them: ${someOf([...late])}`);
  }

  return {
    ...source,
    hasMetadata: others.length > 0,
    blocks: (reading) => blocksOfRows(source, rows(reading), reading.bad),
  };
}
