// An open dataset.
import { join } from 'node:path';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { parsePlainJson, parsePythonJson, type PyDict } from '../../formats/json/python-json.ts';
import { DATASET_FILE } from '../../storage/layouts.ts';
import { sqliteFailure, type Database, type Statement } from '../../storage/sqlite.ts';
import { openDatasetFile } from './dataset-file.ts';
import { decodeValue, type Cell } from './field-values.ts';
import { readFields, type Field } from './fields.ts';
import { MemberReader } from './member-reader.ts';
import type { Container, ContainerKind, Member, Sample } from './sample.ts';
import { quoteName } from './schema.ts';

const SAMPLES_AT_ONCE = 512;

type Nullable<Values extends unknown[]> = { [Index in keyof Values]: Values[Index] | null };
export const MEMBER_COLUMNS = 'name, container, field, offset, size, item';
export type MemberRow = [number, string, ...Nullable<[number, string, number, number, number]>];
type TextRow = [number, string, ...Nullable<[string, string, string]>];
type BoxRow = [number, number, string, number, number, number, number, string | null];

export class Dataset {
  readonly folder: string;
  readonly db: Database;
  readonly count: number;
  readonly #statements = new Map<string, Statement>();

  /** Prefer `withDataset`, which closes it and words SQLite's errors. */
  constructor(folder: string, access: 'read' | 'write' = 'read') {
    this.folder = folder;
    this.db = openDatasetFile(folder, access);
    try {
      this.count = this.value<number>('SELECT coalesce(max(_row) + 1, 0) FROM short_fields') ?? 0;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get fields(): Field[] {
    return readFields(this.db);
  }

  get containers(): Container[] {
    const sql = 'SELECT number, kind, path, relative, fingerprint FROM containers';
    return this.rows<[number, ContainerKind, string, ...Nullable<[string, string]>]>(sql).map(
      ([number, kind, path, relative, fingerprint]) => {
        if ([path, relative ?? '', fingerprint ?? ''].some((cell) => typeof cell !== 'string')) {
          throw new BoxwoodError('corrupt', 'its table of containers is damaged');
        }
        return { number, kind, link: { path, relative: relative ?? undefined, fingerprint: fingerprint ?? undefined } };
      },
    );
  }

  get totals(): { photoCount: number; textCount: number; boxCount: number } {
    const sql = 'SELECT total(photo_count), total(text_count), total(box_count) FROM short_fields';
    const [[photoCount, textCount, boxCount]] = this.rows<[number, number, number]>(sql);
    return { photoCount, textCount, boxCount };
  }

  /** Each tag that was ever given, with its number of samples. */
  get tags(): Map<string, number> {
    const sql = 'SELECT tag, (SELECT count(*) FROM tags WHERE tags.tag = tag_names.tag) FROM tag_names';
    return new Map(this.rows<[string, number]>(sql));
  }

  note<T>(name: string): T | undefined {
    const text = this.value<string>('SELECT value FROM notes WHERE name = ?', name);
    return text === undefined ? undefined : (parsePlainJson(text) as T);
  }

  /** The caller closes it. */
  memberReader(): MemberReader {
    return new MemberReader(this.folder, this.containers);
  }

  rowOf(id: string): number | undefined {
    return this.value('SELECT _row FROM short_fields WHERE id = ?', id);
  }

  idOf(row: number): string | undefined {
    return this.value('SELECT id FROM short_fields WHERE _row = ?', row);
  }

  /** Each once. */
  photoNames(): string[] {
    return this.rows<[string]>('SELECT DISTINCT name FROM photos').flat();
  }

  /** The different photos of this name. Samples that share a photo give one. */
  photosCalled(name: string): Member[] {
    const sql = `SELECT sample, ${MEMBER_COLUMNS} FROM photos WHERE name = ? GROUP BY container, field, offset, item`;
    return this.rows<MemberRow>(sql, name).map(memberOf);
  }

  sample(id: string): Sample {
    const row = this.rowOf(id);
    if (row !== undefined) return this.samples([row])[0];
    throw new BoxwoodError('unknown-key', 'the dataset has no such sample', { path: this.folder, key: id });
  }

  /** Whole samples in the order of `rows`, a few hundred at a time. */
  *batches(rows: ArrayLike<number>): Generator<Sample[]> {
    for (let start = 0; start < rows.length; start += SAMPLES_AT_ONCE) {
      const length = Math.min(SAMPLES_AT_ONCE, rows.length - start);
      yield this.samples(Array.from({ length }, (_, index) => rows[start + index]));
    }
  }

  samples(rows: readonly number[]): Sample[] {
    const wanted = JSON.stringify(rows);
    const byRow = this.#withFields(wanted);
    const sampleAt = (row: number): Sample => {
      const sample = byRow.get(row);
      if (!sample) throw new BoxwoodError('corrupt', 'this sample is missing from its table', { row });
      return sample;
    };
    const parts = <Row extends unknown[]>(table: string, columns: string, order = 'position'): Row[] =>
      this.rows<Row>(
        `SELECT sample, ${columns} FROM ${table} WHERE sample IN (SELECT value FROM json_each(?)) ORDER BY sample, ${order}`,
        wanted,
      );
    for (const table of ['photos', 'extras'] as const) {
      for (const row of parts<MemberRow>(table, MEMBER_COLUMNS)) {
        sampleAt(row[0])[table].push(memberOf(row));
      }
    }
    for (const [row, text, id, role, fields] of parts<TextRow>('texts', 'text, id, role, fields')) {
      sampleAt(row).texts.push({ text, id: id ?? undefined, role: role ?? undefined, fields: optionalDict(fields) });
    }
    const boxColumns = 'photo, label, x, y, width, height, fields';
    for (const [row, photo, label, x, y, width, height, fields] of parts<BoxRow>('boxes', boxColumns)) {
      sampleAt(row).boxes.push({ label, x, y, width, height, photo, fields: optionalDict(fields) });
    }
    for (const [row, tag] of parts<[number, string]>('tags', 'tag', 'tag')) sampleAt(row).tags.push(tag);
    return rows.map(sampleAt);
  }

  /** The rows of a query, as arrays. */
  rows<Row extends unknown[]>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#prepared(sql).all(...parameters) as Row[];
  }

  /** The first cell of a query's first row. */
  value<T>(sql: string, ...parameters: unknown[]): T | undefined {
    return (this.#prepared(sql).get(...parameters) as T[] | undefined)?.[0];
  }

  close(): void {
    this.db.close();
  }

  #prepared(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.db.prepare(sql).raw()));
    return statement;
  }

  #withFields(wanted: string): Map<number, Sample> {
    const { fields } = this;
    const columns = ['_row', 'id', ...fields.map(({ name }) => quoteName(name))].join();
    const statement = this.#prepared(`SELECT ${columns} FROM samples WHERE _row IN (SELECT value FROM json_each(?))`);
    const byRow = new Map<number, Sample>();
    for (const cells of statement.safeIntegers().all(wanted) as Cell[][]) {
      const values = new Map(fields.map(({ name, type }, index) => [name, decodeValue(cells[index + 2], type)]));
      const row = Number(cells[0]);
      byRow.set(row, {
        row,
        id: String(cells[1]),
        photos: [],
        texts: [],
        boxes: [],
        extras: [],
        fields: values,
        tags: [],
      });
    }
    return byRow;
  }
}

/** Opens a dataset for the length of `work`. */
export async function withDataset<T>(
  folder: string,
  access: 'read' | 'write',
  work: (dataset: Dataset) => T | Promise<T>,
): Promise<T> {
  let dataset: Dataset | undefined;
  try {
    dataset = new Dataset(folder, access);
    return await work(dataset);
  } catch (thrown) {
    const error = toBoxwoodError(sqliteFailure(thrown, join(folder, DATASET_FILE)));
    throw error.code === 'corrupt' || error.code === 'bad-json' ? toBoxwoodError(error, { path: folder }) : error;
  } finally {
    dataset?.close();
  }
}

export function memberOf([, name, container, field, offset, size, item]: MemberRow): Member {
  return {
    name,
    container: container ?? undefined,
    field: field ?? undefined,
    offset: offset ?? undefined,
    size: size ?? undefined,
    item: item ?? undefined,
  };
}

function optionalDict(json: string | null): PyDict | undefined {
  const value = json === null ? undefined : parsePythonJson(json);
  return value instanceof Map ? value : undefined;
}
