import { createHash, randomUUID } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, lstatSync, mkdirSync, openSync } from 'node:fs';
import { readdirSync, renameSync, rmdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Context } from '../base/context.ts';
import { errnoError } from '../base/errno.ts';
import { at, BoxwoodError } from '../base/errors.ts';
import { isFile, isFolder, isWithin, makeFolders, removeTree } from '../base/files.ts';
import { haveSameBytes } from '../formats/bytes/file-source.ts';
import { kernels, type Move } from '../native/kernels.ts';
import { freeLater } from './free-later.ts';
import type { FolderLayout } from './layouts.ts';
import { tryLock, type Lock } from './lock.ts';
import { ownershipOf } from './ownership.ts';
import { clearUp } from './remove-own.ts';
import { finishExchange, planExchange } from './shared-folder.ts';

const LONGEST_NAME_BYTES = 255;
/** Starts the names of what could not be removed from a staging folder. */
const DISCARDED = 'discarded-';

/** The hidden entry `.NAME.ending` beside `target`. A name too long for that is replaced by its hash. */
export function hiddenBeside(target: string, ending: string): string {
  const name = `.${basename(target)}.${ending}`;
  const hashed = (): string => `.${createHash('sha256').update(name).digest('hex').slice(0, 16)}.${ending}`;
  return join(dirname(target), Buffer.byteLength(name) > LONGEST_NAME_BYTES ? hashed() : name);
}

/** Where a path inside a staged output will be once that is committed. Any other path stays as it is. */
export function committedPath(path: string): string {
  return path.replace(/\/\.([^/]+)\.partial\/new(?=\/|$)/gs, '/$1');
}

/**
 * A locked, hidden folder beside a target, in which its replacement is built. Its name follows from the target's, so
 * a second build finds the lock, and a build after a kill finds the leftovers and clears them.
 */
export class Staging {
  readonly target: string;
  /** Where to build. It does not exist yet. */
  readonly path: string;
  /** An empty folder for working files, removed with the staging. */
  readonly scratch: string;
  readonly #layout: FolderLayout | undefined;
  readonly #folder: string;
  readonly #previous: string;
  readonly #outermostMade: string;
  readonly #lock: Lock | undefined;

