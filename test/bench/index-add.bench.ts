// Adding 10,000 vectors to an index, at two sizes. BOXWOOD_BENCH_VECTORS sets the larger.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatBytes, formatCount } from '../../core/base/wording.ts';
import { runProgram } from '../../core/setup/steps.js';
import { boxwoodCommand, cachedInput, measure, peerCommand, stopDelay } from './harness.ts';

const LARGER = Number(process.env.BOXWOOD_BENCH_VECTORS ?? 20_000_000);
const DIM = 16;
const LIMIT = 3e9;
const TYPES = { exact: [], 'IVF64,SQ8': ['--factory=IVF64,SQ8', '--nprobe=4'] };

const run = ([program, ...args]) => runProgram(program, args);

export default async function* (scratch) {
  for (const count of [Math.round(LARGER / 10), LARGER]) {
    const input = cachedInput(`index-add-${count}-${DIM}`, (folder) =>
      run(peerCommand('index_add.py', ['make', folder, count, DIM])),
    );
    const [vectors, more] = [join(input, 'vectors.npy'), join(input, 'new.npy')];
    for (const [type, flags] of Object.entries(TYPES)) {
      const built = cachedInput(`index-add-${count}-${DIM}-${type}`, (folder) =>
        run(boxwoodCommand(['index', 'build', vectors, '--metric=l2', '--out', join(folder, 'index'), ...flags])),
      );
      const index = join(scratch, 'index');
      cpSync(join(built, 'index'), index, { recursive: true });
      run(['sync']);
      const peer = await measure(peerCommand('index_add.py', ['add', index, more, join(scratch, 'peer.faiss')]));
      const ours = await measure(boxwoodCommand(['index', 'add', index, more]));
      if (JSON.parse(ours.stdout).count !== JSON.parse(peer.stdout).count) throw new Error('The counts differ');
      if (ours.peakBytes > LIMIT) throw new Error(`Adding took ${formatBytes(ours.peakBytes)}`);
      const delays = [];
      for (const share of [0.25, 0.5, 0.75])
        delays.push((await stopDelay(boxwoodCommand(['index', 'add', index, more]), ours.seconds * share)) ?? 0);
      yield {
        work: `Add 10,000 to ${formatCount(count)} × ${DIM}, ${type}`,
        peer,
        ours,
        note: `the peer checks neither ids nor checksum; stops ${Math.max(...delays).toFixed(2)} s after a SIGTERM`,
      };
      for (const path of [index, join(scratch, 'peer.faiss')]) rmSync(path, { recursive: true });
    }
  }
}
