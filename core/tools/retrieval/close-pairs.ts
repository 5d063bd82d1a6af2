// The matches of each query, in the order of the rows. Within one set, a row's matches are the earlier rows.
import { checkpoint, type Context } from '../../base/context.ts';
import { threadCount } from '../../base/threads/pool.ts';
import { openExactSearch } from '../../compute/search/exact-search.ts';
import { namingQuery } from '../../compute/vectors/score-range.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { backendMetric } from '../../formats/faiss/metric.ts';
import { runJob } from '../../native/job.ts';
import { scanAddon, type PairLists } from '../../native/scan.ts';
import { pickRows, type Matrix } from './matrix.ts';
import type { Comparison } from './neighbours.ts';

/** Tests lower these. */
export const PAIR_LIMITS = { atOnce: 1 << 23, listed: 10_000_000 };
const EXACT_QUERIES_AT_ONCE = 4096;
const SEARCH_DEPTH = 16;

/** A set of vectors, in which the first of identical rows stands for all. */
export interface Side extends Matrix {
  /** For each row, the one that stands for it. */
  firsts: Uint32Array;
  /** Each row's score with itself. */
  own: Float32Array;
  /** The rows that stand for themselves. */
  distinct: Uint32Array;
}

/** Higher scores are closer here: a distance is negated. Within one set, both sides are the same object. */
export interface Pairing extends Comparison {
  queries: Side;
  candidates: Side;
  bound: number;
}

/** The query's matches are those of `lists` from `start` up to `end`. */
export type VisitMatches = (query: number, lists: Omit<PairLists, 'starts'>, start: number, end: number) => void;

/** Each candidate's cluster, and those that each query looks into. */
export interface Routes {
  clusters: number;
  homes: Int32Array;
  probes: Uint32Array;
}

export async function sideOf(matrix: Matrix, l2: boolean, bound: number, { signal }: Context): Promise<Side> {
  const [firsts, own] = [new Uint32Array(matrix.ids.length), new Float32Array(matrix.ids.length)];
  await runJob(signal, (cancel) => scanAddon().findCopies(matrix.vectors, l2, bound, firsts, own, cancel));
  const distinct = new Uint32Array(firsts.length);
  let count = 0;
  for (let row = 0; row < firsts.length; row++) if (firsts[row] === row) distinct[count++] = row;
  return { ...matrix, firsts, own, distinct: distinct.subarray(0, count) };
}

/** Compares `rows` with the candidates that `routes` leads to, or else with all. */
export async function visitMatches(
  { queries, candidates, metric, bound, threads }: Pairing,
  { rows, routes, onDone }: { rows: Uint32Array; routes?: Routes; onDone?: (queries: number) => void },
  visit: VisitMatches,
  context: Context,
): Promise<void> {
  const { clusters, homes, probes } = routes ?? everywhere(candidates, rows.length);
  const sets = { queries: queries.vectors, candidates: candidates.vectors, isOneSet: queries === candidates };
  const search = { ...sets, l2: metric === 'l2', bound, clusters, homes };
  // One query's matches always fit.
  const room = Math.max(homes.length, Math.min(PAIR_LIMITS.atOnce, rows.length * homes.length));
  const found = { rows: new Uint32Array(room), scores: new Float32Array(room) };
  const [each, longest] = [probes.length / rows.length, routes ? rows.length : EXACT_QUERIES_AT_ONCE];
  for (let [done, step] = [0, longest]; done < rows.length;) {
    const batch = rows.subarray(done, done + step);
    const asked = { ...search, rows: batch, probes: probes.subarray(done * each, (done + step) * each) };
    const starts = new Uint32Array(batch.length + 1);
    await runJob(context.signal, (cancel) =>
      scanAddon().findPairs(asked, { ...found, starts }, threadCount(threads), cancel),
    );
    if (starts[batch.length] > room) {
      step = Math.ceil(batch.length / 4);
      continue;
    }
    for (let at = 0; at < batch.length; at++) visit(batch[at], found, starts[at], starts[at + 1]);
    if (starts[batch.length] < room / 4) step = Math.min(longest, 2 * step);
    done += batch.length;
    onDone?.(done);
  }
}

function everywhere({ firsts, distinct }: Side, queryCount: number): Routes {
  const homes = new Int32Array(firsts.length).fill(-1);
  for (let at = 0; at < distinct.length; at++) homes[distinct[at]] = 0;
  return { clusters: 1, homes, probes: new Uint32Array(queryCount) };
}

export function comparing({ queries }: Pairing, done: number, context: Context): void {
  context.progress({ stage: 'Comparing', done, total: queries.distinct.length, unit: 'vectors' });
}

/** Exact, through a top-k search, which a GPU can do. The CPU finishes queries with more matches. Returns the device. */
export async function searchMatches(pairing: Pairing, visit: VisitMatches, context: Context): Promise<string> {
  const { queries, candidates, metric, bound, device, threads } = pairing;
  const work = { signal: context.signal, threads, warn: context.warn };
  const [k, sign] = [Math.min(SEARCH_DEPTH, candidates.ids.length), metric === 'l2' ? -1 : 1];
  const search = await openExactSearch(candidates.vectors, backendMetric(metric), device);
  const lists = { rows: new Uint32Array(k), scores: new Float32Array(k) };
  try {
    await search.prepare?.(queries.distinct.length, k, work);
    for (let done = 0; done < queries.distinct.length; done += EXACT_QUERIES_AT_ONCE) {
      await checkpoint(context);
      comparing(pairing, done, context);
      const batch = queries.distinct.subarray(done, done + EXACT_QUERIES_AT_ONCE);
      const { labels, scores } = await search
        .search(toFloat32(pickRows(queries.vectors, [...batch])), k, work)
        .catch(namingQuery((at) => ({ path: queries.path, key: queries.ids[batch[at]] })));
      let next = 0;
      const visitHitsBefore = (end: number): void => {
        for (; next < batch.length && batch[next] < end; next++) {
          let count = 0;
          for (let slot = next * k; slot < (next + 1) * k && sign * scores[slot] >= bound; slot++) {
            const row = Number(labels[slot]);
            if (candidates.firsts[row] !== row || (queries === candidates && row >= batch[next])) continue;
            lists.rows[count] = row;
            lists.scores[count++] = sign * scores[slot];
          }
          visit(batch[next], lists, 0, count);
        }
      };
      const visitInTurn: VisitMatches = (query, ...matches) => {
        visitHitsBefore(query);
        visit(query, ...matches);
        next++;
      };
      const crowded = batch.filter((_, at) => sign * scores[(at + 1) * k - 1] >= bound);
      if (crowded.length > 0) await visitMatches(pairing, { rows: crowded }, visitInTurn, context);
      visitHitsBefore(Infinity);
    }
    return search.device;
  } finally {
    search.close();
  }
}
