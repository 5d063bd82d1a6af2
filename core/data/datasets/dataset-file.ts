// Opening dataset.sqlite.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { isFile, requireExisting } from '../../base/files.ts';
import { DATASET_FILE } from '../../storage/layouts.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';
import { openSqlite, sqliteFailure, type Database } from '../../storage/sqlite.ts';
import { APPLICATION_ID, DATASET_VERSION, SAMPLES_VIEW, TABLES } from './schema.ts';

/** How long to wait for another command that is changing the dataset. */
const BUSY_TIMEOUT_MS = 30_000;

export function isDataset(path: string): boolean {
  return isFile(join(path, DATASET_FILE));
}

/** For a staged folder, which is thrown away after a failure and so needs no journal. */
export function createDatasetFile(folder: string): Database {
  return openSqlite(join(folder, DATASET_FILE)).exec(`
    PRAGMA page_size = 16384;
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA application_id = ${APPLICATION_ID};
    PRAGMA user_version = ${DATASET_VERSION};
    BEGIN;
    ${TABLES}`);
}

export function openDatasetFile(folder: string, access: 'read' | 'write'): Database {
  requireExisting(folder);
  if (!isDataset(folder)) {
    const hint = 'Make one with "boxwood dataset create".';
    throw new BoxwoodError('unknown-format', 'this is not a dataset', { path: folder }, { hint });
  }
  const path = join(folder, DATASET_FILE);
  // Only a connection that may write can undo what a killed command left half done.
  if (access === 'read' && existsSync(`${path}-journal`)) openDatasetFile(folder, 'write').close();
  let db: Database | undefined;
  try {
    db = openSqlite(path, { readonly: access === 'read', fileMustExist: true, timeout: BUSY_TIMEOUT_MS });
    db.pragma('trusted_schema = OFF');
    requireOwnSchema(db);
    return db;
  } catch (error) {
    db?.close();
    throw toBoxwoodError(sqliteFailure(error, path), { path });
  }
}

function requireOwnSchema(db: Database): void {
  if (db.pragma('application_id', { simple: true }) !== APPLICATION_ID) {
    throw new BoxwoodError('corrupt', 'it is empty, or a SQLite file that Boxwood did not write');
  }
  requireKnownVersion(db.pragma('user_version', { simple: true }), DATASET_VERSION);
  // These would run the file's own SQL.
  const stranger = db
    .prepare<[string], string>(
      `SELECT type || ' ' || name FROM sqlite_schema
       WHERE type = 'trigger' OR type = 'view' AND sql IS NOT ? AND lower(name) IN (${ownNames()})`,
    )
    .pluck()
    .get(SAMPLES_VIEW);
  if (stranger) throw new BoxwoodError('corrupt', `it holds the ${stranger}, which Boxwood did not write`);
}

/** People may add views of their own, as long as none stands in for one of our tables. */
function ownNames(): string {
  return Array.from(TABLES.matchAll(/CREATE (?:VIRTUAL )?(?:TABLE|VIEW) (\w+)/g), ([, name]) => `'${name}'`).join();
}
