// Damaged files are opened in a real engine process, where a crash, a hang or a huge allocation is seen and survived.
import { afterAll } from 'vitest';
import { EngineClient } from '../../core/engine/client.js';
import { spawnEngine } from '../../core/engine/spawn.js';
import { engineCommand } from '../../core/workbench/launch.ts';

const HANG_MS = 60_000;
const MEMORY_KIB = 2 << 20;
/** What damage must never lead to. */
const FAULTS = ['internal', 'engine-crashed', 'limit-exceeded', 'out-of-memory', 'hang'];

/** Call it at the top of a file. Returns a function that runs an operation and gives `{ result }` or `{ code, message }`. */
export function cappedEngine() {
  const { program, args, env } = engineCommand();
  const capped = ['-c', `ulimit -d ${MEMORY_KIB}; ulimit -c 0; exec "$@"`, 'sh', program, ...args];
  let engine;
  afterAll(() => engine?.close());
  return async (operation, input) => {
    if (!engine?.isOpen) engine = new EngineClient(spawnEngine({ program: '/bin/sh', args: capped, env }));
    const timer = setTimeout(() => engine.close(), HANG_MS);
    try {
      return await engine.run(operation, input);
    } catch ({ code, message, stack }) {
      if (code === 'cancelled') return { code: 'hang' };
      return { code, message: FAULTS.includes(code) ? `${message}\n${stack.slice(0, 400)}` : message };
    } finally {
      clearTimeout(timer);
    }
  };
}

export const isFault = ({ code }) => FAULTS.includes(code);

export function flipped(bytes, offset, bit) {
  const copy = Buffer.from(bytes);
  copy[offset] ^= 1 << bit;
  return copy;
}

/**
 * Returns a function that draws an offset. Most of a file is values, where any bits are valid, so most draws go to the
 * ends of stretches that are rich in zeros: headers, lengths, ids and links.
 */
export function offsetDrawer(bytes, random) {
  const stretches = [];
  for (let offset = 0; offset + 1 < bytes.length; offset++) {
    if (bytes[offset] || bytes[offset + 1]) continue;
    const last = stretches.at(-1);
    if (last && offset - last.end < 16) last.end = offset + 2;
    else stretches.push({ start: Math.max(0, offset - 6), end: offset + 2 });
  }
  const structural = stretches.flatMap(({ start, end }) =>
    Array.from({ length: end - start }, (_, step) => start + step).filter((at) => at < start + 200 || at >= end - 120),
  );
  return () => (random.below(5) === 0 ? random.below(bytes.length) : structural[random.below(structural.length)]);
}
