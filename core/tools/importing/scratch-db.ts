import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { openSqlite, type Database } from '../../storage/sqlite.ts';

/** A database for what would not fit in memory. It is gone when the work ends. */
export async function withScratchDb<T>(scratch: string, work: (db: Database) => Promise<T>): Promise<T> {
  const path = join(scratch, `${randomUUID()}.sqlite`);
  const db = openSqlite(path);
  try {
    db.unsafeMode().exec('PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536; BEGIN');
    return await work(db);
  } finally {
    db.close();
    rmSync(path, { force: true });
  }
}
