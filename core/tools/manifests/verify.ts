import { createHash, hash } from 'node:crypto';
import { posix } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder, requireExisting } from '../../base/files.ts';
import { formatCount } from '../../base/wording.ts';
import { LMDB_LOCK_FILE } from '../../storage/lmdb/lmdb-reader.ts';
import { MANIFEST_FILE, MAX_MANIFEST_BYTES, SUMS_FILE, sumsText, type FileSum } from './manifest.ts';
import { membersOf } from './members.ts';
import { readManifest } from './read-manifest.ts';

export interface Difference {
  code: 'missing' | 'changed' | 'unexpected' | 'damaged';
  /** Inside the package. */
  path: string;
  reason: string;
  /** The path and the reason, in one line. */
  message: string;
}

export interface Verdict {
  ok: boolean;
  /** The files that the manifest lists, and their size. */
  count: number;
  bytes: number;
  problems: Difference[];
}

/** Takes the bytes of a listed file whose name stays inside the package. */
export type Copier = (name: string) => { write(chunk: Buffer): void; close(): void };

export async function verifyPackage(path: string, context: Context, copier?: Copier): Promise<Verdict> {
  requireExisting(path);
  const { manifest, prefix } = await readManifest(path);
  const bytes = manifest.files.reduce((sum, file) => sum + file.bytes, 0);
  const expected = new Set([MANIFEST_FILE, SUMS_FILE, ...manifest.files.map((file) => file.path)]);
  const sizes = new Map(manifest.files.map((file) => [file.path, file.bytes]));
  const found = new Map<string, FileSum>();
  const problems: Difference[] = [];
  const report = (code: Difference['code'], file: string, reason: string): void =>
    void problems.push({ code, path: file, reason, message: `${file}: ${reason}` });

  let done = 0;
  try {
    for await (const member of membersOf(path)) {
      const whole = member.isFolder ? member.name.replace(/(?<=[^/])$/, '/') : member.name;
      const isInside = whole.startsWith(prefix);
      const name = isInside ? whole.slice(prefix.length) : `../${whole}`;
      if (member.isFolder && /^(\.\/)?$/.test(whole)) continue;
      if (!isInside || leavesFolder(whole)) report('unexpected', name, 'it would be unpacked outside the package');
      else if (member.isFolder) continue;
      else if (!member.isRegular) report('unexpected', name, 'a link or special file, which a package never holds');
      else if (name !== posix.normalize(name)) report('unexpected', name, 'this is another spelling of a name');
      else if (found.has(name)) report('unexpected', name, 'the tar holds it twice');
      else if (expected.has(name)) {
        const sum = createHash('sha256');
        // A small gzipped tar could otherwise fill the disk.
        const isWanted = problems.length === 0 && member.size <= (sizes.get(name) ?? MAX_MANIFEST_BYTES);
        const copy = isWanted ? copier?.(name) : undefined;
        try {
          for await (const chunk of member.chunks()) {
            copy?.write(chunk);
            context.signal.throwIfAborted();
            sum.update(chunk);
            context.progress({
              stage: copier ? 'Unpacking' : 'Verifying',
              done: Math.min(bytes, (done += chunk.length)),
              total: bytes,
              unit: 'bytes',
            });
          }
        } finally {
          copy?.close();
        }
        found.set(name, { path: name, bytes: member.size, sha256: sum.digest('hex') });
      } else if (!isLeftByUse(name, path)) report('unexpected', name, 'the manifest does not list it');
    }
  } catch (error) {
    if (!(error instanceof BoxwoodError) || error.code !== 'corrupt') throw error;
    problems.push({ code: 'damaged', path: '', reason: error.message, message: error.message });
  }

  for (const name of expected) if (!found.has(name)) report('missing', name, 'missing');
  for (const listed of manifest.files) {
    const actual = found.get(listed.path) ?? listed;
    if (actual.bytes !== listed.bytes) {
      report('changed', listed.path, `it has ${formatCount(actual.bytes)} bytes, not ${formatCount(listed.bytes)}`);
    } else if (actual.sha256 !== listed.sha256)
      report('changed', listed.path, "its SHA-256 differs from the manifest's");
  }
  const [ownSum, sums] = [found.get(MANIFEST_FILE), found.get(SUMS_FILE)];
  if (ownSum && sums && sums.sha256 !== hash('sha256', sumsText([ownSum, ...manifest.files]))) {
    report('changed', MANIFEST_FILE, `it and ${SUMS_FILE} disagree, so one of them was changed`);
  }
  return { ok: problems.length === 0, count: manifest.files.length, bytes, problems };
}

/** Opening a DB leaves a lock, and importing the loader leaves its compiled code. In a tar, that would be planted. */
function isLeftByUse(name: string, packagePath: string): boolean {
  const isCompiledLoader = /^__pycache__\/boxwood_loader\.[\w.-]+\.pyc$/.test(name) && isFolder(packagePath);
  return isCompiledLoader || posix.basename(name) === LMDB_LOCK_FILE;
}

/** On Windows too. */
function leavesFolder(name: string): boolean {
  return /^([/\\]|[a-z]:[/\\])/i.test(name) || name.split(/[/\\]/).includes('..');
}
