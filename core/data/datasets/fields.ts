// A dataset's fields: the source's own columns, and what Boxwood measured.
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import type { Database } from '../../storage/sqlite.ts';
import { FIELD_TYPES, type FieldType } from './field-values.ts';
import { BUILT_IN_COLUMNS, foldName, quoteName, type FieldTable } from './schema.ts';

/** SQLite allows 2,000 columns in a table. */
export const MAX_FIELDS = 1000;

export interface Field {
  name: string;
  type: FieldType;
  storedIn: FieldTable;
  /** `source`, or the command that sets it, such as `dataset scan`. */
  origin: string;
  /** What the source calls it. It differs from `name` where that was taken. */
  sourceName: string | null;
}

export function readFields(db: Database): Field[] {
  const columns = 'name, type, stored_in AS storedIn, origin, source_name AS sourceName';
  const fields = db.prepare<[], Field>(`SELECT ${columns} FROM fields ORDER BY position`).all();
  const isSound = ({ name, type, storedIn }: Field): boolean =>
    typeof name === 'string' && FIELD_TYPES.includes(type) && ['short_fields', 'long_fields'].includes(storedIn);
  if (!fields.every(isSound)) throw new BoxwoodError('corrupt', 'its table of fields is damaged');
  return fields;
}

export function findField(fields: readonly Field[], name: string): Field | undefined {
  return fields.find((field) => foldName(field.name) === foldName(name));
}

/** The name for a source's column: its own if that is free, else `source_NAME`. */
export function freeName(fields: readonly Field[], wanted: string): string {
  const isFree = (name: string): boolean => !findField(fields, name) && !BUILT_IN_COLUMNS.includes(foldName(name));
  const base = wanted.toWellFormed().replaceAll('\0', '');
  if (base !== '' && isFree(base)) return base;
  for (let count = 1; ; count++) {
    const name = `source_${base}${count > 1 ? `_${count}` : ''}`;
    if (isFree(name)) return name;
  }
}

/** Adds its column too. */
export function addField(db: Database, field: Field): void {
  if ((db.prepare('SELECT count(*) FROM fields').pluck().get() as number) >= MAX_FIELDS && field.origin === 'source') {
    const reason = `the source has more than ${formatCount(MAX_FIELDS)} different columns, which is the limit`;
    throw new BoxwoodError('limit-exceeded', reason, { field: field.name });
  }
  db.exec(`ALTER TABLE ${field.storedIn} ADD COLUMN ${quoteName(field.name)}`);
  db.prepare('INSERT INTO fields VALUES (NULL, @name, @type, @storedIn, @origin, @sourceName)').run(field);
}

/**
 * Makes a field ready to be set by a command, with no value in any sample. A column of the source that has its name
 * becomes `source_NAME`, which `warn` is told. Call it in the transaction that sets the values.
 */
export function claimField(
  db: Database,
  wanted: Pick<Field, 'name' | 'type' | 'origin'>,
  warn: (message: string) => void,
): void {
  const fields = readFields(db);
  const holder = findField(fields, wanted.name);
  if (holder && holder.origin !== 'source') {
    const column = quoteName(holder.name);
    db.exec(`UPDATE short_fields SET ${column} = NULL WHERE ${column} IS NOT NULL`);
    db.prepare('UPDATE fields SET origin = ? WHERE name = ?').run(wanted.origin, holder.name);
    return;
  }
  if (holder) {
    const name = freeName(fields, holder.name);
    db.exec(`ALTER TABLE ${holder.storedIn} RENAME COLUMN ${quoteName(holder.name)} TO ${quoteName(name)}`);
    db.prepare('UPDATE fields SET name = ? WHERE name = ?').run(name, holder.name);
    warn(`The source's own field "${holder.name}" is now called "${name}".`);
  }
  addField(db, { ...wanted, storedIn: 'short_fields', sourceName: null });
}
