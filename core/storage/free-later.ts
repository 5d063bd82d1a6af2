// Freeing gigabytes takes the kernel seconds, which fall to whoever closes a removed file last. So that a stopped command
// ends at once, that is a short-lived process of its own.
import { spawn } from 'node:child_process';
import { closeSync, lstatSync, openSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileSystemOf } from '../base/file-systems.ts';

const LARGE_BYTES = 128 << 20;
/** On NFS or FUSE, a file that is open would keep its folder from being removed. */
const LOCAL_FILE_SYSTEMS = ['ext4', 'xfs', 'tmpfs'];

/** Call it just before the folder is removed. */
export function freeLater(folder: string): void {
  const files: number[] = [];
  try {
    if (!LOCAL_FILE_SYSTEMS.includes(fileSystemOf(folder))) return;
    for (const path of largeFilesIn(folder)) files.push(openSync(path, 'r'));
    if (files.length === 0) return;
    const holder = spawn('sleep', ['1'], { stdio: ['ignore', 'ignore', 'ignore', ...files], detached: true });
    holder.on('error', () => {}).unref();
  } catch {
    // Then the removal only takes longer.
  } finally {
    for (const file of files) closeSync(file);
  }
}

function largeFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory()
      ? largeFilesIn(path)
      : entry.isFile() && lstatSync(path).size > LARGE_BYTES
        ? [path]
        : [];
  });
}
