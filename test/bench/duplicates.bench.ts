import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatCount } from '../../core/base/wording.ts';
import { runProgram } from '../../core/setup/steps.js';
import { savedPairs } from '../../core/tools/retrieval/results.ts';
import { boxwoodCommand, cachedInput, measure, peerCommand } from './harness.ts';

const COUNT = Number(process.env.BOXWOOD_BENCH_VECTORS ?? 1_000_000);

export default async function* (scratch) {
  // Vectors without any structure are the hardest for clusters.
  for (const shape of ['clustered', 'uniform']) {
    const inputs = cachedInput(`duplicates-${shape}-${COUNT}`, (folder) => {
      const [program, ...args] = peerCommand('duplicates.py', ['make', folder, COUNT, shape]);
      runProgram(program, args);
    });
    const [vectors, out] = [join(inputs, 'vectors.npy'), join(scratch, shape)];
    const peer = await measure(peerCommand('duplicates.py', ['search', vectors]));
    const ours = await measure(boxwoodCommand(['retrieval', 'duplicates', vectors, '--out', out]));
    const [{ seconds, sample: timed }, { method, sample }] = [peer, ours].map(({ stdout }) => JSON.parse(stdout));
    const pairs = new Set(Array.from(savedPairs(out).values(), ({ a, b }) => `${a},${b}`));
    const planted = JSON.parse(readFileSync(join(inputs, 'planted.json'), 'utf8'));
    const found = planted.filter((pair) => pairs.has(pair.join())).length;
    if (found < 0.99 * planted.length) throw new Error(`Only ${found} of ${planted.length} planted pairs were found`);
    const own = sample ? `, its own sample ${sample.found} of ${sample.pairs}` : '';
    yield {
      work: `Duplicates in ${formatCount(COUNT)} × 256, ${shape}`,
      peer: { ...peer, seconds },
      ours,
      note: `${method}: ${found} of ${planted.length} planted pairs${own}; faiss is scaled from ${timed} queries`,
    };
  }
}
