import { expect, test } from 'vitest';
import { inTurn } from '../../../renderer/state/in-turn.ts';

test('a step runs at once, or after the unfinished ones, and a failure reaches its caller alone', async () => {
  const done = [];
  const lookup = Promise.withResolvers();
  void inTurn(() => done.push('click'));
  const failed = inTurn(() => lookup.promise);
  const later = [inTurn(() => done.push('leave out')), inTurn(() => done.push('move on'))];
  await new Promise((resolve) => setTimeout(resolve));
  expect(done).toEqual(['click']);

  lookup.reject(new Error('the link is cut'));
  await expect(failed).rejects.toThrow('the link is cut');
  await Promise.all(later);
  expect(done).toEqual(['click', 'leave out', 'move on']);

  await new Promise((resolve) => setTimeout(resolve));
  void inTurn(() => done.push('next'));
  expect(done.at(-1)).toBe('next');
});
