import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BoxwoodError } from '../../core/base/errors.ts';
import { CANCEL_GRACE_MS, EngineClient } from '../../core/engine/client.js';
import { serve } from '../../core/engine/server.ts';
import { failureOf } from '../support/errors.ts';

/** A client and a server of `work`, linked within this process. */
function connect(work, options) {
  const listeners = {};
  const end = (own, other) => ({
    send: (message) => void Promise.resolve(structuredClone(message)).then(listeners[other]),
    onMessage: (listener) => (listeners[own] = listener),
  });
  serve(end('server', 'client'), work);
  return new EngineClient({ ...end('client', 'server'), onEnd() {}, keepAlive() {}, close() {} }, options);
}

test('runs that overlap each get their own progress, warnings and result', async () => {
  const gate = Promise.withResolvers();
  const engine = connect(async (name, input, context) => {
    context.progress({ stage: name, done: 0, unit: 'rows' });
    if (name === 'slow') await gate.promise;
    context.warn(`${name} warns`);
    return input;
  });
  const run = async (name, input) => {
    const heard = [];
    const context = { progress: ({ stage }) => heard.push(stage), warn: (message) => heard.push(message) };
    return [await engine.run(name, input, context), ...heard];
  };
  const slow = run('slow', Float32Array.of(1.5));
  expect(await run('quick', 2)).toEqual([2, 'quick', 'quick warns']);
  gate.resolve();
  expect(await slow).toEqual([Float32Array.of(1.5), 'slow', 'slow warns']);
});

test('an error arrives as a BoxwoodError with its code and place', async () => {
  const engine = connect(() => Promise.reject(new BoxwoodError('corrupt', 'cut short', { path: '/a', row: 3 })));
  const error = await engine.run('read', {}).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(BoxwoodError);
  expect(error).toMatchObject({ code: 'corrupt', place: { path: '/a', row: 3 } });
});

test('a cancel reaches the work', async () => {
  const engine = connect(async (_name, _input, { signal }) => {
    await once(signal, 'abort');
    return 'tidied up';
  });
  const cancellation = new AbortController();
  const run = engine.run('wait', {}, { signal: cancellation.signal });
  await new Promise(setImmediate);
  cancellation.abort();
  expect(await run).toBe('tidied up');
});

test('an engine that ignores a cancel is stopped after the grace, unless it is shared', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const never = () => new Promise(() => {});
  const own = connect(never);
  const shared = connect(never, { isShared: true });
  const cancellation = new AbortController();
  const [failure] = [own, shared].map((engine) => failureOf(engine.run('hang', {}, { signal: cancellation.signal })));
  cancellation.abort();
  vi.advanceTimersByTime(CANCEL_GRACE_MS - 1);
  expect(own.isOpen).toBe(true);
  vi.advanceTimersByTime(1);
  expect([(await failure).code, own.isOpen, shared.isOpen]).toEqual(['cancelled', false, true]);
});
