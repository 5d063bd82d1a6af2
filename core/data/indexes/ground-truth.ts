// The true neighbours of some queries among vectors that need not fit in memory, and an index's recall against them.
import { BadItems } from '../../base/bad-items.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import type { EmbeddingModel } from '../../compute/models/model.ts';
import { openExactSearch } from '../../compute/search/exact-search.ts';
import type { DeviceChoice } from '../../compute/vectors/hits.ts';
import { namingQuery } from '../../compute/vectors/score-range.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import { readVectors } from '../vectors/read-vectors.ts';
import { Feed, type FeedSettings } from './feed.ts';
import { requireComparable } from './models.ts';

const MAX_QUERIES = 1_000_000;

/** `model` is that of the vectors that the queries are for. */
export async function readQueries(
  path: string,
  dim: number,
  settings: FeedSettings,
  { model, mixModels }: { model?: EmbeddingModel; mixModels?: boolean } = {},
): Promise<Float32Array> {
  const feed = await Feed.open([{ sources: [path], asQueries: true }], settings);
  feed.requireDim(dim, 'the queries');
  requireComparable(model, feed.sources, mixModels);
  const reading = { ...settings, dtype: 'float32', allowDuplicates: true, bad: new BadItems(false) } as const;
  const pieces: Float32Array[] = [];
  let length = 0;
  for await (const block of readVectors(feed.sources, reading)) {
    pieces.push(feed.valuesOf(block));
    length += block.ids.length * dim;
    if (length <= MAX_QUERIES * dim) continue;
    throw new BoxwoodError('limit-exceeded', `it holds more than ${formatCount(MAX_QUERIES)} queries`, { path });
  }
  if (length === 0) throw new BoxwoodError('empty-input', 'it holds no queries', { path });
  const queries = new Float32Array(length);
  pieces.reduce((offset, piece) => (queries.set(piece, offset), offset + piece.length), 0);
  return queries;
}

/** For each query, the places of its best k among the feed's `count` rows, best first. */
export async function exactNeighbours(
  feed: Feed,
  count: number,
  queries: Float32Array,
  k: number,
  device: DeviceChoice,
): Promise<number[][]> {
  const { dim, settings } = feed;
  const { context, threads } = settings;
  const metric = settings.metric === 'l2' ? 'l2' : 'ip';
  const best = Array.from({ length: queries.length / dim }, (): { row: number; cost: number }[] => []);
  for await (const { start, end, values } of feed.batches(count)) {
    const exact = await openExactSearch(ndarray('float32', [end - start, dim], values), metric, device);
    const { scores, labels } = await exact
      .search(queries, k, { signal: context.signal, threads, warn: context.warn })
      .catch(namingQuery(() => ({ path: feed.parts[0].sources[0] })))
      .finally(() => exact.close());
    for (const [query, kept] of best.entries()) {
      for (let slot = query * k; slot < (query + 1) * k && labels[slot] >= 0; slot++) {
        kept.push({ row: start + Number(labels[slot]), cost: metric === 'l2' ? scores[slot] : -scores[slot] });
      }
      kept.sort((a, b) => a.cost - b.cost).splice(k);
    }
    context.progress({ stage: 'Finding true neighbours', done: end, total: count, unit: 'vectors' });
  }
  return best.map((kept) => kept.map(({ row }) => row));
}

export interface Recall {
  /** The share of the true neighbours that were found, as a mean over the queries. */
  recall: number;
  /** Its standard error. */
  error: number;
}

export function recallOf<Id>(found: Id[][], truth: Id[][]): Recall {
  const shares = truth.map((wanted, query) => {
    const hits = new Set(found[query]);
    return wanted.length === 0 ? 1 : wanted.filter((id) => hits.has(id)).length / wanted.length;
  });
  const recall = shares.reduce((sum, share) => sum + share, 0) / shares.length;
  const squares = shares.reduce((sum, share) => sum + (share - recall) ** 2, 0);
  return { recall, error: Math.sqrt(squares) / shares.length };
}
