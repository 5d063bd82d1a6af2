// A new dataset of some of another's samples. It links to the same photos.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { checkpoint, type Context } from '../../base/context.ts';
import { DisjointSets } from '../../base/disjoint-sets.ts';
import { counted } from '../../base/wording.ts';
import { DATASET_FILE } from '../../storage/layouts.ts';
import { makeLinks } from '../../storage/links.ts';
import { readProvenance } from '../../storage/provenance.ts';
import { sqliteFailure, type Database } from '../../storage/sqlite.ts';
import { followContainer } from './containers.ts';
import { isHandChoice, onlyRelates, storedLinks, type Finder } from './copy-groups.ts';
import { createDatasetFile } from './dataset-file.ts';
import { withDataset, type Dataset } from './dataset.ts';
import { digestOfRows } from './digests.ts';
import { setDuplicateFields } from './duplicates.ts';
import { addField, findField } from './fields.ts';
import { LATER_INDEXES, quoteName } from './schema.ts';

const ROWS_AT_ONCE = 1 << 14;
const LEFT_OUT = -1;
/** Each has the column `sample`. */
const PART_TABLES = ['photos', 'extras', 'texts', 'boxes', 'tags', 'leaks'];

/**
 * `rows` ascend. `folder` is empty, and may be staged. Nothing is attached to the copy. Returns the checksum for its
 * boxwood.json.
 */
export async function copySamples(
  parent: Dataset,
  rows: Uint32Array,
  folder: string,
  context: Context,
): Promise<string> {
  let db: Database | undefined;
  try {
    db = createDatasetFile(folder);
    db.pragma('trusted_schema = OFF');
    db.prepare('ATTACH ? AS parent').run(join(parent.folder, DATASET_FILE));
    for (const field of parent.fields) addField(db, field);
    await copyRows(db, rows, context);
    db.exec('INSERT INTO tag_names SELECT * FROM parent.tag_names; INSERT INTO notes SELECT * FROM parent.notes');
    copyContainers(parent, db, folder);
    copyLinks(parent, rows, db);
    db.exec(`CREATE INDEX main.samples_by_id ON short_fields (id); ${LATER_INDEXES} COMMIT`);
  } catch (error) {
    throw sqliteFailure(error, join(folder, DATASET_FILE));
  } finally {
    db?.close();
  }
  await withDataset(folder, 'write', (copy) => regroup(copy, context));
  const earlier = readProvenance<{ checksum: string }>(parent.folder)?.options.checksum;
  return hash('sha256', `${earlier} ${digestOfRows(rows)}`);
}

async function copyRows(db: Database, rows: Uint32Array, context: Context): Promise<void> {
  const newRow = '(@first + listed.key)';
  const copyOf = (table: string, rowColumn: string): string => {
    const names = (db.pragma(`main.table_info(${table})`) as { name: string }[]).map(({ name }) => name);
    const cells = names.map((name) => (name === rowColumn ? newRow : `old.${quoteName(name)}`));
    return `INSERT INTO main.${table} SELECT ${cells.join()}
      FROM json_each(@rows) AS listed CROSS JOIN parent.${table} AS old ON old.${rowColumn} = listed.value`;
  };
  const statements = [
    ...['short_fields', 'long_fields'].map((table) => copyOf(table, '_row')),
    ...PART_TABLES.map((table) => copyOf(table, 'sample')),
    `INSERT INTO main.words (rowid, text)
     SELECT sample, group_concat(text, char(10)) FROM main.texts WHERE sample >= @first GROUP BY sample`,
  ].map((sql) => db.prepare(sql));
  for (let first = 0; first < rows.length; first += ROWS_AT_ONCE) {
    context.progress({ stage: 'Copying', done: first, total: rows.length, unit: 'samples' });
    const batch = { first: BigInt(first), rows: `[${rows.subarray(first, first + ROWS_AT_ONCE).join()}]` };
    for (const statement of statements) statement.run(batch);
    await checkpoint(context);
  }
}

