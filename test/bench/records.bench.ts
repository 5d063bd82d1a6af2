import { formatBytes } from '../../core/base/wording.ts';
import { runProgram } from '../../core/setup/steps.js';
import { boxwoodCommand, cachedInput, measure, medianOf, peerCommand } from './harness.ts';

const RECORDS = 400_000;

export default async function* () {
  const input = cachedInput(`examples-${RECORDS}`, (folder) => {
    const [program, ...args] = peerCommand('tf_parse.py', ['make', folder, RECORDS], 'tensorflow');
    runProgram(program, args);
  });
  const scan = (...flags) => measure(boxwoodCommand(['records', 'scan', input, ...flags]));
  const ours = await medianOf(3, scan);
  const quarter = await scan('--max-files', 2);
  const peer = await medianOf(3, async () => {
    const run = await measure(peerCommand('tf_parse.py', ['parse', input], 'tensorflow'));
    const [seconds, count] = run.stdout.trim().split(' ').map(Number);
    if (count !== JSON.parse(ours.stdout).count) throw new Error('The two sides read different numbers of records');
    return { ...run, seconds };
  });
  const note = `tf.data without its import, ours with start-up and statistics; ${formatBytes(quarter.peakBytes)} on a quarter of the data`;
  yield { work: `Parse ${RECORDS} gzipped Examples`, peer, ours, note };
}
