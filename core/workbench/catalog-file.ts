// Opening the catalog's SQLite file, whatever state it is in.
import { mkdirSync, renameSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type Sqlite from 'better-sqlite3';

// Required, not imported, so that the window's bundle leaves the native package where it is.
const Database = createRequire(import.meta.url)('better-sqlite3') as typeof Sqlite;

/** The schema's version is how many of these have run. Append, and never edit one that has shipped. */
const MIGRATIONS = [
  `CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, data TEXT NOT NULL CHECK (json_valid(data)));
   CREATE TABLE library (path TEXT PRIMARY KEY, data TEXT NOT NULL CHECK (json_valid(data)));`,
  `CREATE TABLE settings (name TEXT PRIMARY KEY, data TEXT NOT NULL CHECK (json_valid(data)));
   CREATE TABLE tags (path TEXT, tag TEXT, id TEXT, PRIMARY KEY (path, tag, id)) WITHOUT ROWID;`,
];

export const CATALOG_FILE = 'catalog.sqlite';

/** `notice` tells the user why the library is not what they left. */
export function openCatalogFile(folder: string): { db: Sqlite.Database; notice?: string } {
  const path = join(folder, CATALOG_FILE);
  const temporary = (why: string): { db: Sqlite.Database; notice: string } => ({
    db: openAndMigrate(':memory:'),
    notice: `${path} ${why}. It is left as it is, and this library lasts only until you quit.`,
  });
  try {
    mkdirSync(folder, { recursive: true });
    return { db: openAndMigrate(path) };
  } catch (error) {
    if (error instanceof NewerCatalog) return temporary('was written by a newer Boxwood');
    const { code, message } = error as NodeJS.ErrnoException;
    if (!/^SQLITE_(CORRUPT|NOTADB)/.test(code ?? '')) return temporary(`cannot be used (${message})`);
    const aside = `${path}.damaged-${Date.now()}`;
    renameSync(path, aside);
    const notice = `The catalog was damaged and is now ${aside}. Your datasets are untouched: open them again.`;
    return { db: openAndMigrate(path), notice };
  }
}

class NewerCatalog extends Error {}

function openAndMigrate(path: string): Sqlite.Database {
  const db = new Database(path);
  try {
    const version = db.pragma('user_version', { simple: true }) as number;
    if (version > MIGRATIONS.length) throw new NewerCatalog();
    if (db.pragma('quick_check', { simple: true }) !== 'ok')
      throw new Database.SqliteError('damaged', 'SQLITE_CORRUPT');
    db.transaction(() => {
      for (const migration of MIGRATIONS.slice(version)) db.exec(migration);
      db.pragma(`user_version = ${MIGRATIONS.length}`);
    })();
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}
