// Exact search at 1M × 512 beside Python's faiss. Search times leave out loading, on both sides.
import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../core/base/random.ts';
import { formatShare } from '../../core/base/wording.ts';
import { toFloat16 } from '../../core/formats/arrays/array-values.ts';
import { ndarray } from '../../core/formats/arrays/ndarray.ts';
import { encodeNpy, encodeNpyHeader } from '../../core/formats/arrays/npy.ts';
import { boxwoodCommand, cachedInput, measure, medianOf, peerCommand } from './harness.ts';

const COUNT = 1_000_000;
const DIM = 512;
const BLOCK_ROWS = 10_000;
const SEARCHES = [
  { work: 'one query', queries: 20, batchSize: 1 },
  { work: '1,000 queries', queries: 1000, batchSize: 1000 },
];

export function searchInput() {
  return cachedInput('search-1m-512', (folder) => {
    const random = new Random(1);
    const uniform = (rows) => {
      const values = new Float32Array(rows * DIM);
      for (let index = 0; index < values.length; index++) values[index] = random.uint32() / 2 ** 31 - 1;
      return ndarray('float32', [rows, DIM], values);
    };
    const vectors = join(folder, 'vectors.npy');
    writeFileSync(vectors, encodeNpyHeader('float16', [COUNT, DIM]));
    for (let row = 0; row < COUNT; row += BLOCK_ROWS) appendFileSync(vectors, toFloat16(uniform(BLOCK_ROWS)).bytes);
    for (const rows of [1, 20, 1000]) writeFileSync(join(folder, `${rows}.npy`), encodeNpy(uniform(rows)));
  });
}

function agreement({ stdout }, peerIds) {
  const ours = JSON.parse(stdout).results;
  const shared = ours.flatMap((hits, query) => hits.filter(({ id }) => peerIds[query].includes(Number(id))));
  const share = shared.length / peerIds.flat().length;
  // Two float32 sums in different orders may swap a near tie at the last rank.
  if (share < 0.999) throw new Error(`Only ${formatShare(share)} of the hits are those of faiss`);
  return `${formatShare(share)} of hits agree`;
}

export default async function* (scratch) {
  const input = searchInput();
  const vectors = join(input, 'vectors.npy');
  const queryFile = (rows) => join(input, `${rows}.npy`);
  const [index, peerIndex] = [join(scratch, 'index'), join(scratch, 'peer.faiss')];
  const search = (rows, ...flags) =>
    measure(boxwoodCommand(['index', 'search', index, '--queries', queryFile(rows), ...flags]));

  yield {
    work: 'Exact index from 1M × 512 fp16',
    peer: await measure(peerCommand('search.py', ['build', vectors, peerIndex])),
    ours: await measure(boxwoodCommand(['index', 'build', vectors, '--out', index])),
    note: 'only Boxwood syncs to the disk',
  };

  const peer = await medianOf(3, () => measure(peerCommand('search.py', ['open', peerIndex, queryFile(1)])));
  const ours = await medianOf(3, () => search(1));
  yield { work: 'Start, open the index, one query', peer, ours, note: agreement(ours, JSON.parse(peer.stdout)) };
  rmSync(peerIndex);

  for (const metric of ['ip', 'l2']) {
    if (metric === 'l2')
      await measure(boxwoodCommand(['index', 'build', vectors, '--out', index, '--metric=l2', '--force']));
    const plan = SEARCHES.flatMap(({ queries, batchSize }) => [queryFile(queries), batchSize]);
    const flat = await measure(peerCommand('search.py', ['flat', vectors, metric, ...plan]));
    for (const [position, { work, queries, batchSize }] of SEARCHES.entries()) {
      const { seconds, ids } = JSON.parse(flat.stdout)[position];
      const run = await search(queries, '--batch-size', batchSize);
      const batches = queries / batchSize;
      yield {
        work: `Exact search, ${work}, ${metric}`,
        peer: { seconds: seconds / batches },
        ours: { seconds: JSON.parse(run.stdout).searchMs / 1000 / batches, peakBytes: run.peakBytes },
        note: `beside Flat; ${agreement(run, ids)}`,
      };
    }
  }
}
