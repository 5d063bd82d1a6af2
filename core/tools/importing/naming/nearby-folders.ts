// Which folder near a file of annotations has the photos that it names. Only files that are there count as evidence.
import { accessSync, constants, readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { isFolder, isWithin } from '../../../base/files.ts';
import { sharedDepth } from '../../../data/images/image-names.ts';
import { addressOf, likelyPaths, usualPath, type PhotoName } from './photo-name.ts';
import { fileSize } from './photo-root.ts';

/** As many names as are tried on each folder. */
export const NAMES_TRIED = 200;
const MOST_FOLDERS_TRIED = 50;
const PHOTO_FOLDER = /^(jpeg)?(images?|imgs?|photos?|pictures?)$/i;
const ANNOTATION_FOLDER = /^(ann|label|caption|meta|question)/i;

/** None where several folders have a photo of one name, and nothing says which is meant. */
export function nearbyFolders(file: string, photos: readonly PhotoName[]): string[] {
  const local = photos.filter((photo) => addressOf(photo) === undefined && !isAbsolute(usualPath(photo)));
  if (local.length === 0) {
    const absolute = photos.map(usualPath).filter((path) => isAbsolute(path) && fileSize(path) !== undefined);
    return absolute.length > 0 ? [sharedFolder(absolute)] : [];
  }
  const own = dirname(file);
  const foundIn = (folder: string): PhotoName[] =>
    local.filter((photo) =>
      likelyPaths(photo)
        .map((name) => resolve(folder, name))
        .some((path) => isWithin(folder, path) && fileSize(path) !== undefined),
    );
  const isNamedByFile = (folder: string): boolean =>
    basename(file)
      .split(/[-_. ]/)
      .includes(basename(folder));
  const withInner = (folders: string[]): string[] =>
    folders.flatMap((folder) => (PHOTO_FOLDER.test(basename(folder)) ? [folder, ...subfolders(folder)] : folder));
  const siblings = (): string[] =>
    subfolders(dirname(own)).filter(
      (folder) => ANNOTATION_FOLDER.test(basename(own)) || PHOTO_FOLDER.test(basename(folder)) || isNamedByFile(folder),
    );
  // Far from the file, a bare 1.jpg may well be another set's.
  const haveFolders = local.every((photo) => usualPath(photo).includes('/'));
  const rounds = [
    () => [own],
    () => withInner(subfolders(own)),
    () => [dirname(own)],
    () => withInner(siblings()),
    () => (haveFolders ? [dirname(dirname(own))] : []),
  ];
  for (const candidates of rounds) {
    const hits = candidates()
      .slice(0, MOST_FOLDERS_TRIED)
      .map((folder) => ({ folder, found: foundIn(folder) }))
      .filter(({ found }) => found.length > 0);
    if (hits.length === 0) continue;
    const [folders, found] = [hits.map(({ folder }) => folder), hits.flatMap((hit) => hit.found)];
    if (new Set(found).size === found.length) return folders;
    const chosen = [folders.filter(isNamedByFile), folders.filter((folder) => PHOTO_FOLDER.test(basename(folder)))];
    return chosen.find(({ length }) => length === 1) ?? [];
  }
  return [];
}

function sharedFolder(files: readonly string[]): string {
  const folders = files.map((path) => dirname(path).split(sep));
  return folders[0].slice(0, sharedDepth(folders)).join(sep) || sep;
}

function subfolders(folder: string): string[] {
  if (!canEnter(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith('.') && (entry.isDirectory() || entry.isSymbolicLink()))
    .map(({ name }) => join(folder, name))
    .filter((path) => canEnter(path) && isFolder(path))
    .sort();
}

/** Other people's folders lie beside one's own. */
function canEnter(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
