// The samples that a filter keeps. The filter runs on a connection of its own, which cannot write.
import { BoxwoodError } from '../../base/errors.ts';
import { sqliteCode, type Database, type Statement } from '../../storage/sqlite.ts';
import { openDatasetFile } from './dataset-file.ts';
import type { Dataset } from './dataset.ts';
import { isNumeric, type Cell } from './field-values.ts';
import { findField } from './fields.ts';
import { DERIVED_FIELDS, rulesOf, wordQuery, type Rule } from './filter/rules.ts';
import { filterError } from './filter/tokens.ts';
import { unknownField } from './filter/unknown-field.ts';
import { BUILT_IN_COLUMNS, quoteName, type FieldTable } from './schema.ts';

/** `--where` and `--top`. */
export interface SampleChoice {
  where?: string;
  /** `FIELD:SHARE`, such as `score:30%`: of what `where` keeps, the share with the highest values. */
  top?: string;
}

export interface PageRequest {
  /** A field, with `-` before it or ` desc` after it for the highest first. Samples without a value come last. */
  sort?: string;
  limit?: number;
  offset?: number;
}

export interface RuleAccount {
  rule: string;
  /** The samples that passed the rules before it, and fail this one. */
  removed: number;
}

export class Selection {
  readonly #dataset: Dataset;
  readonly #db: Database;
  readonly #rules: Rule[];
  /** The lowest value that `top` keeps, and the last row that has it. */
  #cut: { value: Cell; row: Cell } = { value: null, row: null };

  constructor(dataset: Dataset, { where, top }: SampleChoice) {
    this.#dataset = dataset;
    this.#rules = where === undefined ? [] : rulesOf(where, dataset);
    this.#db = openDatasetFile(dataset.folder, 'read');
    try {
      this.#db.pragma('query_only = ON');
      addFunctions(this.#db);
      if (top !== undefined) this.#rules.push(this.#topRule(top));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  count(): number {
    return this.#count(this.#rules);
  }

  /** In the dataset's order, unless `sort` is given. */
  rows({ sort, limit = -1, offset = 0 }: PageRequest = {}): Uint32Array {
    if (this.#rules.length === 0 && sort === undefined && limit < 0 && offset === 0) {
      return new Uint32Array(this.#dataset.count).map((_, row) => row);
    }
    const order = sort === undefined ? undefined : this.#order(sort);
    const from = this.#from(this.#rules, order?.table);
    const sql = `SELECT _row ${from} ORDER BY ${order ? `${order.sql}, ` : ''}_row LIMIT ${limit} OFFSET ${offset}`;
    return this.#run(sql, (statement) => Uint32Array.from(statement.pluck().all(this.#cut) as number[]));
  }

  /** What each rule removes, in the order in which they are written. */
  account(): RuleAccount[] {
    let left = this.#dataset.count;
    return this.#rules.map(({ text }, index) => {
      const removed = left - this.#count(this.#rules.slice(0, index + 1));
      left -= removed;
      return { rule: text, removed };
    });
  }

  close(): void {
    this.#db.close();
  }

  #count(rules: readonly Rule[]): number {
    if (rules.length === 0) return this.#dataset.count;
    return this.#run(`SELECT count(*) ${this.#from(rules)}`, (statement) => statement.pluck().get(this.#cut) as number);
  }

