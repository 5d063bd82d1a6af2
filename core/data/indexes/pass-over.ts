// A search that passes over some hits, and asks for more until it has enough.
import { unfilledHits, type CallOptions, type Hits } from '../../compute/vectors/hits.ts';
import { NO_HIT } from '../../storage/ids.ts';
import type { LoadedIndex } from './loaded-index.ts';

const GROWTH = 8;
const TRIED_AT_ONCE = 1024;

/** For each label, whether it may be a hit. */
export type Passes = (labels: BigInt64Array) => boolean[];

/** For one query. It asks for `first` candidates of the `count` there are. Undefined if more than `most` are needed. */
export async function searchPassing(
  index: Pick<LoadedIndex, 'search'>,
  query: Float32Array,
  k: number,
  passes: Passes,
  { first, most = Infinity, count }: { first: number; most?: number; count: number },
  work: CallOptions,
): Promise<Hits | undefined> {
  for (let asked = Math.max(1, Math.min(first, count)); asked <= most; asked = Math.min(count, asked * GROWTH)) {
    const { scores, labels } = await index.search(query, asked, work);
    const end = labels.includes(NO_HIT) ? labels.indexOf(NO_HIT) : asked;
    const hits = unfilledHits(1, k, 'ip');
    let found = 0;
    for (let start = 0; start < end && found < k; start += TRIED_AT_ONCE) {
      for (const [place, isHit] of passes(labels.subarray(start, Math.min(end, start + TRIED_AT_ONCE))).entries()) {
        if (!isHit || found === k) continue;
        hits.scores[found] = scores[start + place];
        hits.labels[found++] = labels[start + place];
      }
    }
    if (found === k || end < asked || asked >= count) return hits;
  }
  return undefined;
}
