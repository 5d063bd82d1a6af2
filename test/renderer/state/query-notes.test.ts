import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { bridge, query } from '../../../renderer/state/bridge.ts';
import { queryNotes, SHOW_PROGRESS_AFTER_MS } from '../../../renderer/state/query-notes.svelte.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Starts a query, for which the test plays the workbench. */
function startQuery() {
  const cancellation = new AbortController();
  const reply = Promise.withResolvers();
  const calls = [];
  bridge.call = async (name, { ticket }) => {
    calls.push({ name, ticket });
    return name === 'query' ? reply.promise : { value: undefined };
  };
  const result = query('inspect', { path: '/a' }, cancellation.signal);
  onTestFinished(() => cancellation.abort());
  return {
    calls,
    abort: () => cancellation.abort(),
    say: (status) => queryNotes.update({ ticket: calls[0].ticket, warnings: [], ...status }),
    finish(warnings = []) {
      reply.resolve({ value: { result: 'found', warnings } });
      return result;
    },
  };
}

test('a slow query shows its latest progress until it ends', async () => {
  const { say, finish } = startQuery();
  say({ progress: { text: 'first' } });
  vi.advanceTimersByTime(SHOW_PROGRESS_AFTER_MS - 1);
  say({ progress: { text: 'second' } });
  expect(queryNotes.progress).toBeUndefined();
  vi.advanceTimersByTime(1);
  expect(queryNotes.progress).toEqual({ text: 'second' });
  expect(await finish()).toBe('found');
  expect(queryNotes.progress).toBeUndefined();
});

test('a quick query shows no progress, even if a report comes after its reply', async () => {
  const { say, finish } = startQuery();
  say({ progress: { text: 'early' } });
  await finish();
  say({ progress: { text: 'late' } });
  vi.runAllTimers();
  expect(queryNotes.progress).toBeUndefined();
});

test('a warning shows once, for as long as any result that it is about is wanted', async () => {
  const first = startQuery();
  const second = startQuery();
  await first.finish(['stale', 'slow']);
  await second.finish(['stale']);
  expect(queryNotes.warnings).toEqual(['stale', 'slow']);
  first.abort();
  expect(queryNotes.warnings).toEqual(['stale']);
  second.abort();
  expect(queryNotes.warnings).toEqual([]);
});

test('an aborted query is cancelled, and says no more', async () => {
  const { calls, say, abort, finish } = startQuery();
  say({ warnings: ['early'] });
  abort();
  await finish(['early', 'late']);
  expect(calls[1]).toEqual({ name: 'query.cancel', ticket: calls[0].ticket });
  expect(queryNotes.warnings).toEqual([]);
});
