import { expect, test } from 'vitest';
import { BoxwoodError } from '../../../core/base/errors.ts';
import { Loader } from '../../../renderer/shared/loader.svelte.ts';
import { mount, settle } from '../effects.svelte.ts';

/** A loader of `input.word`, whose loads the test ends by hand. */
function wordLoader() {
  const input = $state({ word: 'first' });
  const loads = [];
  const load = (signal) => {
    if (!input.word) return undefined;
    loads.push({ word: input.word, signal, ...Promise.withResolvers() });
    return loads.at(-1).promise;
  };
  const { value: loader, unmount } = mount(() => new Loader(load));
  const ask = (word) => {
    input.word = word;
    return settle();
  };
  return { loader, loads, ask, unmount };
}

test('the last value stays while the next one loads', async () => {
  const { loader, loads, ask } = wordLoader();
  expect([loader.value, loader.loading]).toEqual([undefined, true]);
  loads[0].resolve('one');
  await settle();
  expect([loader.value, loader.loading]).toEqual(['one', false]);
  await ask('second');
  expect([loader.value, loader.loading, loads[1].word]).toEqual(['one', true, 'second']);
});

test.each(['resolve', 'reject'])('a new load aborts the last, which may then %s unheard', async (end) => {
  const { loader, loads, ask } = wordLoader();
  await ask('second');
  expect(loads.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  loads[1].resolve('two');
  await settle();
  loads[0][end]('one');
  await settle();
  expect([loader.value, loader.error]).toEqual(['two', undefined]);
});

test('a failure replaces the value, and a retry asks again', async () => {
  const { loader, loads, ask } = wordLoader();
  loads[0].resolve('one');
  await settle();
  await ask('second');
  loads[1].reject(new BoxwoodError('not-found', 'no such file', { path: '/a' }));
  await settle();
  expect(loader.value).toBeUndefined();
  expect(loader.error).toMatchObject({ code: 'not-found', place: { path: '/a' } });
  loader.retry();
  await settle();
  loads[2].resolve('two');
  await settle();
  expect([loader.value, loader.error]).toEqual(['two', undefined]);
});

test('with nothing to ask for, there is no value', async () => {
  const { loader, loads, ask } = wordLoader();
  loads[0].resolve('one');
  await settle();
  await ask('');
  expect([loader.value, loader.loading, loads.length]).toEqual([undefined, false, 1]);
});

test('a load is aborted when its component ends', () => {
  const { loads, unmount } = wordLoader();
  unmount();
  expect(loads[0].signal.aborted).toBe(true);
});
