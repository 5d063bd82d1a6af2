// A tuned index of 1M clustered vectors beside autofaiss's, under the same memory limit.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatBytes, formatShare } from '../../core/base/wording.ts';
import { buildOurs, clusteredInput, recallNote, recallOf, searchTimes } from './approximate.ts';
import { measure, peerCommand } from './harness.ts';

const MEMORY = '1G';

export default async function* (scratch) {
  const input = clusteredInput(1_000_000, 128, 4);
  const [index, peerIndex] = [join(scratch, 'index'), join(scratch, 'peer.faiss')];
  const peer = await measure(peerCommand('approximate.py', ['auto', input.vectors, MEMORY, peerIndex], 'autofaiss'));
  const peerType = JSON.parse(readFileSync(`${peerIndex}.json`, 'utf8')).index_key;
  const peerRecall = await recallOf(peerIndex, input);
  // autofaiss tunes to a time and not to a recall, so the second build is asked for the recall that it reached.
  for (const target of [0.95, peerRecall]) {
    const ours = await buildOurs(input, index, ['--recall', target, '--memory', MEMORY]);
    const { factory, bytes } = JSON.parse(ours.stdout);
    const recall = await recallOf(index, input);
    if (recall < target - 0.01) throw new Error(`The recall is only ${formatShare(recall)}`);
    const note = `${factory}, ${formatBytes(bytes)}, beside ${peerType}; ${recallNote(recall, peerRecall)}`;
    yield { work: `Build for recall ${formatShare(target)}, 1M × 128`, peer, ours, note };
    yield { work: 'Search it, 500 queries', ...(await searchTimes(index, peerIndex, input.few, { runs: 1 })) };
  }
}
