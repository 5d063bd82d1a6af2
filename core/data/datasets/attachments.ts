// The DBs, vectors, indexes, maps and plans that belong to a dataset. They keep their own files; it holds a link to each.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { realPath } from '../../base/files.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import { Links, makeLinks, type Link } from '../../storage/links.ts';
import type { Database } from '../../storage/sqlite.ts';
import { withDataset } from './dataset.ts';
import { digestOfPhotos, digestOfRows } from './digests.ts';
import { ID_WAYS, type IdWay } from './id-ways.ts';
import type { SampleChoice } from './selection.ts';

export const ATTACHMENT_KINDS = ['image-db', 'text-db', 'vectors', 'index', 'map', 'plan', 'dataset'] as const;
export type AttachmentKind = (typeof ATTACHMENT_KINDS)[number];

/** How the ids of something lead to samples, and which samples it was made from. */
export interface Keying extends SampleChoice {
  idsAre: IdWay;
  /** Whether it was made from the texts or the photos, where that is known. */
  modality?: Modality;
}

export interface NewAttachment extends Keying {
  kind: AttachmentKind;
  /** Absolute. Of an image DB, one variant's folder. */
  path: string;
  /** For a file or folder with several sets of vectors: the one that is meant, and the column of its ids. */
  column?: string;
  idColumn?: string;
  /** What the filter kept when the work began. Needed where there is a filter. */
  rows?: Uint32Array;
  /** For `imageKey`: each key with the name of its photo. */
  keys?: Iterable<readonly [key: string, photoName: string]>;
}

export interface Attachment extends Omit<NewAttachment, 'rows' | 'keys'> {
  number: number;
  /** Where it is now; for one that is gone, where it was. */
  path: string;
  link: Link;
  rowsDigest?: string;
  photosDigest?: string;
}

export function hasFilter({ where, top }: SampleChoice): boolean {
  return (where ?? top) !== undefined;
}

export function readAttachments({ db, folder }: { db: Database; folder: string }): Attachment[] {
  const columns = `number, kind, path, relative, fingerprint, ids_are AS idsAre, modality, vector_column AS "column",
    id_column AS idColumn, filter AS "where", top, rows_digest AS rowsDigest, photos_digest AS photosDigest`;
  return db
    .prepare<[], object>(`SELECT ${columns} FROM attachments ORDER BY number`)
    .all()
    .map((row) => {
      const cells = Object.entries(row).filter(([, value]) => value !== null);
      const { path, relative, fingerprint, ...stored } = Object.fromEntries(cells) as Attachment & Link;
      const isText = cells.every(([name, value]) => name === 'number' || typeof value === 'string');
      if (!isText || !ATTACHMENT_KINDS.includes(stored.kind) || !ID_WAYS.includes(stored.idsAre)) {
        throw new BoxwoodError('corrupt', 'its table of attachments is damaged');
      }
      const link = { path, relative, fingerprint };
      return { ...stored, link, path: new Links(folder, [link]).place(path) };
    });
}

/** Usually one, but a clip-retrieval folder has vectors of both texts and photos. */
export function attachmentsAt(dataset: { db: Database; folder: string }, path: string): Attachment[] {
  return readAttachments(dataset).filter((attachment) => realPath(attachment.path) === realPath(path));
}

/** It takes the place of an earlier attachment of the same thing. Call it in a transaction. */
export function addAttachment(dataset: { db: Database; folder: string }, added: NewAttachment): void {
  const { db, folder } = dataset;
  const { kind, path, idsAre, modality, column, idColumn, where, top, keys = [] } = added;
  const old = attachmentsAt(dataset, path).find((one) => one.column === column);
  if (old) removeAttachment(db, old);
  const rows = hasFilter(added) ? added.rows : undefined;
  const { relative, fingerprint } = makeLinks(folder, path)[0] ?? {};
  const digests = [rows && digestOfRows(rows), modality === 'image' ? digestOfPhotos(db, rows) : undefined];
  const { lastInsertRowid: number } = db
    .prepare('INSERT INTO attachments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)')
    .run(old?.number, kind, path, relative, fingerprint, idsAre, modality, column, idColumn, where, top, ...digests);
  const insert = db.prepare('INSERT OR IGNORE INTO image_keys VALUES (?, ?, ?)');
  for (const [key, photoName] of keys) insert.run(number, key, photoName);
}

export function removeAttachment(db: Database, { number }: Attachment): void {
  db.prepare('DELETE FROM image_keys WHERE attachment = ?').run(number);
  db.prepare('DELETE FROM attachments WHERE number = ?').run(number);
}

/** For an output that has the same ids as this attachment. */
export function imageKeysOf(db: Database, { number }: Attachment): [key: string, photoName: string][] {
  const sql = 'SELECT key, photo FROM image_keys WHERE attachment = ?';
  return db.prepare<[number], [string, string]>(sql).raw().all(number);
}

/**
 * Attaches what a command has just written, and says whether it could. The output is finished and right, so a dataset
 * that cannot be changed is only a warning.
 */
export async function attachOutput(folder: string, output: NewAttachment, context: Context): Promise<boolean> {
  try {
    await withDataset(folder, 'write', (dataset) =>
      dataset.db.transaction(() => addAttachment(dataset, output)).immediate(),
    );
    return true;
  } catch (error) {
    if (!(error instanceof BoxwoodError) || error.code === 'internal') throw error;
    context.warn(`${output.path} is not attached to the dataset. ${error.message}`);
    return false;
  }
}
