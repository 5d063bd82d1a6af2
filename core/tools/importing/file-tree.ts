// The files of a folder or a zip, a folder at a time.
import { readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { at } from '../../base/errors.ts';
import { isFolder, realPath } from '../../base/files.ts';
import type { Member } from '../../data/datasets/sample.ts';
import { listZip, readZipEntry, type ZipEntry } from '../../formats/archives/zip.ts';
import { fileAt, withFile } from '../../formats/bytes/file-source.ts';
import { recordedKind } from '../../storage/ownership.ts';

/** Boxwood's outputs that hold photos to be read. Others, such as a dataset kept beside its photos, are passed by. */
const KINDS_WITH_PHOTOS = ['dataset-export'];

export interface FileTree {
  kind: 'folder' | 'zip';
  path: string;
  /** Sorted, each before those in it. Hidden files and macOS's side files are not among them. */
  folders(): Iterable<{ folder: string; files: string[] }>;
  /** Names are paths from the top, with `/`. A dangling link has no size. */
  locate(name: string): Pick<Member, 'offset' | 'size'>;
  read(name: string): Buffer;
}

export function openFileTree(path: string): FileTree {
  return isFolder(path) ? folderTree(path) : zipTree(path);
}

/** What an export or the Hub puts beside the data. */
export function isNote(name: string): boolean {
  return name === 'boxwood.json' || name === 'README.md';
}

export function stemOf(name: string): string {
  return name.replace(/\.[^.]+$/, '');
}

function isVisible(name: string): boolean {
  return !name.startsWith('.') && name !== '__MACOSX';
}

function folderTree(path: string): FileTree {
  /** `above` are the real folders so far, since a link may lead back to one. */
  function* walk(folder: string, above: string[]): Generator<{ folder: string; files: string[] }> {
    const here = join(path, folder);
    const real = realPath(here);
    if (above.includes(real)) return;
    const files: string[] = [];
    const folders: string[] = [];
    for (const entry of at({ path: here }, () => readdirSync(here, { withFileTypes: true }))) {
      const isInner = entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(here, entry.name)));
      if (isVisible(entry.name)) (isInner ? folders : files).push(entry.name);
    }
    const kind = folder && files.includes('boxwood.json') ? recordedKind(here) : undefined;
    if (kind !== undefined && !KINDS_WITH_PHOTOS.includes(kind)) return;
    yield { folder, files: files.sort() };
    for (const name of folders.sort()) yield* walk(posix.join(folder, name), [...above, real]);
  }
  return {
    kind: 'folder',
    path,
    folders: () => walk('', []),
    locate: (name) => ({ size: statSync(join(path, name), { throwIfNoEntry: false })?.size }),
    read: (name) => withFile(join(path, name), (file) => file.read(0, file.size)),
  };
}

function zipTree(path: string): FileTree {
  // As in Python, the later of two members with one name counts.
  const entries = new Map<string, ZipEntry>();
  const folders = new Map<string, string[]>();
  for (const entry of withFile(path, listZip)) {
    const parts = entry.name.split(/[/\\]/).filter((part) => part !== '.');
    const name = parts.join('/');
    if (name.endsWith('/') || !parts.every((part) => part === '..' || isVisible(part))) continue;
    const folder = parts.slice(0, -1).join('/');
    if (!folders.has(folder)) folders.set(folder, []);
    if (!entries.has(name)) folders.get(folder)?.push(parts[parts.length - 1]);
    entries.set(name, entry);
  }
  return {
    kind: 'zip',
    path,
    folders: () => [...folders.keys()].sort().map((folder) => ({ folder, files: folders.get(folder)?.sort() ?? [] })),
    locate: (name) => ({ offset: entries.get(name)?.headerOffset, size: entries.get(name)?.size }),
    read: (name) => at({ path, key: name }, () => readZipEntry(fileAt(path), entries.get(name) as ZipEntry)),
  };
}
