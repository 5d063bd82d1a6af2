// IVF-PQ and HNSW beside Python's faiss, with the same parameters and as many training vectors.
import { join } from 'node:path';
import { buildOurs, clusteredInput, recallNote, recallOf, searchTimes } from './approximate.ts';
import { measure, peerCommand } from './harness.ts';

const TYPES = [
  { factory: 'IVF1024,PQ32np', parameters: 'nprobe=16', flag: '--nprobe=16' },
  { factory: 'HNSW32', parameters: 'efSearch=64', flag: '--ef-search=64' },
];

export default async function* (scratch) {
  const input = clusteredInput(200_000, 128);
  const [index, peerIndex] = [join(scratch, 'index'), join(scratch, 'peer.faiss')];
  for (const { factory, parameters, flag } of TYPES) {
    const peer = await measure(peerCommand('approximate.py', ['build', input.vectors, factory, parameters, peerIndex]));
    const ours = await buildOurs(input, index, ['--factory', factory, flag]);
    const note = recallNote(await recallOf(index, input), await recallOf(peerIndex, input));
    yield { work: `Build ${factory}, 200,000 × 128`, peer, ours, note };
    yield { work: `Search it, 5,000 queries, ${parameters}`, ...(await searchTimes(index, peerIndex, input.queries)) };
  }
}
