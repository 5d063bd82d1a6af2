// Brings together the records that have one key, on disk.
import { jsonText } from '../../data/datasets/field-values.ts';
import { parsePythonJson, type PyValue } from '../../formats/json/python-json.ts';
import type { Database, Statement } from '../../storage/sqlite.ts';

export class RowGroups<Row extends PyValue> {
  readonly #db: Database;
  readonly #insert: Statement;

  constructor(db: Database) {
    this.#db = db;
    db.exec('CREATE TABLE grouped (key TEXT, json TEXT)');
    this.#insert = db.prepare('INSERT INTO grouped VALUES (?, ?)');
  }

  add(key: string, row: Row): void {
    this.#insert.run(key, jsonText(row));
  }

  /** In the order of their first records. */
  *[Symbol.iterator](): Generator<Row[]> {
    this.#db.exec('CREATE INDEX IF NOT EXISTS grouped_by_key ON grouped (key)');
    const keys = this.#db.prepare<[], string>('SELECT key FROM grouped GROUP BY key ORDER BY min(rowid)').pluck();
    const rows = this.#db.prepare<[string], string>('SELECT json FROM grouped WHERE key = ? ORDER BY rowid').pluck();
    for (const key of keys.iterate()) yield rows.all(key).map((json) => parsePythonJson(json) as Row);
  }
}