  constructor(target: string, layout?: FolderLayout) {
    this.target = target;
    this.#layout = layout;
    this.#folder = this.#outermostMade = hiddenBeside(target, 'partial');
    this.path = join(this.#folder, 'new');
    this.scratch = join(this.#folder, 'scratch');
    this.#previous = join(this.#folder, 'old');
    if (isFile(dirname(target))) {
      throw new BoxwoodError('output-conflict', 'this is a file, and the output needs a folder here', {
        path: dirname(target),
      });
    }
    while (!existsSync(dirname(this.#outermostMade))) this.#outermostMade = dirname(this.#outermostMade);
    try {
      this.#lock = at({ path: target }, () => this.#acquireLock());
      this.#clear();
      mkdirSync(this.scratch);
    } catch (error) {
      this.release();
      throw error;
    }
  }

  /** Flushes what was built to the disk. Call it before `commit`. */
  sync(): void {
    const [unlisted] = this.#layout ? ownershipOf(this.path, this.#layout).strangers : [];
    if (unlisted) throw new Error(`${unlisted} is not in the layout of ${this.#layout?.title}`);
    syncTree(this.path);
  }

  /** Whether the target is a file that already has the new one's bytes. */
  changesNothing(): boolean {
    return isFile(this.target) && haveSameBytes(this.target, this.path);
  }

  /** Commits this output and the files that describe it. Their old ones go first, so that no two builds ever mix. */
  commit(companions: Staging[] = []): void {
    const withdrawals = companions
      .filter(({ target }) => existsSync(target))
      .map(({ target, scratch }) => ({ from: target, to: join(scratch, 'withdrawn') }));
    const placing = ({ path, target }: Staging): Move => ({ from: path, to: target });
    const move = (own: Move[]): number => kernels().moveTogether([...withdrawals, ...own, ...companions.map(placing)]);
    const exchange = this.#exchange();
    // A rename cannot replace a folder, and it cannot be undone once it has replaced a file.
    const mustSwap = !exchange && (companions.length > 0 ? existsSync(this.target) : isFolder(this.target));
    let errno = move(exchange ?? [{ ...placing(this), swap: mustSwap }]);
    // NFS cannot swap. After a power cut between these two, the next build puts the old one back.
    if (errno !== 0 && mustSwap) errno = move([{ from: this.target, to: this.#previous }, placing(this)]);
    if (errno !== 0) throw errnoError(errno, 'rename', this.target);
  }

  /** Makes a commit survive a power cut. */
  syncCommit(): void {
    syncEntry(dirname(this.target));
    if (this.#layout) syncEntry(this.target);
  }

  /** Removes every trace but a committed target, down to parent folders that were made for it. */
  release(context: Partial<Pick<Context, 'warn'>> = {}): void {
    clearUp(this.#folder, context, () => {
      if (!this.#lock) return;
      try {
        this.#clear();
        for (const name of readdirSync(this.#folder))
          if (name.startsWith(DISCARDED)) removeTree(join(this.#folder, name));
      } finally {
        this.#lock.release();
      }
    });
    try {
      for (let folder = this.#folder; isWithin(this.#outermostMade, folder); folder = dirname(folder)) {
        if (existsSync(folder)) rmdirSync(folder);
      }
    } catch {
      // It holds the target, or someone else's files.
    }
  }

  /** The renames for a folder that must stay where it is, because it holds someone's files or is the working folder. */
  #exchange(): Move[] | undefined {
    if (!this.#layout || !isFolder(this.target)) return undefined;
    const old = ownershipOf(this.target, this.#layout);
    if (old.strangers.length === 0 && process.cwd() !== this.target) return undefined;
    const moves = planExchange(this.#folder, this.target, old, ownershipOf(this.path, this.#layout).own);
    syncEntry(this.#folder);
    return moves;
  }

  #acquireLock(): Lock {
    let lock: Lock | undefined;
    try {
      makeFolders(this.#folder);
      lock = tryLock(join(this.#folder, 'lock'));
    } catch (error) {
      // A build that was ending has just removed the folder.
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    }
    if (lock) return lock;
    throw new BoxwoodError('output-busy', 'another build is writing this output', { path: this.target });
  }

  #clear(): void {
    if (existsSync(this.#previous) && !existsSync(this.target)) renameSync(this.#previous, this.target);
    finishExchange(this.#folder, this.target, discard);
    freeLater(this.#folder);
    [this.path, this.scratch, this.#previous].forEach(discard);
  }
}

/** What stays, as a file in use may on a network file system, must neither block the name nor pass for an output. */
function discard(path: string): void {
  try {
    removeTree(path);
  } catch {
    renameSync(path, join(dirname(path), DISCARDED + randomUUID()));
  }
}

/** Clears what a killed build of `target` left, for a rerun that finds it has nothing to write. */
export function clearLeftovers(target: string): void {
  try {
    if (existsSync(hiddenBeside(target, 'partial'))) new Staging(target).release();
  } catch {
    // A build is at work there, or the folder is not ours to change.
  }
}

/** `clearLeftovers` for every target in a folder. */
export function clearLeftoversIn(folder: string): void {
  for (const name of readdirSync(folder)) {
    const target = /^\.(.+)\.partial$/s.exec(name)?.[1];
    if (target) clearLeftovers(join(folder, target));
  }
}

function syncTree(path: string): void {
  const stats = lstatSync(path);
  if (stats.isDirectory()) for (const name of readdirSync(path)) syncTree(join(path, name));
  if (!stats.isSymbolicLink()) syncEntry(path);
}

export function syncEntry(path: string): void {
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
