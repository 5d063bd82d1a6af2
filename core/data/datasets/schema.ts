// The tables of dataset.sqlite. Python reads them, so they use nothing that an old SQLite lacks.

export const DATASET_VERSION = 1;
/** "Boxw", in the file's header. */
export const APPLICATION_ID = 0x426f7877;

/**
 * Each field is a column of one of these. A filter reads every row of the tables that it needs, so numbers and short
 * texts are kept apart from URLs, captions and lists.
 */
export type FieldTable = 'short_fields' | 'long_fields';

/** The columns of `short_fields` that every dataset has. */
export const BUILT_IN_COLUMNS = ['_row', 'id', 'photo_count', 'text_count', 'box_count'];

export const SAMPLES_VIEW = 'CREATE VIEW samples AS SELECT * FROM short_fields LEFT JOIN long_fields USING (_row)';

function memberTable(name: string): string {
  return `CREATE TABLE ${name} (
    sample INTEGER, position INTEGER, name TEXT NOT NULL,
    container INTEGER, field TEXT, offset INTEGER, size INTEGER, item INTEGER,
    PRIMARY KEY (sample, position)) WITHOUT ROWID`;
}

export const TABLES = `
  CREATE TABLE short_fields (
    _row INTEGER PRIMARY KEY, id TEXT NOT NULL, photo_count INTEGER, text_count INTEGER, box_count INTEGER);
  CREATE TABLE long_fields (_row INTEGER PRIMARY KEY);
  ${SAMPLES_VIEW};
  CREATE TABLE fields (
    position INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL, stored_in TEXT NOT NULL,
    origin TEXT NOT NULL, source_name TEXT);
  CREATE TABLE containers (
    number INTEGER PRIMARY KEY, kind TEXT NOT NULL, path TEXT NOT NULL, relative TEXT, fingerprint TEXT);
  ${memberTable('photos')};
  ${memberTable('extras')};
  CREATE TABLE texts (
    sample INTEGER, position INTEGER, text TEXT NOT NULL, id TEXT, role TEXT, fields TEXT,
    PRIMARY KEY (sample, position)) WITHOUT ROWID;
  CREATE VIRTUAL TABLE words USING fts5 (text, content = '', detail = none, columnsize = 0);
  CREATE TABLE boxes (
    sample INTEGER, position INTEGER, photo INTEGER, label TEXT NOT NULL,
    x REAL, y REAL, width REAL, height REAL, fields TEXT,
    PRIMARY KEY (sample, position)) WITHOUT ROWID;
  CREATE TABLE tag_names (tag TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE tags (tag TEXT, sample INTEGER, PRIMARY KEY (tag, sample)) WITHOUT ROWID;
  CREATE INDEX tags_by_sample ON tags (sample);
  CREATE TABLE leaks (sample INTEGER, finder TEXT, other TEXT NOT NULL, PRIMARY KEY (sample, finder)) WITHOUT ROWID;
  CREATE TABLE attachments (
    number INTEGER PRIMARY KEY, kind TEXT NOT NULL, path TEXT NOT NULL, relative TEXT, fingerprint TEXT,
    ids_are TEXT NOT NULL, modality TEXT, vector_column TEXT, id_column TEXT,
    filter TEXT, top TEXT, rows_digest TEXT, photos_digest TEXT);
  CREATE TABLE image_keys (
    attachment INTEGER, key TEXT, photo TEXT NOT NULL, PRIMARY KEY (attachment, key)) WITHOUT ROWID;
  CREATE TABLE sample_links (
    finder TEXT, sample INTEGER, kept INTEGER, PRIMARY KEY (finder, sample, kept)) WITHOUT ROWID;
  CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
`;

/** Made once the rows are in, since sorting is quicker than inserting in order. */
export const LATER_INDEXES = `
  CREATE INDEX photos_by_name ON photos (name);
  CREATE INDEX texts_by_id ON texts (id) WHERE id IS NOT NULL;
  CREATE INDEX boxes_by_label ON boxes (label);
`;

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** SQLite takes names that differ only in the case of ASCII letters for one name. */
export function foldName(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
