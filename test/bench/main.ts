// `npm run bench [-- NAME…]`. Each NAME.bench.ts exports an async generator that takes a scratch folder and yields
// rows of { work, peer, ours, note }, where peer and ours are { seconds, peakBytes }.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatBytes, formatDuration, formatTable } from '../../core/base/wording.ts';
import { kernels } from '../../core/native/kernels.ts';

const SUFFIX = '.bench.ts';
const available = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : available;
if (!chosen.every((name) => available.includes(name))) {
  console.error(`The benchmarks are: ${available.join(', ')}`);
  process.exit(2);
}

const time = (run) =>
  run ? (run.seconds < 1 ? formatDuration(run.seconds * 1000) : `${run.seconds.toFixed(2)} s`) : '–';
const memory = (run) => (run?.peakBytes ? formatBytes(run.peakBytes) : '–');
const table = [['Work', 'Peer', 'Boxwood', 'Ratio', 'Peer memory', 'Boxwood memory', 'Note']];

for (const name of chosen) {
  const { default: benchmark } = await import(`./${name}${SUFFIX}`);
  const scratch = mkdtempSync(join(tmpdir(), 'boxwood-bench-'));
  try {
    for await (const { work, peer, ours, note = '' } of benchmark(scratch)) {
      const ratio = peer ? `${(peer.seconds / ours.seconds).toFixed(2)}×` : '–';
      table.push([work, time(peer), time(ours), ratio, memory(peer), memory(ours), note]);
      console.error(table.at(-1).join('  '));
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
console.log(`\n${cpus()[0].model.trim()}, ${availableParallelism()} cores, ${kernels().simd}\n\n${formatTable(table)}`);
