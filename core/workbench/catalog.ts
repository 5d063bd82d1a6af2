import type Sqlite from 'better-sqlite3';
import * as z from 'zod';
import { openCatalogFile } from './catalog-file.ts';
import { JOB_STATUSES, type Job, type CatalogItem } from './model.ts';
import type { Presence } from './presence.ts';

// SQLite keeps no checksums, so a row can be valid JSON and yet damaged. One that lacks what the window needs is left out.
const texts = z.array(z.string());
const itemShape = z.object({
  path: z.string(),
  name: z.string(),
  kind: z.string(),
  title: z.string(),
  count: z.number().nullable(),
  sources: texts,
});
const jobShape = z.object({
  operation: z.string(),
  input: z.object({}),
  status: z.enum(JOB_STATUSES),
  warnings: texts,
  made: texts,
  next: z.array(z.object({ label: z.string(), operation: z.string(), input: z.object({}) })),
});
const isItem = (row: unknown): row is CatalogItem => itemShape.safeParse(row).success;
const isJob = (row: unknown): row is Job => jobShape.safeParse(row).success;

/** Remembers paths, jobs, lineage, tags and settings. It holds no dataset, so losing it loses none. */
export class Catalog {
  readonly notice: string | undefined;
  readonly #db: Sqlite.Database;
  readonly #presence: Presence | undefined;

  constructor(folder: string) {
    ({ db: this.#db, notice: this.notice, presence: this.#presence } = openCatalogFile(folder));
  }

  /** Tells this workbench from others that have the file open. Undefined if the catalog is only in memory. */
  get user(): string | undefined {
    return this.#presence?.id;
  }

  otherUsers(): string[] {
    return this.#presence?.others() ?? [];
  }

  /** Oldest first. */
  items(): CatalogItem[] {
    return this.#parsed('SELECT data FROM library ORDER BY rowid').filter(isItem);
  }

  item(path: string): CatalogItem | undefined {
    return this.#parsed('SELECT data FROM library WHERE path = ?', path).find(isItem);
  }

  saveItem(item: CatalogItem): void {
    this.#db
      .prepare('INSERT INTO library VALUES (?, ?) ON CONFLICT (path) DO UPDATE SET data = excluded.data')
      .run(item.path, JSON.stringify(item));
  }

  removeItem(path: string): void {
    this.#db.prepare('DELETE FROM library WHERE path = ?').run(path);
  }

  /** An item's tags and settings follow it, and whatever names it points to its new place. */
  moveItem(from: string, item: CatalogItem): void {
    const repointed = <Value>(value: Value): Value =>
      JSON.parse(JSON.stringify(value), (_, each) => (each === from ? item.path : each));
    this.#db.transaction(() => {
      this.#db.prepare('UPDATE OR REPLACE library SET path = ? WHERE path = ?').run(item.path, from);
      this.saveItem(item);
      this.#db.prepare('UPDATE OR REPLACE tags SET path = ? WHERE path = ?').run(item.path, from);
      for (const other of this.items()) this.saveItem(repointed(other));
      // The name of an item's setting ends with its path.
      const own = Object.keys(this.settings()).filter((name) => name.endsWith(`:${from}`));
      const rename = this.#db.prepare('UPDATE OR REPLACE settings SET name = ? WHERE name = ?');
      for (const name of own) rename.run(name.slice(0, -from.length) + item.path, name);
      this.saveSettings(repointed(this.settings()));
    })();
  }

  /** Oldest first. */
  jobs(): Job[] {
    return this.#parsed(`SELECT json_set(data, '$.id', id) FROM jobs ORDER BY id`).filter(isJob);
  }

  addJob(job: Omit<Job, 'id'>): Job {
    const { lastInsertRowid } = this.#db.prepare('INSERT INTO jobs (data) VALUES (?)').run(JSON.stringify(job));
    return { ...job, id: Number(lastInsertRowid) };
  }

  saveJob({ id, ...job }: Job): void {
    this.#db.prepare('UPDATE jobs SET data = ? WHERE id = ?').run(JSON.stringify(job), id);
  }

  removeJob(id: number): void {
    this.#db.prepare('DELETE FROM jobs WHERE id = ?').run(id);
  }

  settings(): Record<string, unknown> {
    return Object.fromEntries(this.#parsed<[string, unknown]>('SELECT json_array(name, json(data)) FROM settings'));
  }

  saveSettings(settings: Record<string, unknown>): void {
    const save = this.#db.prepare('INSERT OR REPLACE INTO settings VALUES (?, ?)');
    this.#db.transaction(() => {
      for (const [name, value] of Object.entries(settings)) save.run(name, JSON.stringify(value ?? null));
    })();
  }

  tags(path: string): { tag: string; ids: string[] }[] {
    return this.#parsed(
      `SELECT json_object('tag', tag, 'ids', json_group_array(id)) FROM tags WHERE path = ? GROUP BY tag`,
      path,
    );
  }

  setTag(path: string, tag: string, ids: string[], tagged: boolean): void {
    const sql = tagged
      ? 'INSERT OR IGNORE INTO tags SELECT ?, ?, value FROM json_each(?)'
      : 'DELETE FROM tags WHERE path = ? AND tag = ? AND id IN (SELECT value FROM json_each(?))';
    this.#db.prepare(sql).run(path, tag, JSON.stringify(ids));
  }

  close(): void {
    this.#db.close();
    this.#presence?.close();
  }

  #parsed<Row>(sql: string, ...parameters: string[]): Row[] {
    const rows = this.#db
      .prepare<string[], string>(sql)
      .pluck()
      .all(...parameters);
    return rows.map((text) => JSON.parse(text) as Row);
  }
}
