import { setTimeout } from 'node:timers/promises';
import { threadId } from 'node:worker_threads';
import { BoxwoodError } from '../../../core/base/errors.ts';
import { defineTask } from '../../../core/base/threads/tasks.ts';

export const scale = defineTask(import.meta.url, 'scale', (factor) => async (item) => {
  if (item < 0) throw new BoxwoodError('bad-value', 'negative', { row: item });
  await setTimeout((item * 7) % 5);
  return { value: item * factor, threadId };
});

/** Counts the items that it has begun and ended, in shared memory. */
export const linger = defineTask(import.meta.url, 'linger', (counts) => async (ms) => {
  Atomics.add(counts, 0, 1);
  await setTimeout(ms);
  Atomics.add(counts, 1, 1);
  return threadId;
});
