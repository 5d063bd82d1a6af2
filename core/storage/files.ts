import { chmodSync, closeSync, fstatSync, lstatSync, mkdirSync, openSync, readdirSync } from 'node:fs';
import { existsSync, readSync, realpathSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { noteConsulted } from '../base/consulted.ts';
import { at, BoxwoodError } from '../base/errors.ts';
import { allocate } from '../base/scratch.ts';
import { someOf } from '../base/wording.ts';
import { requireRange, type ByteSource } from '../formats/byte-source.ts';
import { parsePlainJson, parsePythonJson, type PyValue } from '../formats/python-json.ts';
import { readUnicodeFile } from '../formats/text-input.ts';

/** One `read` call may not pass 2 GiB. */
const LARGEST_READ = 1 << 30;
const COMPARED_BYTES = 4 << 20;
/** The last is for a path with a NUL in it. */
const NO_SUCH_PATH = ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'];

/** An open file, read by position. */
export class FileSource implements ByteSource, Disposable {
  readonly path: string;
  readonly size: number;
  #descriptor: number;

  constructor(path: string) {
    this.path = path;
    noteConsulted(path);
    this.#descriptor = at({ path }, () => openSync(path, 'r'));
    const stats = fstatSync(this.#descriptor);
    this.size = stats.size;
    if (stats.isFIFO()) {
      this.close();
      const reason = 'this is a pipe, which can be read only once; save it to a file';
      throw new BoxwoodError('unsupported-format', reason, { path });
    }
  }

  read(offset: number, length: number): Buffer {
    return at({ path: this.path }, () => {
      requireRange(this.size, offset, length);
      const bytes = allocate(length);
      for (let filled = 0; filled < length;) {
        const got = readSync(this.#descriptor, bytes, filled, Math.min(length - filled, LARGEST_READ), offset + filled);
        if (got === 0) throw new BoxwoodError('truncated', 'the file shrank while it was being read');
        filled += got;
      }
      return bytes;
    });
  }

  close(): void {
    if (this.#descriptor >= 0) closeSync(this.#descriptor);
    this.#descriptor = -1;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

/** Opens a file for the length of `work`, whose errors then name it. */
export function withFile<T>(path: string, work: (source: FileSource) => T): T {
  const source = new FileSource(path);
  try {
    return at({ path }, () => work(source));
  } finally {
    source.close();
  }
}

/** Opens the file for each read, so there is nothing to close. For few, large reads. */
export function fileAt(path: string): ByteSource {
  const size = withFile(path, (file) => file.size);
  return { size, read: (offset: number, length: number) => withFile(path, (file) => file.read(offset, length)) };
}

/** Up to `length` leading bytes, for telling a format by its content. */
export function readHead(path: string, length = 64): Buffer {
  return withFile(path, (source) => source.read(0, Math.min(length, source.size)));
}

export function haveSameBytes(first: string, second: string): boolean {
  const [a, b] = [fileAt(first), fileAt(second)];
  if (a.size !== b.size) return false;
  for (let offset = 0; offset < a.size; offset += COMPARED_BYTES) {
    const length = Math.min(COMPARED_BYTES, a.size - offset);
    if (!a.read(offset, length).equals(b.read(offset, length))) return false;
  }
  return true;
}

export function readJsonFile(path: string): PyValue {
  return at({ path }, () => parsePythonJson(readUnicodeFile(path)));
}

/** For our own files, where Python's number types and key order do not matter. */
export function readPlainJsonFile(path: string): unknown {
  return at({ path }, () => parsePlainJson(readUnicodeFile(path)));
}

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

/** Like a recursive `mkdirSync`, which reports a full or read-only disk as "no such file". */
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

/** Removes a file or folder if it is there, even one with write-protected folders inside. */
export function removeTree(path: string): void {
  const remove = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch {
    unprotect(path);
    remove();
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

/** Whether `path` is `folder` or lies under it. Links are not followed. */
export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}
