// Ranks take turns at the steps that only one may do. They meet only in the shared file system.
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Context } from '../../base/context.ts';
import { at } from '../../base/errors.ts';
import { makeFolders } from '../../base/files.ts';
import { tryLock } from '../../storage/lock.ts';
import { hiddenBeside } from '../../storage/staging.ts';

const RETRY_MS = 100;

/** Runs `work` while no other process does so for the same output. The turn of a killed process ends with it. */
export async function inTurn<T>(output: string, context: Context, work: () => Promise<T>): Promise<T> {
  const path = hiddenBeside(output, 'turn');
  at({ path: output }, () => makeFolders(dirname(output)));
  for (;;) {
    const lock = at({ path: output }, () => tryLock(path));
    if (lock) return work().finally(lock.release);
    context.progress({ stage: 'Waiting for another rank', done: 0, unit: 'steps' });
    await setTimeout(RETRY_MS, undefined, { signal: context.signal });
  }
}
