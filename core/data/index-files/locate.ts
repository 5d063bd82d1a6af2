// Which files an index argument stands for.
import { basename, dirname, join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile, isFolder, requireExisting, visibleEntries } from '../../base/files.ts';
import { someOf } from '../../base/wording.ts';
import { isNpy } from '../../formats/arrays/npy.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { whyUnknown } from '../../formats/bytes/why-unknown.ts';
import { isFaissFile } from '../../formats/faiss/faiss-file.ts';
import { PROVENANCE_FILE } from '../../storage/provenance.ts';

export const INDEX_FILE = 'index.faiss';
/** What other tools call theirs. A folder may hold very many files, so only these are looked into. */
const INDEX_NAME = /\.(faiss|index|faissindex|idx)$|^index\./;

export interface IndexLocation {
  file: string;
  /** Set where side files belong to the index. */
  folder?: string;
}

function indexFilesAt(path: string): string[] {
  if (isFile(join(path, INDEX_FILE))) return [join(path, INDEX_FILE)];
  const names = isFolder(path) ? visibleEntries(path).filter((name) => INDEX_NAME.test(name)) : [''];
  return names.map((name) => join(path, name)).filter((file) => isFile(file) && isFaissFile(readHead(file)));
}

export function isIndex(path: string): boolean {
  return indexFilesAt(path).length > 0;
}

/** `path` is a FAISS file, or a folder with one. Naming our `index.faiss` is the same as naming its folder. */
export function locateIndex(path: string): IndexLocation {
  requireExisting(path);
  const files = indexFilesAt(path);
  if (files.length > 1) {
    const names = someOf(files.map((file) => basename(file)));
    throw new BoxwoodError('ambiguous', `it holds several indexes; name one of ${names}`, { path });
  }
  const [file = path] = files;
  if (isFolder(file) || !isFaissFile(readHead(file))) throw notAnIndex(file);
  const isOurs = basename(file) === INDEX_FILE && isFile(join(dirname(file), PROVENANCE_FILE));
  return { file, folder: isOurs ? dirname(file) : undefined };
}

function notAnIndex(path: string): BoxwoodError {
  const holdsVectors = isFile(path) && isNpy(readHead(path));
  const why = holdsVectors ? 'it is an npy array; "boxwood index build" makes an index of it' : whyUnknown(path);
  return new BoxwoodError('unknown-format', `not a FAISS index: ${why}`, { path });
}
