// Short texts that tell whether a part of a dataset is as it was.
import { createHash } from 'node:crypto';
import type { Database } from '../../storage/sqlite.ts';

const ROWS_AT_ONCE = 1 << 16;

export function digestOfRows(rows: Uint32Array): string {
  return `${rows.length}:${createHash('sha256').update(rows).digest('hex').slice(0, 32)}`;
}

/** Of the recorded sizes of these samples' photos, or of all. A scan records a photo's new size. */
export function digestOfPhotos(db: Database, rows?: Uint32Array): string {
  if (!rows) return digestOfCells(db, 'photos', 'sample', 'size');
  const sql = `SELECT group_concat(quote(size)) FROM json_each(?) CROSS JOIN photos ON sample = value`;
  const [sizes, hash] = [db.prepare<[string], string | null>(sql).pluck(), createHash('sha256')];
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
    hash.update(`${sizes.get(`[${rows.subarray(start, start + ROWS_AT_ONCE).join()}]`)};`);
  }
  return hash.digest('hex').slice(0, 32);
}

/** Of some columns of a table whose `rowColumn` is indexed, and names a sample. */
export function digestOfCells(db: Database, table: string, rowColumn: string, ...columns: string[]): string {
  const cells = columns.map((column) => `quote(${column})`).join(" || ',' || ");
  const sql = `SELECT group_concat(${cells}, ';') FROM ${table} WHERE ${rowColumn} >= ? AND ${rowColumn} < ?`;
  const [piece, hash] = [db.prepare<[number, number], string | null>(sql).pluck(), createHash('sha256')];
  const last = db.prepare<[], number | null>('SELECT max(_row) FROM short_fields').pluck().get() ?? 0;
  for (let start = 0; start <= last; start += ROWS_AT_ONCE) hash.update(`${piece.get(start, start + ROWS_AT_ONCE)};`);
  return hash.digest('hex').slice(0, 32);
}
