// Reads a facet once, a slice at a time, into a code for each sample. Counting under any filter is then a quick loop.
import type { Dataset } from '../../../data/datasets/dataset.ts';
import { isNumeric } from '../../../data/datasets/field-values.ts';
import { findField } from '../../../data/datasets/fields.ts';
import { DERIVED_FIELDS } from '../../../data/datasets/filter/rules.ts';
import { unknownField } from '../../../data/datasets/filter/unknown-field.ts';
import { BUILT_IN_COLUMNS } from '../../../data/datasets/schema.ts';
import { binEdges, binOf } from './bins.ts';
import { presenceSql } from './facet-rules.ts';
import { expressionOf, isMultiple, type Facet, type FacetValue } from './facet.ts';

const ROWS_AT_ONCE = 16_384;
/** Enough for the 21,843 classes of the whole ImageNet. */
const MOST_VALUES = 30_000;
const LONGEST_VALUE = 200;
/** Whole numbers with no more values than this, close together, are listed. */
const FEW_NUMBERS = 8;
/** More texts than this, nearly all different, are captions or names rather than categories. */
const FEW_TEXTS = 12;

/** Code 0 is a missing value. Code N is the Nth bin or value, and in a free column any value. */
export type Column = {
  codes: Uint16Array;
  /** Where a sample can have several codes: whose each is. */ rows?: Uint32Array;
} & (
  | { kind: 'histogram'; edges: number[]; min: number; max: number; isWhole: boolean }
  | { kind: 'values'; values: FacetValue[]; keepsOrder?: boolean }
  | { kind: 'free' }
);

/** Each `next` is given the open dataset, and reads one slice. */
type Steps<Result> = Generator<void, Result, Dataset>;

export class ColumnReader {
  readonly #steps: Steps<Column>;
  #column: Column | undefined;
  #failure: Error | undefined;

  constructor(facet: Facet, dataset: Dataset) {
    this.#steps = readColumn(facet, tableOf(facet, dataset), dataset.count);
    this.#steps.next(dataset);
  }