  /** Only the tables that are needed, starting from the index of words if a rule searches it. */
  #from(rules: readonly Rule[], alsoNeeded?: FieldTable): string {
    const search = rules.find(({ words }) => words !== undefined);
    const tables = new Set([...rules.flatMap((rule) => [...rule.tables]), ...(alsoNeeded ? [alsoNeeded] : [])]);
    const sources: string[] = [...tables].sort().reverse();
    if (search?.words) sources.unshift(`(${wordQuery(search.words)})`);
    const [first = 'short_fields', ...joined] = sources;
    const conditions = rules.filter((rule) => rule !== search).map(({ sql }) => `(${sql})`);
    const joins = joined.map((table) => ` CROSS JOIN ${table} USING (_row)`).join('');
    return `FROM ${first}${joins} WHERE ${conditions.join(' AND ') || 'true'}`;
  }

  #run<T>(sql: string, read: (statement: Statement) => T): T {
    try {
      return read(this.#db.prepare(sql));
    } catch (error) {
      if (sqliteCode(error) !== 'SQLITE_ERROR') throw error;
      const { message } = error as Error;
      const name = /^no such column: "?(.+?)"?(?: - should .*)?$/s.exec(message)?.[1];
      throw name ? unknownField(name, this.#dataset.fields, this.#dataset.folder) : filterError(message);
    }
  }

  #column(name: string): { sql: string; table?: FieldTable; isNumber: boolean } {
    const { fields, folder } = this.#dataset;
    const field = findField(fields, name);
    if (field) return { sql: quoteName(field.name), table: field.storedIn, isNumber: isNumeric(field.type) };
    if (BUILT_IN_COLUMNS.includes(name)) return { sql: name, table: 'short_fields', isNumber: name !== 'id' };
    if (Object.hasOwn(DERIVED_FIELDS, name)) return { sql: DERIVED_FIELDS[name], isNumber: false };
    throw unknownField(name, fields, folder);
  }

  #order(sort: string): { sql: string; table?: FieldTable } {
    const isField = findField(this.#dataset.fields, sort) !== undefined;
    const name = isField ? sort : sort.replace(/^-|[ :](asc|desc)$/i, '');
    const isDescending = !isField && /^-|[ :]desc$/i.test(sort);
    const { sql, table } = this.#column(name);
    return { sql: `${sql} ${isDescending ? 'DESC' : 'ASC'} NULLS LAST`, table };
  }

  #topRule(top: string): Rule {
    const { name, share } = parseTop(top);
    const { sql, table, isNumber } = this.#column(name);
    if (!isNumber || !table) throw new BoxwoodError('usage', `--top: the field "${name}" does not hold numbers`);
    const hasValue: Rule = { text: '', sql: `${sql} IS NOT NULL`, tables: new Set([table]) };
    const candidates = [...this.#rules, hasValue];
    const kept = Math.round(share * this.#count(candidates));
    const text = `the top ${Number((share * 100).toPrecision(12))}% by ${name}`;
    if (kept === 0) return { ...hasValue, text, sql: 'false' };
    const last = `SELECT ${sql} AS value, _row AS row ${this.#from(candidates)} ORDER BY 1 DESC, 2 LIMIT 1 OFFSET ${kept - 1}`;
    this.#cut = this.#run(last, (statement) => statement.safeIntegers().get() as { value: Cell; row: Cell });
    // Of equal values, the earlier samples are kept.
    const condition = `${sql} > @value OR ${sql} = @value AND _row <= @row`;
    return { ...hasValue, text: `${text} (down to ${String(this.#cut.value)})`, sql: condition };
  }
}

export function withSelection<T>(dataset: Dataset, choice: SampleChoice, work: (selection: Selection) => T): T {
  const selection = new Selection(dataset, choice);
  try {
    return work(selection);
  } finally {
    selection.close();
  }
}

/** The rows that `--where` and `--top` keep, in the dataset's order. */
export function chosenRows(dataset: Dataset, choice: SampleChoice): Uint32Array {
  return withSelection(dataset, choice, (selection) => selection.rows());
}

function parseTop(top: string): { name: string; share: number } {
  const [, name, number, percent] = /^(.+)[:=](\d*\.?\d+)(%?)$/s.exec(top) ?? [];
  const share = Number(number) / (percent ? 100 : 1);
  if (share > 0 && share <= 1) return { name, share };
  throw new BoxwoodError('usage', `--top: must be a field and a share, such as score:30% (got ${JSON.stringify(top)})`);
}

function addFunctions(db: Database): void {
  const options = { deterministic: true, safeIntegers: true };
  db.function('word_count', options, (text: unknown) =>
    typeof text === 'string' ? BigInt(text.match(/\S+/g)?.length ?? 0) : null,
  );
  let last: { source?: unknown; pattern?: RegExp } = {};
  db.function('regexp', options, (source: unknown, text: unknown) => {
    if (source !== last.source) last = { source, pattern: patternOf(String(source)) };
    return text === null ? null : BigInt(last.pattern?.test(String(text as string)) ?? false);
  });
}

function patternOf(source: string): RegExp {
  try {
    return new RegExp(source, 'u');
  } catch (error) {
    throw filterError((error as Error).message);
  }
}
