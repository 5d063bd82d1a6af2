import { expect, test } from 'vitest';
import { BoxwoodError } from '../../../core/base/errors.ts';
import { Pager } from '../../../renderer/shared/pager.svelte.ts';
import { mount, settle } from '../effects.svelte.ts';

/** A pager of `a0`, `a1`, …, whose requests the test answers by hand. */
function listPager() {
  const filter = $state({ prefix: 'a' });
  const requests = [];
  const fetchOf = (prefix) => (range, signal) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const answer = (total = 5000, searched = undefined) => {
      const length = Math.max(0, Math.min(range.limit, total - range.offset));
      resolve({ total, searched, items: Array.from({ length }, (_, index) => `${prefix}${range.offset + index}`) });
      return settle();
    };
    requests.push({ ...range, signal, answer, reject });
    return promise;
  };
  const { value: pager, unmount } = mount(() => new Pager(() => fetchOf(filter.prefix)));
  return { pager, filter, requests, unmount };
}

test('each page in sight is asked for once', async () => {
  const { pager, requests } = listPager();
  expect(pager.total).toBeUndefined();
  pager.show(40, 100);
  pager.show(41, 101);
  expect(requests.map(({ offset }) => offset)).toEqual([0, 48, 96]);
  await requests[2].answer(100);
  expect([pager.total, pager.at(47), pager.at(99), pager.at(100)]).toEqual([100, undefined, 'a99', undefined]);
});

test('a page that scrolls out of sight before it arrives is aborted, and asked for again on return', async () => {
  const { pager, requests } = listPager();
  pager.show(48, 60);
  expect(requests[0].signal.aborted).toBe(true);
  await requests[0].answer();
  expect(pager.at(0)).toBeUndefined();
  pager.show(0, 10);
  await requests[2].answer();
  expect(pager.at(0)).toBe('a0');
});

test('loaded pages are kept near those in sight, and dropped far from them', async () => {
  const { pager, requests } = listPager();
  await requests[0].answer();
  pager.show(8 * 48, 8 * 48);
  expect(pager.at(0)).toBe('a0');
  pager.show(9 * 48, 9 * 48);
  expect(pager.at(0)).toBeUndefined();
});

test('after a change of filter the old items stay until the first new ones, and are never mixed with them', async () => {
  const { pager, filter, requests } = listPager();
  pager.show(0, 100);
  await requests[0].answer();
  await requests[1].answer();
  filter.prefix = 'b';
  await settle();
  expect([pager.updating, pager.at(0), pager.at(48)]).toEqual([true, 'a0', 'a48']);
  await requests[3].answer(200);
  await requests[2].answer();
  expect([pager.updating, pager.total]).toEqual([false, 200]);
  expect([pager.at(0), pager.at(48), pager.at(96)]).toEqual(['b0', undefined, undefined]);
});

test('a filter that works in slices is asked until the page is full, and then until it ends', async () => {
  const { pager, requests } = listPager();
  await requests[0].answer(2, 1000);
  expect([pager.total, pager.searched, pager.at(1)]).toEqual([2, 1000, 'a1']);
  await requests[1].answer(60, 2000);
  await requests[2].answer(70, 3000);
  await requests[3].answer(75);
  expect([pager.total, pager.searched, pager.at(47)]).toEqual([75, undefined, 'a47']);
  expect(requests.map(({ limit }) => limit)).toEqual([48, 48, 1, 1]);
});

test('a failure is kept until a retry', async () => {
  const { pager, requests } = listPager();
  requests[0].reject(new BoxwoodError('corrupt', 'cut short'));
  await settle();
  expect(pager.error.code).toBe('corrupt');
  pager.retry();
  await settle();
  await requests[1].answer();
  expect([pager.error, pager.at(0)]).toEqual([undefined, 'a0']);
});

test('a long slice comes whole and in order', async () => {
  const { pager, requests } = listPager();
  const slice = pager.slice(10, 1509);
  await requests[1].answer();
  await requests[2].answer();
  expect(await slice).toEqual(Array.from({ length: 1500 }, (_, index) => `a${index + 10}`));
});

test('requests are aborted when the component ends', () => {
  const { requests, unmount } = listPager();
  unmount();
  expect(requests[0].signal.aborted).toBe(true);
});
