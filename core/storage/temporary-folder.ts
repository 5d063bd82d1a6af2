// Working folders for commands that have no output to work beside. Each is locked, so that a later one can tell which
// were left by a kill, and remove them.
import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { at } from '../base/errors.ts';
import { removeTree } from '../base/files.ts';
import { tryLock } from './lock.ts';

const LOCK_NAME = /^boxwood-work-[0-9a-f]{12}\.lock$/;

export interface TemporaryFolder {
  path: string;
  remove(): void;
}

export function temporaryFolder(): TemporaryFolder {
  return at({ path: tmpdir() }, () => {
    const path = join(tmpdir(), `boxwood-work-${randomBytes(6).toString('hex')}`);
    const folder = claim(path);
    // Another process took the new lock for an abandoned one.
    if (!folder) return temporaryFolder();
    try {
      // Without real locks, the folder of a suspended job would look abandoned.
      if (!folder.isLeased) removeAbandoned();
      mkdirSync(path, { mode: 0o700 });
      return folder;
    } catch (error) {
      folder.remove();
      throw error;
    }
  });
}

export async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const { path, remove } = temporaryFolder();
  return work(path).finally(remove);
}

function claim(path: string): (TemporaryFolder & { isLeased: boolean }) | undefined {
  const lock = tryLock(`${path}.lock`);
  if (!lock) return undefined;
  return {
    path,
    isLeased: lock.isLease,
    remove(): void {
      try {
        removeTree(path);
        lock.release();
      } catch {
        // The lock's file stays, so a later command tries again.
      }
    },
  };
}

function removeAbandoned(): void {
  for (const name of readdirSync(tmpdir()).filter((each) => LOCK_NAME.test(each))) {
    const stats = lstatSync(join(tmpdir(), name), { throwIfNoEntry: false });
    if (stats?.isFile() && stats.uid === process.getuid?.()) claim(join(tmpdir(), name.slice(0, -5)))?.remove();
  }
}
