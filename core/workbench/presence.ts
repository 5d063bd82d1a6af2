// Which workbenches are using a data folder: windows and servers, on any machine that shares it. Each holds a file
// locked through SQLite, so this works exactly where the catalog's own locks do, and a kill leaves no one present.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { closingSync } from '../base/closing.ts';
import { toBoxwoodError } from '../base/errors.ts';
import { isWithin, makeFolders, realPath, visibleEntries } from '../base/files.ts';
import { openSqlite, sqliteCode, sqliteFailure, type Database } from '../storage/sqlite.ts';

const MOUNTS = '/proc/self/mountinfo';
/** NFS, where `nolock` shows as the first, and Lustre. */
const LOCAL_LOCKS = ['local_lock=all', 'local_lock=posix', 'localflock'];

export class Presence {
  readonly id = `${randomUUID()}@${encodeURIComponent(hostname())}`;
  readonly #folder: string;
  readonly #lock: Database;

  constructor(dataFolder: string) {
    this.#folder = join(dataFolder, 'workbenches');
    makeFolders(this.#folder);
    // Hidden until it is locked, or another would take it for abandoned.
    const hidden = join(this.#folder, `.${this.id}`);
    this.#lock = openSqlite(hidden);
    try {
      this.#lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
      renameSync(hidden, join(this.#folder, this.id));
    } catch (error) {
      this.#lock.close();
      rmSync(hidden, { force: true });
      throw new Error(toBoxwoodError(sqliteFailure(error, hidden)).reason, { cause: error });
    }
  }

  /** The ids of the others that are running. The files of killed ones are removed. */
  others(): string[] {
    const unseen = this.#beyondLocks();
    return this.#listed().filter((id) => unseen.includes(id) || !removeIfAbandoned(join(this.#folder, id)));
  }

  /** Where locks do not reach other machines, only one machine at a time may use the catalog. */
  requireSafe(): void {
    const [id] = this.#beyondLocks();
    if (!id) return;
    throw new Error(
      `it is open on ${id.split('@')[1]}, and this file system's locks do not reach there; ` +
        `if Boxwood no longer runs there, delete ${join(this.#folder, id)}`,
    );
  }

  close(): void {
    this.#lock.close();
    rmSync(join(this.#folder, this.id), { force: true });
  }

  #listed(): string[] {
    const names = existsSync(this.#folder) ? visibleEntries(this.#folder) : [];
    return names.filter((id) => /^[\da-f-]{36}@/.test(id) && id !== this.id);
  }

  #beyondLocks(): string[] {
    const elsewhere = this.#listed().filter((id) => id.split('@')[1] !== this.id.split('@')[1]);
    return elsewhere.length > 0 && hasLocalLocks(realPath(this.#folder)) ? elsewhere : [];
  }
}

function removeIfAbandoned(path: string): boolean {
  try {
    closingSync(openSqlite(path, { readonly: true, timeout: 0 }), (db) => db.pragma('schema_version'));
    rmSync(path, { force: true });
    return true;
  } catch (error) {
    return sqliteCode(error) !== 'SQLITE_BUSY' && !existsSync(path);
  }
}

function hasLocalLocks(path: string): boolean {
  const mounts = (existsSync(MOUNTS) ? readFileSync(MOUNTS, 'utf8').trim().split('\n') : []).map((line) => {
    const words = line.split(' ');
    const point = words[4].replace(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(parseInt(code, 8)));
    return { point, options: words[words.length - 1].split(',') };
  });
  const holding = mounts.filter(({ point }) => isWithin(point, path)).sort((a, b) => a.point.length - b.point.length);
  return holding.at(-1)?.options.some((option) => LOCAL_LOCKS.includes(option)) ?? false;
}