/** The fingerprints stay, so that a shard which has changed is still known to have. */
function copyContainers(parent: Dataset, db: Database, folder: string): void {
  const sql = 'SELECT DISTINCT container FROM main.photos UNION SELECT DISTINCT container FROM main.extras';
  const used = new Set(db.prepare(sql).pluck().all());
  const insert = db.prepare('INSERT INTO main.containers VALUES (?, ?, ?, ?, ?)');
  for (const container of parent.containers.filter(({ number }) => used.has(number))) {
    const { path } = followContainer(parent.folder, container);
    const [{ relative }] = makeLinks(folder, path, [{ path }]);
    insert.run(container.number, container.kind, path, relative, container.link.fingerprint);
  }
}

/** Two samples stay in one group even where the one that linked them is left out. */
function copyLinks(parent: Dataset, rows: Uint32Array, db: Database): void {
  const { count } = parent;
  const [copies, related] = [new DisjointSets(count), new DisjointSets(count)];
  for (const [finder, row, kept] of storedLinks(parent)) {
    related.join(row, kept);
    if (!onlyRelates(finder)) copies.join(row, kept);
  }

  // Each group has a head in the copy: the sample that it keeps if that is there, or else its first.
  const [newRows, copyHeads, relatedHeads] = [0, 1, 2].map(() => new Int32Array(count).fill(LEFT_OUT));
  rows.forEach((row, newRow) => {
    newRows[row] = newRow;
    if (copyHeads[copies.find(row)] === LEFT_OUT) copyHeads[copies.find(row)] = newRow;
    if (relatedHeads[related.find(row)] === LEFT_OUT) relatedHeads[related.find(row)] = newRow;
  });
  if (duplicateOrigin(parent)) {
    const sql = 'SELECT _row FROM short_fields WHERE id IN (SELECT duplicate_of FROM short_fields)';
    for (const row of parent.db.prepare<[], number>(sql).pluck().iterate()) {
      if (newRows[row] !== LEFT_OUT) copyHeads[copies.find(row)] = newRows[row];
    }
  }

  const insert = db.prepare('INSERT OR IGNORE INTO main.sample_links VALUES (?, ?, ?)');
  const link = (finder: Finder, row: number, kept: number): unknown => row !== kept && insert.run(finder, row, kept);
  for (const [finder, row, kept] of storedLinks(parent)) {
    if (onlyRelates(finder)) continue;
    const present = [newRows[row], newRows[kept]].filter((newRow) => newRow !== LEFT_OUT);
    if (present.length === 0) continue;
    if (isHandChoice(finder)) insert.run(finder, present[0], present[0]);
    else link(finder, present[0], present[1] ?? copyHeads[copies.find(row)]);
  }
  rows.forEach((row, newRow) => {
    const head = relatedHeads[related.find(row)];
    const isJoined = copies.find(row) === copies.find(rows[head]);
    if (!isJoined && newRow === copyHeads[copies.find(row)]) link('shared photos', newRow, head);
  });
}

/** A source may have a column of that name, which is none of ours. */
function duplicateOrigin({ fields }: Dataset): string | undefined {
  const origin = findField(fields, 'duplicate_of')?.origin;
  return origin === 'source' ? undefined : origin;
}

function regroup(copy: Dataset, { warn }: Context): void {
  const origin = duplicateOrigin(copy);
  if (origin === undefined) return;
  const dangling = 'SELECT count(*) FROM short_fields WHERE duplicate_of NOT IN (SELECT id FROM short_fields)';
  const count = copy.value<number>(dangling) ?? 0;
  copy.db.transaction(() => setDuplicateFields(copy, origin, warn))();
  if (count === 0) return;
  warn(
    `duplicate_of is set anew for ${counted(count, 'sample')}: the sample that it named is left out, so the group keeps another.`,
  );
}
