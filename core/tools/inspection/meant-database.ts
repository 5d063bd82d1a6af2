// People name a DB by its data.mdb, or by the folder into which they unpacked it.
import { opendirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { at } from '../../base/errors.ts';
import { isFile, isFolder, visibleEntries } from '../../base/files.ts';
import { parseVariantName } from '../../data/images/variants.ts';
import { isLmdbFolder, LMDB_DATA_FILE } from '../../storage/lmdb/lmdb-reader.ts';

const MOST_WRAPPERS = 4;

/** The DB for which `path` stands, or else `path`. */
export function databaseMeantBy(path: string): string {
  if (basename(path) === LMDB_DATA_FILE && isFile(path)) return dirname(path);
  if (isFolder(path) && hasSeveralEntries(path)) return path;
  for (let folder = path, depth = 0; depth <= MOST_WRAPPERS && isFolder(folder); depth++) {
    const names = visibleEntries(folder);
    const isVariant = (name: string): boolean => Boolean(parseVariantName(name)) && isLmdbFolder(join(folder, name));
    if (isLmdbFolder(folder) || names.some(isVariant)) return folder;
    if (names.length !== 1) break;
    folder = join(folder, names[0]);
  }
  return path;
}

/** Stops at the second: listing a folder of 120,000 npz files takes longer than a threshold change may. */
function hasSeveralEntries(path: string): boolean {
  const folder = at({ path }, () => opendirSync(path));
  try {
    for (let seen = 0, entry = folder.readSync(); entry; entry = folder.readSync()) {
      if (!entry.name.startsWith('.') && ++seen > 1) return true;
    }
    return false;
  } finally {
    folder.closeSync();
  }
}
