// What is known of each photo, committed as a scan goes. It has a file of its own: it is larger than the dataset,
// can be deleted at any time, and writing it keeps no reader of the dataset waiting.
import { join } from 'node:path';
import { at, BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { makeFolders } from '../../base/files.ts';
import { SCAN_FOLDER } from '../../storage/layouts.ts';
import { openSqlite, sqliteFailure, type Database } from '../../storage/sqlite.ts';

/** Raise the number when a sketch, a verdict or a table would come out differently. */
const CACHE_FILE = 'photos-1.sqlite';

/** A picture is one string of bytes, however many files hold it. `looks` keeps the verdicts of close looks. */
const SET_UP = `
  PRAGMA trusted_schema = OFF;
  PRAGMA locking_mode = EXCLUSIVE;
  PRAGMA journal_mode = TRUNCATE;
  PRAGMA cache_size = -131072;
  BEGIN EXCLUSIVE;
  CREATE TABLE IF NOT EXISTS files (
    number INTEGER PRIMARY KEY, place TEXT NOT NULL UNIQUE, stamp TEXT, size INTEGER, picture INTEGER, problem TEXT);
  CREATE TABLE IF NOT EXISTS pictures (
    number INTEGER PRIMARY KEY, sha256 BLOB NOT NULL UNIQUE, format TEXT, width INTEGER, height INTEGER,
    bytes INTEGER, step REAL, problem TEXT, hash BLOB, thumbnail BLOB);
  CREATE TABLE IF NOT EXISTS looks (question BLOB PRIMARY KEY, answer TEXT NOT NULL) WITHOUT ROWID;`;

const COMMIT_EVERY_MS = 2000;

export class ScanCache {
  readonly folder: string;
  readonly db: Database;
  #committed = performance.now();

  constructor(folder: string) {
    this.folder = folder;
    this.db = openSqlite(join(folder, CACHE_FILE), { timeout: 0 });
  }

  commit(): void {
    this.db.exec('COMMIT; BEGIN');
    this.#committed = performance.now();
  }

  /** Call it between results. */
  commitIfDue(): void {
    if (performance.now() - this.#committed > COMMIT_EVERY_MS) this.commit();
  }

  count(table: 'files' | 'pictures'): number {
    return this.db.prepare(`SELECT coalesce(max(number) + 1, 1) FROM ${table}`).pluck().get() as number;
  }
}

/** Only one scan has it at a time. What was learnt before a cancel is kept. */
export async function withScanCache<T>(dataset: string, work: (cache: ScanCache) => Promise<T>): Promise<T> {
  const folder = join(dataset, SCAN_FOLDER);
  at({ path: dataset }, () => makeFolders(folder));
  let cache: ScanCache | undefined;
  try {
    cache = new ScanCache(folder);
    cache.db.exec(SET_UP);
    return await work(cache);
  } catch (thrown) {
    const error = sqliteFailure(thrown, join(folder, CACHE_FILE));
    if (toBoxwoodError(error).code === 'cancelled') cache?.commit();
    if (error === thrown || !(error instanceof BoxwoodError) || error.code !== 'corrupt') throw error;
    const hint = `If the dataset itself opens, delete ${folder} and scan again.`;
    throw new BoxwoodError(error.code, error.reason, error.place, { hint, cause: thrown });
  } finally {
    cache?.db.close();
  }
}
