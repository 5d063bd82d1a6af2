// Filtering shards into new shards. The peer's are uneven, and it does not wait for the disk.
import { join } from 'node:path';
import { createCommand } from './datasets.bench.ts';
import { afresh, boxwoodCommand, cachedInput, inTurns, peerCommand, shareOfCopying } from './harness.ts';
import { writeWebShards } from './web-shards.ts';

const SAMPLES = 100_000;
const WHERE = 'min(original_width, original_height) >= 200';

export default async function* (scratch) {
  const shards = cachedInput(`web-shards-${SAMPLES}`, (folder) => writeWebShards(folder, SAMPLES, 'python'));
  const [dataset, out] = [join(scratch, 'dataset'), join(scratch, 'out')];
  const [created, peer, ours] = await inTurns(3, [
    afresh(dataset, createCommand(shards, dataset)),
    afresh(out, peerCommand('filter_shards.py', [shards, out])),
    afresh(
      out,
      boxwoodCommand(['dataset', 'export', dataset, '--format', 'webdataset', '--where', WHERE, '--out', out]),
    ),
  ]);
  if (Number(peer.stdout) !== JSON.parse(ours.stdout).count) throw new Error('The two sides keep different samples');
  const note = await shareOfCopying(ours, dataset, out, scratch);
  yield { work: 'Filter 100,000 samples into new shards', peer, ours, note };
  const both = { seconds: created.seconds + ours.seconds, peakBytes: Math.max(created.peakBytes, ours.peakBytes) };
  yield { work: 'The same, with creating the dataset', peer, ours: both };
}
