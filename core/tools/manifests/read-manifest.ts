import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFolder } from '../../base/files.ts';
import { formatBytes } from '../../base/wording.ts';
import { MANIFEST_FILE, MAX_MANIFEST_BYTES, parseManifest, type Manifest } from './manifest.ts';
import { membersOf } from './members.ts';

/** Also gives the prefix that the members' names have: the top folder and a slash, or nothing. */
export async function readManifest(path: string): Promise<{ manifest: Manifest; prefix: string }> {
  const deepest = isFolder(path) ? 1 : 2;
  for await (const { name, size, isRegular, chunks } of membersOf(path)) {
    if (!isRegular || posix.basename(name) !== MANIFEST_FILE || name.split('/').length > deepest) continue;
    if (size > MAX_MANIFEST_BYTES) {
      throw new BoxwoodError('limit-exceeded', `its manifest is larger than ${formatBytes(MAX_MANIFEST_BYTES)}`, {
        path,
      });
    }
    const bytes = await buffer(chunks());
    return { manifest: at({ path }, () => parseManifest(bytes)), prefix: name.slice(0, -MANIFEST_FILE.length) };
  }
  throw new BoxwoodError('unknown-format', `not a package: it has no ${MANIFEST_FILE}`, { path });
}
