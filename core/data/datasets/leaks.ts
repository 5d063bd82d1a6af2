// The field `leak`. Each finder's leaks are stored, so that one never erases another's.
import type { Finder } from './copy-groups.ts';
import type { Dataset } from './dataset.ts';
import { claimField } from './fields.ts';

/** The note that holds the path of the last scan's test set. */
export const LEAKS_NOTE = 'scanned against';

/** Replaces what this finder found before: rows, each with the other set's id. Returns how many samples now leak. */
export function recordLeaks(
  { db }: Dataset,
  finder: Finder,
  leaks: Iterable<readonly [row: number, other: string]>,
  warn: (message: string) => void,
): number {
  return db
    .transaction(() => {
      db.prepare('DELETE FROM leaks WHERE finder = ?').run(finder);
      const insert = db.prepare('INSERT OR IGNORE INTO leaks VALUES (?, ?, ?)');
      for (const [row, other] of leaks) insert.run(row, finder, other);
      claimField(db, { name: 'leak', type: 'text', origin: finder }, warn);
      const first = 'SELECT other FROM leaks WHERE sample = _row ORDER BY finder LIMIT 1';
      return db.prepare(`UPDATE short_fields SET leak = (${first}) WHERE _row IN (SELECT sample FROM leaks)`).run()
        .changes;
    })
    .immediate();
}
