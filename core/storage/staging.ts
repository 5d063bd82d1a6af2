import { closeSync, existsSync, fstatSync, fsyncSync, lstatSync, mkdirSync, openSync } from 'node:fs';
import { readdirSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { at, BoxwoodError } from '../base/errors.ts';
import { kernels } from '../native/kernels.ts';
import { isFile, isWithin } from './files.ts';

/**
 * A locked, hidden folder beside a target, in which its replacement is built. Its name follows from the target's, so
 * a second build finds the lock, and a build after a kill finds the leftovers and clears them.
 */
export class Staging {
  /** Where to build. It does not exist yet. */
  readonly path: string;
  /** An empty folder for working files, removed with the staging. */
  readonly scratch: string;
  readonly #target: string;
  readonly #folder: string;
  readonly #previous: string;
  readonly #firstFolderMade: string | undefined;
  readonly #lock: number;

  constructor(target: string) {
    this.#target = target;
    this.#folder = join(dirname(target), `.${basename(target)}.partial`);
    this.path = join(this.#folder, 'new');
    this.scratch = join(this.#folder, 'scratch');
    this.#previous = join(this.#folder, 'old');
    if (isFile(dirname(target))) {
      throw new BoxwoodError('output-conflict', 'this is a file, and the output needs a folder here', {
        path: dirname(target),
      });
    }
    this.#firstFolderMade = at({ path: target }, () => mkdirSync(dirname(target), { recursive: true }));
    this.#lock = this.#acquireLock();
    this.#restorePrevious();
    for (const leftover of [this.path, this.scratch, this.#previous])
      rmSync(leftover, { recursive: true, force: true });
    mkdirSync(this.scratch);
  }

  /** Flushes what was built to the disk. Call it before `commit`. */
  sync(): void {
    syncTree(this.path);
  }

  commit(): void {
    if (!existsSync(this.#target) || !statSync(this.#target).isDirectory()) {
      renameSync(this.path, this.#target);
    } else if (!kernels().swapPaths(this.path, this.#target)) {
      // NFS cannot swap. After a kill between these two, the next build puts the old one back.
      renameSync(this.#target, this.#previous);
      renameSync(this.path, this.#target);
    }
    syncEntry(dirname(this.#target));
  }

  /** Removes every trace but a committed target, down to parent folders that were made for it. */
  release(): void {
    this.#restorePrevious();
    for (const part of [this.path, this.scratch, this.#previous, join(this.#folder, 'lock')]) {
      rmSync(part, { recursive: true, force: true });
    }
    closeSync(this.#lock);
    const outermost = this.#firstFolderMade ?? this.#folder;
    try {
      for (let folder = this.#folder; isWithin(outermost, folder); folder = dirname(folder)) rmdirSync(folder);
    } catch {
      // It holds the target, or someone else's files.
    }
  }

  #acquireLock(): number {
    const lockPath = join(this.#folder, 'lock');
    mkdirSync(this.#folder, { recursive: true });
    const lock = openSync(lockPath, 'a');
    // The file may have been unlinked by a build that ended between our open and our lock.
    if (kernels().tryLock(lock) && statSync(lockPath, { throwIfNoEntry: false })?.ino === fstatSync(lock).ino) {
      return lock;
    }
    closeSync(lock);
    throw new BoxwoodError('output-busy', 'another build is writing this output', { path: this.#target });
  }

  #restorePrevious(): void {
    if (existsSync(this.#previous) && !existsSync(this.#target)) renameSync(this.#previous, this.#target);
  }
}

function syncTree(path: string): void {
  if (lstatSync(path).isDirectory()) for (const name of readdirSync(path)) syncTree(join(path, name));
  syncEntry(path);
}

function syncEntry(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Some network file systems cannot sync a folder.
    if ((error as NodeJS.ErrnoException).code !== 'EINVAL') throw error;
  } finally {
    closeSync(descriptor);
  }
}
