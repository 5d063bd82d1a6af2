// An index's recall against exact search of the vectors that it was built from, and its latency.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import {
  parametersIn,
  requireParameters,
  type DeviceChoice,
  type SearchParameters,
} from '../../compute/vectors/hits.ts';
import { namingQuery } from '../../compute/vectors/score-range.ts';
import { NO_HIT, type Ids } from '../../storage/ids.ts';
import { Feed, type FeedSettings } from './feed.ts';
import { exactNeighbours, readQueries, recallOf } from './ground-truth.ts';
import { heldIdsOf } from './held-ids.ts';
import { knownModel, requireComparable } from './models.ts';
import { openUnchangedSources, removedIdsOf } from './sources.ts';
import { surveyFeed } from './survey.ts';
import { cachedIndex, type VectorIndex } from './vector-index.ts';

/** Queries that are also timed one at a time. */
const TIMED_ALONE = 200;

export interface EvaluateOptions extends SearchParameters {
  index: string;
  queries: string;
  /** In place of the recorded sources. */
  vectors?: string[];
  ids?: string;
  mixModels?: boolean;
  k: number;
  device: DeviceChoice;
  threads?: number;
}

export interface Evaluation {
  recall: number;
  /** The share of queries whose true nearest is among their hits. */
  nearestFound: number;
  k: number;
  queries: number;
  parameters: SearchParameters;
  /** For each query of one batch. */
  msPerQuery: number;
  /** For a query on its own. */
  latencyMs: { median: number; p99: number };
}

export function evaluateIndex(options: EvaluateOptions, context: Context): Promise<Evaluation> {
  const { device, threads } = options;
  const index = cachedIndex(options.index);
  const { dim, count } = index.header;
  const work = { signal: context.signal, threads, warn: context.warn, ...parametersIn(options) };
  return index.use({ ...work, device }, async (loaded) => {
    requireParameters(options, loaded.parameters);
    if (index.metric === 'other')
      throw new BoxwoodError('unsupported-format', 'only inner-product and L2 indexes can be evaluated');
    const settings = { metric: index.metric, context, threads };
    const { mixModels } = options;
    const model = knownModel(index.provenance?.options);
    const queries = await readQueries(options.queries, dim, settings, { model, mixModels });
    const feed = await openTruth(index, options, settings, () => loaded.labels(work));
    if (feed && options.vectors) requireComparable(model, feed.sources, mixModels);
    const k = Math.max(1, Math.min(options.k, count));
    await loaded.preload?.(work);
    await loaded.prepare?.(queries.length / dim, k, work);
    const started = performance.now();
    const { labels } = await loaded
      .search(queries, k, work)
      .catch(namingQuery((row) => ({ path: options.queries, row })));
    const total = queries.length / dim;
    const msPerQuery = (performance.now() - started) / total;
    const times: number[] = [];
    for (let query = 0; query < Math.min(total, TIMED_ALONE); query++) {
      const begun = performance.now();
      await loaded.search(queries.subarray(query * dim, (query + 1) * dim), k, work);
      times.push(performance.now() - begun);
    }
    times.sort((a, b) => a - b);
    const found = Array.from({ length: total }, (_, query) =>
      [...labels.subarray(query * k, (query + 1) * k)]
        .filter((label) => label !== NO_HIT)
        .map((label) => index.idOf(label)),
    );
    const truth = feed ? await trueIds(index, feed, queries, k, device) : found;
    return {
      recall: recallOf(found, truth).recall,
      nearestFound: recallOf(
        found,
        truth.map((ids) => ids.slice(0, 1)),
      ).recall,
      k,
      queries: total,
      parameters: { ...loaded.parameters, ...parametersIn(options) },
      msPerQuery,
      latencyMs: { median: times[times.length >> 1], p99: times[Math.floor(times.length * 0.99)] },
    };
  });
}

/** Undefined for another tool's exact index, whose own hits are the ground truth. */
async function openTruth(
  index: VectorIndex,
  { vectors, ids }: EvaluateOptions,
  settings: FeedSettings,
  loadedLabels: () => Promise<BigInt64Array>,
): Promise<Feed | undefined> {
  const { provenance, layout } = index;
  if (vectors) {
    const part = { sources: vectors, ids, pool: provenance?.options.pool };
    const gone = provenance && removedIdsOf(provenance);
    if (!gone) return Feed.open([part], settings);
    const held = await heldIdsOf(index, loadedLabels, settings.context);
    const removed = gone.except((id) => held.placeOf(id) !== undefined);
    return Feed.open([{ ...part, removed: [0, gone.count] }], { ...settings, removed });
  }
  if (ids !== undefined) throw new BoxwoodError('usage', '--ids names the rows of --vectors, which is not given');
  if (provenance?.sources.length) {
    return openUnchangedSources(provenance, settings, {
      consequence: 'it cannot give the true neighbours',
      hint: 'Use "boxwood index rebuild" first, or name the indexed vectors with --vectors.',
    });
  }
  if (layout) return undefined;
  throw new BoxwoodError('usage', 'this index does not record what it was built from; give that with --vectors');
}

async function trueIds(
  index: VectorIndex,
  feed: Feed,
  queries: Float32Array,
  k: number,
  device: DeviceChoice,
): Promise<string[][]> {
  feed.requireDim(index.header.dim);
  const { count, ids } = await surveyFeed(feed);
  if (count !== index.header.count) {
    feed.settings.context.warn(
      `The index holds ${counted(index.header.count, 'vector')}, and its sources ${counted(count, 'vector')}`,
    );
  }
  const neighbours = await exactNeighbours(feed, count, queries, k, device);
  return neighbours.map((rows) => rows.map((row) => idAt(ids, row)));
}

function idAt(pieces: Ids[], row: number): string {
  let piece = 0;
  for (; row >= pieces[piece].length; piece++) row -= pieces[piece].length;
  return String(pieces[piece][row]);
}
