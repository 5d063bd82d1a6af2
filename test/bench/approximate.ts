// What the benchmarks of approximate indexes share.
import { join } from 'node:path';
import { formatShare } from '../../core/base/wording.ts';
import { runProgram } from '../../core/setup/steps.js';
import { boxwoodCommand, cachedInput, inTurns, measure, peerCommand } from './harness.ts';

export function clusteredInput(count, dim, parts = 1) {
  const folder = cachedInput(`clustered-${count}-${dim}`, (made) => {
    const [python, ...args] = peerCommand('approximate.py', ['make', made, count, dim, parts]);
    runProgram(python, args);
  });
  return { vectors: join(folder, 'vectors'), queries: join(folder, 'queries.npy'), few: join(folder, 'few.npy') };
}

export function buildOurs({ vectors }, out, flags) {
  return measure(boxwoodCommand(['index', 'build', vectors, '--out', out, '--metric=l2', '--force', ...flags]));
}

export async function recallOf(index, { vectors, few }) {
  const { stdout } = await measure(boxwoodCommand(['index', 'eval', index, '--queries', few, '--vectors', vectors]));
  return JSON.parse(stdout).recall;
}

export function recallNote(ours, peer) {
  return `recall@10 ${formatShare(ours)}, the peer's ${formatShare(peer)}`;
}

/** Each side searches its own index with all the queries at once. Loading is left out. */
export async function searchTimes(index, peerIndex, queries, { runs = 7, flags = [] } = {}) {
  const printed = async (command) => JSON.parse((await measure(command)).stdout);
  const ours = boxwoodCommand(['index', 'search', index, '--queries', queries, '--batch-size=5000', ...flags]);
  const peer = peerCommand('approximate.py', ['search', peerIndex, queries]);
  const [peerRun, ourRun] = await inTurns(runs, [
    async () => ({ seconds: await printed(peer) }),
    async () => ({ seconds: (await printed(ours)).searchMs / 1000 }),
  ]);
  return { peer: peerRun, ours: ourRun };
}
