// Locks between processes. The system releases one when its holder dies, so a kill leaves none stale.
import { closeSync, fstatSync, openSync, rmSync, statSync } from 'node:fs';
import { kernels } from '../native/kernels.ts';

export interface Lock {
  /** Also removes the file. */
  release(): void;
}

/** Makes and locks the file at `path`. Undefined if someone else holds it. */
export function tryLock(path: string): Lock | undefined {
  const descriptor = openSync(path, 'a');
  // The file may have been unlinked by a holder who ended between our open and our lock.
  if (!kernels().tryLock(descriptor) || statSync(path, { throwIfNoEntry: false })?.ino !== fstatSync(descriptor).ino) {
    closeSync(descriptor);
    return undefined;
  }
  return {
    release(): void {
      try {
        rmSync(path, { force: true });
      } finally {
        closeSync(descriptor);
      }
    },
  };
}
