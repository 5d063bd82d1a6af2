// Sources repeat ids: shards restart their keys, and LLaVA's files name a conversation by its photo.
import type { Database } from '../../storage/sqlite.ts';
import { addField, freeName, readFields } from './fields.ts';
import { quoteName } from './schema.ts';

/** The field that holds the source's id in a sample that had to be given another. */
export const ORIGINAL_ID = 'original_id';

export interface RepeatedIds {
  /** The samples that were given another id. */
  count: number;
  /** The first few of the source's ids. */
  examples: string[];
  field: string;
}

/** Indexes the ids. The first sample keeps its id, and later ones become `ID~2`, `ID~3`. */
export function makeIdsUnique(db: Database): RepeatedIds | undefined {
  if (indexIds(db)) return undefined;
  const field = freeName(readFields(db), ORIGINAL_ID);
  addField(db, { name: field, type: 'text', storedIn: 'short_fields', origin: 'source', sourceName: null });
  const original = quoteName(field);
  // A new id may itself be one of the source's, which then has the first claim.
  do {
    db.exec(`
      UPDATE short_fields SET ${original} = coalesce(${original}, id), id = id || '~' || repeated._turn
      FROM (
        SELECT _row, row_number() OVER (PARTITION BY id ORDER BY ${original} IS NOT NULL, _row) AS _turn
        FROM short_fields
      ) AS repeated
      WHERE repeated._row = short_fields._row AND repeated._turn > 1`);
  } while (!indexIds(db));
  const renamed = `FROM short_fields WHERE ${original} IS NOT NULL`;
  const count = db.prepare(`SELECT count(*) ${renamed}`).pluck().get() as number;
  const examples = db.prepare(`SELECT DISTINCT ${original} ${renamed} LIMIT 3`).pluck().all() as string[];
  return { count, examples, field };
}

/** Not a unique index, whose failure could not be undone without a journal. */
function indexIds(db: Database): boolean {
  db.exec('CREATE INDEX samples_by_id ON short_fields (id)');
  const isUnique = db.prepare('SELECT 1 FROM short_fields GROUP BY id HAVING count(*) > 1').get() === undefined;
  if (!isUnique) db.exec('DROP INDEX samples_by_id');
  return isUnique;
}
