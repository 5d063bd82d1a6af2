import { threadId } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { mapInWorkers } from '../../../core/base/threads/pool.ts';
import { failureOf } from '../../support/errors.ts';
import { linger, scale } from './example-task.ts';

const run = (items, threads, signal = new AbortController().signal) =>
  Array.fromAsync(mapInWorkers(scale, 10, items, { threads, signal }));
const items = Array.from({ length: 40 }, (_, index) => index);

test.each([1, 3])('results come in order from %i threads', async (threads) => {
  const results = await run(items, threads);
  expect(results.map(({ value }) => value)).toEqual(items.map((item) => item * 10));
  expect(new Set(results.map(({ threadId }) => threadId)).size).toBe(threads);
});

test('no items and one item both work', async () => {
  expect(await run([], 2)).toEqual([]);
  expect(await run([4], 2)).toMatchObject([{ value: 40 }]);
});

test("a worker's error keeps its code and place, and the earliest wins", async () => {
  expect(await failureOf(run([1, 2, -3, -4], 2))).toMatchObject({ code: 'bad-value', message: 'row -3: negative' });
});

test('an endless source is read only a little ahead, and a cancel ends it', async () => {
  const controller = new AbortController();
  let [read, received] = [0, 0];
  function* endless() {
    for (;;) yield read++;
  }
  const consume = async () => {
    for await (const result of mapInWorkers(scale, 1, endless(), { threads: 2, signal: controller.signal })) {
      expect(result).toBeDefined();
      if (++received === 5) controller.abort();
    }
  };
  expect((await failureOf(consume)).name).toBe('AbortError');
  expect(read).toBeLessThan(20);
});

test('a single item starts no thread', async () => {
  expect(await run([4], 2)).toEqual([{ value: 40, threadId }]);
});

test.each([1, 3])('with %i threads, the task gets what a shortcut declines at once or later', async (threads) => {
  const answers = [() => undefined, async () => undefined, async (item) => ({ value: -item })];
  const options = {
    threads,
    signal: new AbortController().signal,
    shortcut: { run: (item) => answers[item % 3](item) },
  };
  const results = await Array.fromAsync(mapInWorkers(scale, 10, items, options));
  expect(results.map(({ value }) => value)).toEqual(items.map((item) => (item % 3 === 2 ? -item : item * 10)));
});

test.each([1, 2])('with %i threads, a source is closed when its first item fails', async (threads) => {
  let isClosed = false;
  function* source() {
    try {
      for (;;) yield -1;
    } finally {
      isClosed = true;
    }
  }
  expect(await failureOf(run(source(), threads))).toMatchObject({ code: 'bad-value' });
  expect(isClosed).toBe(true);
});

test('blocking work never runs on the calling thread, and no thread is ended in the middle of it', async () => {
  const counts = new Int32Array(new SharedArrayBuffer(8));
  const options = { threads: 1, itemsAhead: 2, isBlocking: true, signal: new AbortController().signal };
  for await (const worker of mapInWorkers(linger, counts, [0, 300], options)) {
    expect(worker).not.toBe(threadId);
    break;
  }
  expect([...counts]).toEqual([2, 2]);
});
