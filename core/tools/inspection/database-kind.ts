// Tells the two kinds of DB apart even where side files are missing or the LMDB is damaged.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { contentsNote, isFile, isFolder, requireExisting, visibleEntries } from '../../base/files.ts';
import { listVariants } from '../../data/images/locate.ts';
import { KEYS_ENTRY } from '../../data/images/record.ts';
import { parseVariantName } from '../../data/images/variants.ts';
import { IMAGES_FILE, LENGTHS_FILE, TEXTS_FILE } from '../../data/text/side-files.ts';
import { isLz4Frame } from '../../formats/bytes/lz4-frame.ts';
import { isLmdbFolder, withLmdb } from '../../storage/lmdb/lmdb-reader.ts';
import type { Kind } from './kinds.ts';

export type DatabaseKind = Extract<Kind, 'image-db' | 'text-db'>;

const SEARCH_DEPTH = 4;

export const KIND_NAMES = { 'image-db': 'an image DB', 'text-db': 'a text DB' };

export function databaseKind(path: string): DatabaseKind | undefined {
  if (!isFolder(path)) return undefined;
  if ([LENGTHS_FILE, IMAGES_FILE, TEXTS_FILE].some((name) => isFile(join(path, name)))) return 'text-db';
  if (isVariant(path)) return 'image-db';
  if (!isLmdbFolder(path)) return listVariants(path).length > 0 ? 'image-db' : undefined;
  return withLmdb(path, (lmdb) => {
    if (lmdb.find(KEYS_ENTRY)) return 'image-db';
    const [first] = lmdb.entries();
    return first && isLz4Frame(first.value()) ? 'text-db' : undefined;
  });
}

/** Also one that has lost its data.mdb, unless its name is the everyday word `all`. */
function isVariant(path: string): boolean {
  const name = basename(path);
  return (
    Boolean(parseVariantName(name)) &&
    (isLmdbFolder(path) || (name.startsWith('feat_') && isFolder(path) && listVariants(path).length === 0))
  );
}

/** The kind that all the paths must share. */
export function commonKind(paths: string[]): DatabaseKind {
  const kinds = paths.map((path) => {
    requireExisting(path);
    const kind = databaseKind(path);
    if (!kind) throw new BoxwoodError('unknown-format', `not an image DB or a text DB${contentsNote(path)}`, { path });
    return kind;
  });
  const other = kinds.findIndex((kind) => kind !== kinds[0]);
  if (other < 0) return kinds[0];
  const reason = `this is ${KIND_NAMES[kinds[other]]}, but ${paths[0]} is ${KIND_NAMES[kinds[0]]}`;
  throw new BoxwoodError('bad-value', reason, { path: paths[other] });
}

/** The text DBs, image DB variants and other LMDBs in a folder. */
export function databasesUnder(folder: string, depth = SEARCH_DEPTH): string[] {
  if (isLmdbFolder(folder) || isVariant(folder)) return [folder];
  const kind = databaseKind(folder);
  if (kind === 'text-db') return [folder];
  if (kind)
    return visibleEntries(folder)
      .map((name) => join(folder, name))
      .filter(isVariant);
  if (depth === 0) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.isFile() && !entry.name.startsWith('.'))
    .map(({ name }) => join(folder, name))
    .filter(isFolder)
    .sort()
    .flatMap((child) => databasesUnder(child, depth - 1));
}
