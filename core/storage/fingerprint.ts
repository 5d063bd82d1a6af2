// A short text that changes when the content of a file or folder does, and stays when it is copied or moved.
import { createHash, type Hash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { isFile, isFolder, realPath } from '../base/files.ts';
import { withFile } from '../formats/bytes/file-source.ts';
import { readPlainJsonFile } from '../formats/json/json-file.ts';
import { LAYOUTS, PROVENANCE_FILE } from './layouts.ts';
import { changeStamp } from './open-cache.ts';
import { layoutOf, ownershipOf } from './ownership.ts';

/** A query checks its links, so it cannot read a whole DB. Larger things are sampled evenly. */
export const MOST_BYTES_READ = 16 << 20;
const MOST_FILES_READ = 1024;
const BLOCK_BYTES = 4096;
const MOST_BLOCKS = 512;
/** These change when a DB is opened, repaired or packed. Its records do not. */
const BOOKKEEPING = [PROVENANCE_FILE, 'lock.mdb', 'meta.json'];

/**
 * `BUDGET:HASH`, from the names of all files and at most `budget` bytes of them. Undefined for an image folder, of
 * which only a variant is ever read. `standIns` maps a file to one that is read in its place.
 */
export function fingerprintOf(
  path: string,
  budget = MOST_BYTES_READ,
  standIns?: ReadonlyMap<string, string>,
): string | undefined {
  const names = isFolder(path) ? filesOf(path) : [''];
  if (!names) return undefined;
  const hash = createHash('sha256').update(JSON.stringify([names, recordedChecksum(path)]));
  const stride = Math.ceil(names.length / MOST_FILES_READ);
  const base = normalize(path);
  const files = names
    .filter((_, index) => index % stride === 0)
    .map((name) => standIns?.get(join(path, name)) ?? (name ? `${base}/${name}` : base))
    .map((file) => ({ file, size: readableSize(file) }))
    .sort((a, b) => a.size - b.size);
  const room = Buffer.allocUnsafe(MOST_BYTES_READ / MOST_BLOCKS);
  let left = budget;
  // Smallest first, so that the budget which small files do not use goes to the large ones.
  for (const [done, { file, size }] of files.entries()) {
    const share = Math.min(size, Math.max(BLOCK_BYTES, Math.floor(left / (files.length - done))));
    hash.update(`${size},`);
    if (size > 0) hashSample(hash, file, share, room);
    left -= share;
  }
  return `${budget}:${hash.digest('hex').slice(0, 32)}`;
}

/** The window checks a link for every page that it shows, so a verdict is kept until the files change. */
const verdicts = new Map<string, { stamp: string; isSame: boolean }>();

export function hasFingerprint(path: string, fingerprint: string): boolean {
  const budget = Math.min(parseInt(fingerprint) || MOST_BYTES_READ, MOST_BYTES_READ);
  if (!layoutOf(path)?.kind) return fingerprintOf(path, budget) === fingerprint;
  const key = `${fingerprint} ${path}`;
  const stamp = changeStamp(path);
  if (verdicts.get(key)?.stamp !== stamp)
    verdicts.set(key, { stamp, isSame: fingerprintOf(path, budget) === fingerprint });
  return verdicts.get(key)?.isSame === true;
}

function filesOf(folder: string): string[] | undefined {
  const layout = layoutOf(folder);
  if (layout === LAYOUTS.imageFolder) return undefined;
  // Tags and measurements change the file. The recorded checksum tells whether the samples are the same.
  if (layout === LAYOUTS.dataset && recordedChecksum(folder) !== undefined) return [];
  if (!layout?.kind) return filesUnder(folder, '');
  return ownershipOf(folder, layout)
    .own.filter((name) => !BOOKKEEPING.includes(name))
    .sort()
    .flatMap((name) => (isFolder(join(folder, name)) ? filesUnder(folder, name) : [name]));
}

/** Outputs that were built into a source's folder are no part of the source. `above` stops loops of links. */
function filesUnder(root: string, inside: string, above: string[] = []): string[] {
  const folder = realPath(join(root, inside));
  if (above.includes(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.'))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = inside ? `${inside}/${entry.name}` : entry.name;
      if (!entry.isDirectory() && !(entry.isSymbolicLink() && isFolder(join(root, path)))) return [path];
      return layoutOf(join(root, path))?.kind ? [] : filesUnder(root, path, [...above, folder]);
    });
}

/** Outputs that carry a checksum of all their bytes are told apart by it, however large they are. */
function recordedChecksum(path: string): unknown {
  const file = join(path, PROVENANCE_FILE);
  return isFile(file)
    ? (readPlainJsonFile(file) as { options?: { checksum?: unknown } })?.options?.checksum
    : undefined;
}

/** A dangling link and a pipe count by their names alone. */
function readableSize(file: string): number {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() ? stats.size : 0;
}

function hashSample(hash: Hash, path: string, bytes: number, room: Buffer): void {
  withFile(path, (file) => {
    const blocks = bytes >= file.size ? 1 : Math.min(MOST_BLOCKS, Math.max(2, Math.floor(bytes / BLOCK_BYTES)));
    const length = Math.min(file.size, Math.floor(bytes / blocks));
    for (let block = 0; block < blocks; block++) {
      const start = block && Math.floor(((file.size - length) * block) / (blocks - 1));
      hash.update(file.read(start, length, length <= room.length ? room.subarray(0, length) : undefined));
    }
  });
}
