import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { silentContext } from '../../core/base/context.ts';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from './files.ts';
import { clusteredMatrix, writeNpy } from './vectors.ts';

/** A folder with vectors and queries, and a function that builds an L2 index of them. */
export function indexBench(count = 3000, dim = 16) {
  const folder = tempFolder();
  const matrix = clusteredMatrix(count, dim);
  const source = writeNpy(join(folder, 'v.npy'), matrix);
  const queries = writeNpy(join(folder, 'q.npy'), clusteredMatrix(200, dim, 2));
  const warnings = [];
  const context = { ...silentContext(), warn: (message) => warnings.push(message) };
  const build = (options, name = 'index') =>
    runOperation('index build', { sources: [source], out: join(folder, name), metric: 'l2', ...options }, context);
  return { folder, matrix, source, queries, warnings, build };
}

/** Stops the wall clock and the CPU's, until the test ends. The result moves both on by some milliseconds. */
export function stopClocks() {
  let clock = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => clock);
  vi.spyOn(process, 'cpuUsage').mockImplementation((since) => ({ user: clock * 1000 - (since?.user ?? 0), system: 0 }));
  onTestFinished(() => vi.restoreAllMocks());
  return (ms) => (clock += ms);
}

export function indexHash(folder) {
  return createHash('sha1')
    .update(readFileSync(join(folder, 'index.faiss')))
    .digest('hex');
}

export async function hitIds(index, options) {
  const { results } = await runOperation('index search', { index, ...options });
  return results.map((hits) => hits.map(({ id }) => id));
}
