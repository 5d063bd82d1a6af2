import { chmodSync, lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { existsSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { noteConsulted } from './consulted.ts';
import { at, BoxwoodError } from './errors.ts';
import { fileSystemOf } from './file-systems.ts';
import { someOf } from './wording.ts';

/** ERR_INVALID_ARG_VALUE is Node's answer to a path with a NUL in it. */
const NO_SUCH_PATH = ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'];
/** Processes may share it, since whatever has this name is on its way out. */
const REMOVED_NAME = '.boxwood-removed';

function entryType(path: string): 'file' | 'folder' | undefined {
  try {
    if (statSync(path).isDirectory()) return 'folder';
  } catch (error) {
    if (!NO_SUCH_PATH.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    noteConsulted(path);
    return undefined;
  }
  noteConsulted(path);
  return 'file';
}

export function isFolder(path: string): boolean {
  return entryType(path) === 'folder';
}

export function isFile(path: string): boolean {
  return entryType(path) === 'file';
}

export function requireExisting(path: string): void {
  if (!entryType(path)) throw new BoxwoodError('not-found', 'no such file or folder', { path });
}

/** Sorted names, without hidden ones: those are staging folders, `.DS_Store` and the `._*` files of macOS copies. */
export function visibleEntries(folder: string): string[] {
  return at({ path: folder }, () => readdirSync(folder))
    .filter((name) => !name.startsWith('.'))
    .sort();
}

/** Ends a message that refuses a folder, since the user may have meant something in it. */
export function contentsNote(path: string): string {
  const names = isFolder(path) ? visibleEntries(path) : [];
  return names.length > 0 ? `; it holds ${someOf(names)}` : '';
}

/** The bytes of a file, or of the visible files under a folder. */
export function sizeOnDisk(path: string): number {
  if (!isFolder(path)) return statSync(path).size;
  return visibleEntries(path).reduce((sum, name) => sum + sizeOnDisk(join(path, name)), 0);
}

/** Like a recursive `mkdirSync`, which reports a used-up quota or a read-only disk as "no such file". */
export function makeFolders(path: string): void {
  if (isFolder(path)) return;
  makeFolders(dirname(path));
  try {
    mkdirSync(path);
  } catch (error) {
    // Another process may have been quicker.
    if (!isFolder(path)) throw error;
  }
}

/**
 * Removes a file or folder if it is there, even one with write-protected folders or open files inside. `staying` is a
 * folder above it that is not to be removed next.
 */
export function removeTree(path: string, staying = dirname(path)): void {
  // No staging folder stays.
  removeFilesOnNfs(path, join(staying.replace(/\/\.[^/]+\.partial(\/.*)?$/s, '/'), REMOVED_NAME));
  const remove = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch {
    unprotect(path);
    remove();
  }
}

/**
 * NFS keeps a removed file that is open or mapped as `.nfsXXXX`, which cannot be moved and holds its folder until the
 * last user ends. So each file is moved out first, where it replaces the one before.
 */
function removeFilesOnNfs(path: string, outside: string): void {
  const moveOut = (entry: string, isDirectory: boolean): void => {
    if (!isDirectory) return renameSync(entry, outside);
    for (const child of readdirSync(entry, { withFileTypes: true }))
      moveOut(join(entry, child.name), child.isDirectory());
  };
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats || fileSystemOf(dirname(path)) !== 'nfs') return;
    try {
      moveOut(path, stats.isDirectory());
    } finally {
      rmSync(outside, { force: true });
    }
  } catch {
    // The rest is removed where it is.
  }
}

function unprotect(path: string): void {
  if (!lstatSync(path).isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) unprotect(join(path, name));
}

/** With every symbolic link followed, as far as the path exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  return existsSync(absolute) ? realpathSync.native(absolute) : join(realPath(dirname(absolute)), basename(absolute));
}

/** Equal for two lists that name the same files, in any order and through any links. */
export function keyOfPaths(paths: readonly string[]): string {
  return paths.map(realPath).sort().join('\0');
}

/** Whether `path` is `folder` or lies under it. Links are not followed. */
export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}