  /** Undefined until the last slice is read. */
  step(dataset: Dataset): Column | undefined {
    if (this.#failure) throw this.#failure;
    try {
      return (this.#column ??= this.#steps.next(dataset).value ?? undefined);
    } catch (error) {
      throw (this.#failure = error as Error);
    }
  }
}

function tableOf(facet: Facet, { fields, folder }: Dataset): string {
  if (facet.of !== 'field') return findField(fields, 'text')?.storedIn ?? 'short_fields';
  const table = BUILT_IN_COLUMNS.includes(facet.name) ? 'short_fields' : findField(fields, facet.name)?.storedIn;
  if (!table) throw unknownField(facet.name, fields, folder);
  return table;
}

function* readColumn(facet: Facet, table: string, count: number): Steps<Column> {
  if (facet.of === 'tags' || facet.of === 'boxes') return yield* readLabels(facet.of, count);
  const cells = (sql: string, take: Take): Steps<boolean> => eachCell(sql, table, count, take);
  if (facet.of !== 'field') {
    const text = findField((yield).fields, 'text') ? 'text' : DERIVED_FIELDS.text;
    return yield* readNumbers((take) => cells(`length(${text})`, take), count, true);
  }
  const sql = expressionOf(facet);
  if (isNumeric(facet.type)) return yield* readNumbers((take) => cells(sql, take), count, facet.type === 'integer');

  const coder = new Coder(count, isMultiple(facet));
  const take: Take = isMultiple(facet) ? (cell, row) => coder.addList(cell, row) : (cell, row) => coder.add(cell, row);
  const mayList = isMultiple(facet) || (facet.type !== 'json' && facet.type !== 'bytes');
  if (mayList && (yield* cells(sql, take)) && !coder.isMostlyUnique) return coder.column();
  const codes = new Uint16Array(count);
  yield* cells(presenceSql(facet, true), (cell, row) => ((codes[row] = cell as number), true));
  return { kind: 'free', codes };
}

/** Returns whether to go on. */
type Take = (cell: unknown, row: number) => boolean;

/** Returns whether all were taken. */
function* eachCell(expression: string, table: string, count: number, take: Take): Steps<boolean> {
  const sql = `SELECT ${expression} FROM ${table} WHERE _row >= ? AND _row < ? ORDER BY _row`;
  for (let start = 0; start < count; start += ROWS_AT_ONCE) {
    const { db } = yield;
    const cells = db
      .prepare(sql)
      .pluck()
      .all(start, start + ROWS_AT_ONCE);
    for (let index = 0; index < cells.length; index++) if (!take(cells[index], start + index)) return false;
  }
  return true;
}

function* readNumbers(cells: (take: Take) => Steps<boolean>, count: number, isWhole: boolean): Steps<Column> {
  const numbers = new Float64Array(count);
  const few = new Set<number>();
  let [min, max] = [Infinity, -Infinity];
  yield* cells((cell, row) => {
    const number = (numbers[row] = typeof cell === 'number' ? cell : NaN);
    if (number < min) min = number;
    if (number > max) max = number;
    if (few.size <= FEW_NUMBERS && cell !== null) few.add(number);
    return true;
  });
  yield;
  const values = [...few].sort((a, b) => a - b);
  const isListed =
    (values.length <= 2 || (values.length <= FEW_NUMBERS && max - min <= 2 * FEW_NUMBERS)) &&
    values.every(Number.isSafeInteger);
  const edges = isListed ? values.slice(1) : binEdges(numbers, isWhole);
  const codes = new Uint16Array(count);
  for (let row = 0; row < count; row++) codes[row] = Number.isNaN(numbers[row]) ? 0 : binOf(edges, numbers[row]) + 1;
  return isListed
    ? { kind: 'values', codes, values, keepsOrder: true }
    : { kind: 'histogram', codes, edges, min, max, isWhole };
}

function* readLabels(table: 'tags' | 'boxes', count: number): Steps<Column> {
  const coder = new Coder(count, true);
  const sql = `SELECT sample, json_group_array(DISTINCT ${table === 'tags' ? 'tag' : 'label'}) FROM ${table}
    WHERE sample >= ? AND sample < ? GROUP BY sample`;
  for (let start = 0; start < count; start += ROWS_AT_ONCE) {
    const lists = new Map((yield).rows<[number, string]>(sql, start, start + ROWS_AT_ONCE));
    for (let row = start; row < Math.min(count, start + ROWS_AT_ONCE); row++)
      coder.addList(lists.get(row) ?? null, row, true);
  }
  return coder.column();
}

/** Numbers the values in the order in which they come. */
class Coder {
  readonly #numbers = new Map<FacetValue, number>();
  #codes: Uint16Array;
  #rows: Uint32Array | undefined;
  #length = 0;
  #present = 0;

  constructor(count: number, isMultiple: boolean) {
    this.#codes = new Uint16Array(count);
    if (isMultiple) this.#rows = new Uint32Array(count);
  }

  get isMostlyUnique(): boolean {
    return this.#numbers.size > FEW_TEXTS && this.#numbers.size > this.#present * 0.8;
  }

  /** False for a value that no list should show, or that a filter could not name. */
  add(cell: unknown, row: number, isLabel = false): boolean {
    let code = cell === null ? 0 : this.#numbers.get(cell as FacetValue);
    if (code === undefined) {
      const isShort = typeof cell === 'string' && (isLabel || cell.length <= LONGEST_VALUE) && !cell.includes('\0');
      if (!(isShort || Number.isSafeInteger(cell)) || this.#numbers.size >= MOST_VALUES) return false;
      this.#numbers.set(cell as FacetValue, (code = this.#numbers.size + 1));
    }
    if (this.#rows) {
      if (this.#length === this.#rows.length) this.#grow(this.#rows);
      this.#rows[this.#length] = row;
    }
    this.#codes[this.#length++] = code;
    if (code > 0) this.#present++;
    return true;
  }

  /** The cell is a list as JSON. */
  addList(cell: unknown, row: number, isLabel = false): boolean {
    if (cell === null || cell === '[]') return this.add(null, row);
    let list: unknown;
    try {
      list = JSON.parse(cell as string);
    } catch {
      // Python also writes NaN.
      return false;
    }
    return Array.isArray(list) && [...new Set(list)].every((item) => item !== null && this.add(item, row, isLabel));
  }

  column(): Column {
    const [codes, rows] = [this.#codes.subarray(0, this.#length), this.#rows?.subarray(0, this.#length)];
    return { kind: 'values', codes, rows, values: [...this.#numbers.keys()] };
  }

  #grow(rows: Uint32Array): void {
    const codes = this.#codes;
    (this.#rows = new Uint32Array(rows.length * 2)).set(rows);
    (this.#codes = new Uint16Array(rows.length * 2)).set(codes);
  }
}
