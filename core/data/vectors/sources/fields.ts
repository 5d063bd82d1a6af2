// Rows with named fields, whatever their container: which field is the vector, which the id, and which are metadata.
import { BoxwoodError } from '../../../base/errors.ts';
import { someOf } from '../../../base/wording.ts';
import { valuesOf } from '../../../formats/arrays/array-values.ts';
import { asArray } from '../../../formats/bags/bag.ts';
import { WholeFloat } from '../../../formats/json/python-json.ts';
import { placeAt, placesOf, rowAt, type RowBatch } from '../../../formats/tables/table.ts';
import { ID_NAMES, VECTOR_NAMES } from './named-arrays.ts';
import { blocksOfRows, isNumber, shapeOfVector, usualVector, type Row, type RowType, type VectorRow } from './rows.ts';
import type { AnnotatedBlock, Origin, Reading, Sequence, SourceOptions, VectorSource } from './source.ts';

/** A shorter list without a vector's name is more likely a box or some labels. */
export const LEAST_UNNAMED_DIM = 8;

export interface Field {
  name: string;
  /** Text, a number or the like, which can be an id or metadata. */
  isPlain: boolean;
  /** Set for single numbers. */
  dtype?: RowType;
  /** Set for lists of numbers. `isLikely` ones may be the vectors though nothing names them so. */
  list?: { dtype: RowType; isLikely: boolean; dim(): number | Promise<number> };
}

type FieldRow = Map<string, unknown>;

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

/** The rows of a `Table`'s batches. */
export async function* rowsOfBatches(batches: Sequence<RowBatch>): AsyncGenerator<Row<FieldRow>[]> {
  for await (const batch of batches) {
    const places = placesOf(batch);
    yield Array.from(places.numbers, (_, index) => ({
      place: placeAt(places, index),
      read: () => rowAt(batch, index),
    }));
  }
}

/** As the first rows show them. */
export function fieldsOf(sample: Map<string, unknown>[]): Field[] {
  return Array.from(new Set(sample.flatMap((row) => [...row.keys()])), (name): Field => {
    const values = sample.map((row) => row.get(name));
    const first = usualVector(values);
    const shape = shapeOfVector(first);
    if (!shape) {
      const plain = values.map(plainValue);
      const isPlain = plain.every((value) => typeof value !== 'object' || value === null);
      return { name, isPlain, dtype: plain.some(isNumber) ? 'float64' : undefined };
    }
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

/** The fields that make up a vector. */
interface VectorFields {
  names: string[];
  dtype: RowType;
  dim: number;
}

/** Fields that count up, `0, 1, …` or `emb_1, emb_2, …`, hold a dimension each. Other numbers are scores or sizes. */
function numberedFields(fields: Field[]): VectorFields | undefined {
  const numbered = fields.filter(({ name }) => /\d$/.test(name));
  const runs = [...Map.groupBy(numbered, ({ name }) => name.replace(/\d+$/, ''))].filter(
    ([stem, run]) => run.length >= (stem === '' ? 2 : LEAST_UNNAMED_DIM),
  );
  if (runs.length !== 1) return undefined;
  const [[stem, run]] = runs;
  const numbers = run.map(({ name }) => Number(name.slice(stem.length)));
  if (numbers[0] > 1 || run.some(({ dtype }, index) => !dtype || numbers[index] !== numbers[0] + index))
    return undefined;
  const dtype = run.every((field) => field.dtype === run[0].dtype) ? (run[0].dtype as RowType) : 'float64';
  return { names: run.map(({ name }) => name), dtype, dim: run.length };
}

async function chooseVector(fields: Field[], asked: string | undefined): Promise<VectorFields> {
  const lists = fields.filter(({ list }) => list);
  const fitting = asked === undefined ? likelyLists(fields) : lists.filter(({ name }) => name === asked);
  const list = fitting.length === 1 && fitting[0].list;
  if (list) return { names: [fitting[0].name], dtype: list.dtype, dim: await list.dim() };
  const numbered = asked === undefined && fitting.length === 0 && numberedFields(fields);
  if (numbered) return numbered;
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
  const { names, dtype, dim } = await chooseVector(fields, column);
  const rest = fields.filter(({ name }) => !names.includes(name));
  const plain = rest.filter(({ isPlain }) => isPlain).map(({ name }) => name);
  const unread = rest.filter(({ isPlain }) => !isPlain).map(({ name }) => name);
  const usualId = hasKeys ? undefined : (table.likelyId ?? ID_NAMES.find((usual) => plain.includes(usual)));
  const idName = idColumn === undefined ? usualId : askedId(idColumn, plain);
  const others = plain.filter((other) => other !== idName);
  const hasIds = idName !== undefined || (Boolean(hasKeys) && idColumn === undefined);
  const source = { path, format, dim, dtype, count, hasIds, hasMetadata: others.length > 0, unread };

  async function* blocks(reading: Reading): AsyncGenerator<AnnotatedBlock> {
    const kept = reading.withMetadata ? others : [];
    const known = new Set(fields.map(({ name }) => name));
    const late = new Set<string>();
    function split(row: FieldRow, key: unknown): VectorRow {
      for (const name of row.keys()) if (!known.has(name)) late.add(name);
      return {
        id: idName === undefined ? key : plainValue(row.get(idName)),
        vector: names.length > 1 ? names.map((name) => plainValue(row.get(name))) : toVector(row.get(names[0])),
        metadata:
          kept.length > 0 ? Object.fromEntries(kept.map((name) => [name, plainValue(row.get(name))])) : undefined,
      };
    }
    yield* blocksOfRows(source, table.rows(kept.concat(names, idName ?? []), reading, hasIds), split, reading.bad);
    if (late.size > 0 && reading.withMetadata)
      reading.context.warn(`${path}: not copied, since the first rows lack them: ${someOf([...late])}`);
  }

  return { ...source, blocks };
}
