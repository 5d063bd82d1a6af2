// SQLite, and its failures in Boxwood's words.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type Sqlite from 'better-sqlite3';
import { BoxwoodError, toBoxwoodError, type ErrorCode } from '../base/errors.ts';
import { ensureAddon } from '../setup/compiler.js';
import { packageRoot } from '../setup/places.js';
import { sqliteRecipe } from '../setup/sqlite.js';

export type Database = Sqlite.Database;
export type Statement<Row = unknown> = Sqlite.Statement<unknown[], Row>;

/** Set once the package's own binary has failed to load, as it does with an older C library. */
let nativeBinding: string | undefined;

export function openSqlite(path: string, options?: Sqlite.Options): Database {
  // Required, not imported, so that a bundle leaves the native package where it is.
  const Database = createRequire(`${packageRoot}/`)('better-sqlite3') as typeof Sqlite;
  try {
    return new Database(path, { ...options, nativeBinding });
  } catch (error) {
    if (nativeBinding || (error as NodeJS.ErrnoException).code !== 'ERR_DLOPEN_FAILED') throw error;
    nativeBinding = ensureAddon(sqliteRecipe());
    return openSqlite(path, options);
  }
}

const NO_LOCKS =
  'its file system has no working locks, which SQLite needs; put it on another, or have Lustre mounted with flock';

/** By the start of SQLite's code. It gives the plain `ERROR` for a table that is not as expected. */
const FAILURES: [string, ErrorCode, string][] = [
  ['SQLITE_FULL', 'disk-full', 'the disk is full'],
  ['SQLITE_BUSY', 'output-busy', 'another program is using it'],
  ['SQLITE_READONLY', 'permission-denied', 'it cannot be changed: the file or its folder is read-only'],
  ['SQLITE_CANTOPEN', 'permission-denied', 'it cannot be opened, or its folder cannot be written'],
  ['SQLITE_NOTADB', 'corrupt', 'it is not a SQLite file, or its header is damaged'],
  ['SQLITE_CORRUPT', 'corrupt', 'the file is damaged or cut short'],
  ['SQLITE_ERROR', 'corrupt', 'its tables are not as Boxwood wrote them'],
  ['SQLITE_IOERR_LOCK', 'io-error', NO_LOCKS],
  ['SQLITE_IOERR_RDLOCK', 'io-error', NO_LOCKS],
  ['SQLITE_IOERR', 'io-error', 'the disk could not be read or written; it may be full'],
  ['SQLITE_TOOBIG', 'limit-exceeded', 'a value is larger than 512 MiB'],
];

export function sqliteCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' && code.startsWith('SQLITE_') ? code : undefined;
}

/** Any other error is returned as it is. */
export function sqliteFailure(cause: unknown, path: string): unknown {
  // Code on the way up, such as `writeOutput`, wraps what it does not know.
  let inner = cause;
  while (inner instanceof BoxwoodError && inner.code === 'internal') inner = inner.cause;
  const hasNoRoom = sqliteCode(inner) === 'SQLITE_CANTOPEN' && isDiskFull(path);
  const failure = FAILURES.find(([start]) => (hasNoRoom ? 'SQLITE_FULL' : sqliteCode(inner))?.startsWith(start));
  return failure ? new BoxwoodError(failure[1], failure[2], { path }, { cause }) : cause;
}

/** On a full disk SQLite says only that it cannot open its journal. A write of our own fails with the cause. */
function isDiskFull(path: string): boolean {
  const probe = `${path}-room-${process.pid}`;
  try {
    writeFileSync(probe, ' ', { flag: 'wx' });
    return false;
  } catch (error) {
    return toBoxwoodError(error).code === 'disk-full';
  } finally {
    if (existsSync(probe)) rmSync(probe);
  }
}
