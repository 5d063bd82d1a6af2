// Ranks take turns at the steps that only one may do. They meet only in the shared file system.
import { closeSync, fstatSync, mkdirSync, openSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Context } from '../base/context.ts';
import { at } from '../base/errors.ts';
import { kernels } from '../native/kernels.ts';

const RETRY_MS = 100;

/** Runs `work` while no other process does so for the same output. The turn of a killed process ends with it. */
export async function inTurn<T>(output: string, context: Context, work: () => Promise<T>): Promise<T> {
  const path = join(dirname(output), `.${basename(output)}.turn`);
  at({ path: output }, () => mkdirSync(dirname(output), { recursive: true }));
  for (;;) {
    const lock = at({ path: output }, () => openSync(path, 'a'));
    try {
      // The file may have been unlinked by a turn that ended between our open and our lock.
      if (kernels().tryLock(lock) && statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(lock).ino) {
        return await work().finally(() => rmSync(path, { force: true }));
      }
    } finally {
      closeSync(lock);
    }
    context.progress({ stage: 'Waiting for another rank', done: 0, unit: 'steps' });
    await setTimeout(RETRY_MS, undefined, { signal: context.signal });
  }
}
