// Locks between processes. The system releases one when its holder dies, so a kill leaves none stale. On a file system
// without locks, such as Lustre without its flock option, the lock is a lease: the file names its holder.
import { createHash } from 'node:crypto';
import { closeSync, fstatSync, futimesSync, openSync, readFileSync, rmSync, statSync, writeSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { errnoName } from '../base/errors.ts';
import { kernels } from '../native/kernels.ts';

export interface Lock {
  /** Then a holder that is only suspended can be taken for dead. */
  isLease: boolean;
  /** Also removes the file. */
  release(): void;
}

const LEASE_MS = 5 * 60_000;
const RENEW_EVERY_MS = 10_000;

/** Makes and locks the file at `path`. Undefined if someone else holds it. */
export function tryLock(path: string): Lock | undefined {
  const made = openUnless('EEXIST', path, 'wx');
  // NFS locks only a file that is open for writing.
  const descriptor = made ?? openUnless('ENOENT', path, 'r+');
  if (descriptor === undefined) return undefined;
  let lock: Lock | undefined;
  try {
    const state = lockState(path, descriptor);
    if (state === 'ours' || (state === 'unsupported' && made !== undefined))
      return (lock = hold(path, descriptor, state === 'unsupported'));
    return state === 'unsupported' && removeExpired(path) ? tryLock(path) : undefined;
  } catch (error) {
    // The holder has just ended, and removed the file. NFS says so with ESTALE.
    if (['ENOENT', 'ESTALE'].includes(errnoName(error) ?? '')) return undefined;
    throw error;
  } finally {
    if (!lock) closeSync(descriptor);
  }
}

function openUnless(code: string, path: string, flags: string): number | undefined {
  try {
    return openSync(path, flags);
  } catch (error) {
    if (errnoName(error) !== code) throw error;
    return undefined;
  }
}

function lockState(path: string, descriptor: number): 'ours' | 'taken' | 'unsupported' {
  if (!kernels().tryLock(descriptor)) return 'taken';
  // Unlike a stat, an open is not answered from an NFS client's cache.
  const again = openSync(path, 'r+');
  try {
    const [first, second] = [fstatSync(descriptor), fstatSync(again)];
    // The file may have been unlinked by a holder who ended between our open and our lock.
    if (first.ino !== second.ino || first.nlink === 0) return 'taken';
    return kernels().tryLock(again) ? 'unsupported' : 'ours';
  } finally {
    closeSync(again);
  }
}

function hold(path: string, descriptor: number, isLease: boolean): Lock {
  const renew = (): void => {
    try {
      futimesSync(descriptor, new Date(), new Date());
    } catch {
      // The next renewal may succeed.
    }
  };
  try {
    if (isLease) writeSync(descriptor, `${hostname()} ${process.pid}\n`);
  } catch (error) {
    rmSync(path, { force: true });
    throw error;
  }
  const timer = isLease ? setInterval(renew, RENEW_EVERY_MS).unref() : undefined;
  return {
    isLease,
    release(): void {
      clearInterval(timer);
      try {
        // A lease that has expired may be someone else's by now.
        const isOurs = !isLease || statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(descriptor).ino;
        if (isOurs) rmSync(path, { force: true });
      } finally {
        closeSync(descriptor);
      }
    },
  };
}

/** Under a lock of its own, or one of two who found it expired would remove the other's new lease. */
function removeExpired(path: string): boolean {
  if (!hasExpired(path)) return false;
  const hash = createHash('sha256').update(basename(path)).digest('hex');
  const guard = tryLock(join(dirname(path), `.${hash.slice(0, 16)}.lock`));
  try {
    if (!guard || !hasExpired(path)) return false;
    rmSync(path);
    return true;
  } finally {
    guard?.release();
  }
}

function hasExpired(path: string): boolean {
  const [, host, pid] = /^(.*) (\d+)\n/.exec(readFileSync(path, 'utf8')) ?? [];
  try {
    if (host === hostname()) process.kill(Number(pid), 0);
  } catch (error) {
    if (errnoName(error) === 'ESRCH') return true;
  }
  return Date.now() - statSync(path).mtimeMs > LEASE_MS;
}
