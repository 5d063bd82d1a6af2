// Opening the catalog's SQLite file, whatever state it is in.
import { renameSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { packageRoot } from '../setup/places.js';
import { openSqlite } from '../storage/sqlite.ts';
import { Presence } from './presence.ts';

// Required, not imported, so that the window's bundle leaves the native package where it is.
const Database = createRequire(`${packageRoot}/`)('better-sqlite3') as typeof Sqlite;

/** The schema's version is how many of these have run. Append, and never edit one that has shipped. */
const MIGRATIONS = [
  `CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, data TEXT NOT NULL CHECK (json_valid(data)));
   CREATE TABLE library (path TEXT PRIMARY KEY, data TEXT NOT NULL CHECK (json_valid(data)));`,
  `CREATE TABLE settings (name TEXT PRIMARY KEY, data TEXT NOT NULL CHECK (json_valid(data)));
   CREATE TABLE tags (path TEXT, tag TEXT, id TEXT, PRIMARY KEY (path, tag, id)) WITHOUT ROWID;`,
];
/** `library` holds the catalog's items, under the name that shipped. */
const TABLES = ['jobs', 'library', 'settings', 'tags'];
/** SQLITE_ERROR is among these because a missing table or column gives it. */
const DAMAGE = /^SQLITE_(CORRUPT|NOTADB|ERROR)/;

export const CATALOG_FILE = 'catalog.sqlite';

export interface CatalogFile {
  db: Sqlite.Database;
  /** Tells the user why the catalog is not as they left it. */
  notice?: string;
  /** Absent if the catalog is only in memory. */
  presence?: Presence;
}

export function openCatalogFile(folder: string): CatalogFile {
  const path = join(folder, CATALOG_FILE);
  let presence: Presence | undefined;
  try {
    presence = new Presence(folder);
    presence.requireSafe();
    return { ...openOrReplace(path, presence), presence };
  } catch (error) {
    presence?.close();
    const why =
      error instanceof NewerCatalog ? 'was written by a newer Boxwood' : `cannot be used (${(error as Error).message})`;
    return {
      db: openAndMigrate(':memory:'),
      notice: `${path} ${why}. It is left as it is, and what you add lasts only until you quit.`,
    };
  }
}

class NewerCatalog extends Error {}

function openOrReplace(path: string, presence: Presence): CatalogFile {
  try {
    return { db: openAndMigrate(path) };
  } catch (error) {
    if (!DAMAGE.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
  if (presence.others().length > 0) throw new Error('it is damaged, and another workbench has it open');
  const aside = `${path}.damaged-${Date.now()}`;
  renameSync(path, aside);
  const db = openAndMigrate(path);
  salvage(aside, db);
  const notice = `The catalog was damaged and is now ${aside}. What could be read is kept. Your datasets are untouched: open any that are missing again.`;
  return { db, notice };
}

function openAndMigrate(path: string): Sqlite.Database {
  const db = openSqlite(path);
  try {
    knownVersion(db);
    // Another program may have chosen WAL, whose shared memory does not work between machines.
    db.pragma('journal_mode = DELETE');
    // All under one lock, or a workbench that starts beside another would take its migration for damage.
    db.transaction(() => {
      const version = knownVersion(db);
      if (db.pragma('integrity_check', { simple: true }) !== 'ok' || !hasSchemaOf(db, version))
        throw new Database.SqliteError('damaged', 'SQLITE_CORRUPT');
      for (const migration of MIGRATIONS.slice(version)) db.exec(migration);
      db.pragma(`user_version = ${MIGRATIONS.length}`);
    }).immediate();
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

function knownVersion(db: Sqlite.Database): number {
  const version = db.pragma('user_version', { simple: true }) as number;
  if (version > MIGRATIONS.length) throw new NewerCatalog();
  return version;
}

/** SQLite's own check does not notice a table whose definition has changed. */
function hasSchemaOf(db: Sqlite.Database, version: number): boolean {
  const schemaOf = (each: Sqlite.Database): string =>
    each.prepare(`SELECT sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_stat*' ORDER BY name`).pluck().all().join();
  const model = openSqlite(':memory:').exec(MIGRATIONS.slice(0, version).join('\n'));
  const expected = schemaOf(model);
  model.close();
  return schemaOf(db) === expected;
}

/** Copies each table as far as it can be read. Tags are someone's work, and exist nowhere else. */
function salvage(damagedPath: string, db: Sqlite.Database): void {
  const copy = db.transaction((table: string) => {
    let damaged: Sqlite.Database | undefined;
    try {
      damaged = openSqlite(damagedPath, { readonly: true });
      const rows = damaged.prepare<[], unknown[]>(`SELECT * FROM ${table}`).raw();
      const insert = db.prepare(
        `INSERT OR IGNORE INTO ${table} VALUES (${rows
          .columns()
          .map(() => '?')
          .join()})`,
      );
      for (const row of rows.iterate()) insert.run(row);
    } catch {
      // The rows before the damage are kept.
    } finally {
      damaged?.close();
    }
  });
  TABLES.forEach((table) => copy(table));
}
