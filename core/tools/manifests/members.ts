// The files of a package, whether it is a tar, a gzipped tar or an unpacked folder. Nothing is ever written.
import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile, isFolder, visibleEntries } from '../../base/files.ts';
import { tarHead, tarMembers, type Member } from '../../formats/archives/tar.ts';
import { CHUNK_BYTES } from '../../formats/bytes/gzip.ts';
import { MANIFEST_FILE } from './manifest.ts';

/** The folder with the manifest: `path` itself, or the only thing in it, as after unpacking into an empty folder. */
export function unpackedFolder(path: string): string | undefined {
  const entries = visibleEntries(path);
  const candidates = entries.length === 1 ? [path, join(path, entries[0])] : [path];
  return candidates.find((folder) => isFile(join(folder, MANIFEST_FILE)));
}

export function membersOf(path: string): AsyncIterable<Member> | Iterable<Member> {
  if (!isFolder(path)) {
    if (!tarHead(path)) throw new BoxwoodError('unknown-format', 'not a tar file', { path });
    return tarMembers(path);
  }
  const folder = unpackedFolder(path);
  if (!folder) throw new BoxwoodError('unknown-format', `not a package: it has no ${MANIFEST_FILE}`, { path });
  return folderMembers(folder, '');
}

function* folderMembers(root: string, subfolder: string): Generator<Member> {
  for (const entry of readdirSync(join(root, subfolder), { withFileTypes: true })) {
    const name = posix.join(subfolder, entry.name);
    const path = join(root, name);
    const isRegular = entry.isFile();
    const chunks = (): AsyncIterable<Buffer> => createReadStream(path, { highWaterMark: CHUNK_BYTES });
    if (entry.isDirectory()) yield* folderMembers(root, name);
    else yield { name, size: isRegular ? statSync(path).size : 0, isRegular, chunks };
  }
}
