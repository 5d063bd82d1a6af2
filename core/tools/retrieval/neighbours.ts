// Exact neighbours of every query, as deep as each one needs.
import { checkpoint, type Context } from '../../base/context.ts';
import { counted } from '../../base/wording.ts';
import { backendFor, gainsFromGpu } from '../../compute/gpu/choice.ts';
import { MAX_GPU_K } from '../../compute/gpu/shortlists.ts';
import { openExactSearch } from '../../compute/search/exact-search.ts';
import type { DeviceChoice } from '../../compute/vectors/hits.ts';
import { namingQuery } from '../../compute/vectors/score-range.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { backendMetric, type Metric } from '../../formats/faiss/metric.ts';
import { runJob } from '../../native/job.ts';
import { scanAddon } from '../../native/scan.ts';
import { pickRows, type Matrix } from './matrix.ts';

const HITS_PER_BATCH = 1 << 20;
const QUERIES_PER_BATCH = 2048;
const DEEPER_BY = 16;

export interface Comparison {
  metric: Metric;
  device: DeviceChoice;
  threads?: number;
}

export interface NeighbourSearch extends Comparison {
  stage: string;
  k: number;
  /** Gets a query's hits, best first and ties by row. False asks for more of them, unless `isAll`. */
  visit(query: number, rows: Int32Array, scores: Float32Array, isAll: boolean): boolean;
}

export async function takesGpu(queries: Matrix, candidates: Matrix, { device, threads }: Comparison): Promise<boolean> {
  if (device !== 'auto') return device === 'gpu';
  const values = candidates.ids.length * candidates.vectors.shape[1];
  // The CPU's own way takes about a quarter of the time of two searches.
  const products = (queries.ids.length * values) / 4;
  return gainsFromGpu(products, 2 * values, threads) && (await backendFor(device)) !== undefined;
}

/** Whether scores may overflow or vanish. Only a search tells if they do. */
export async function hasExtremes(matrices: Matrix[], { signal }: Context): Promise<boolean> {
  const count = new Uint32Array(1);
  for (const { vectors } of new Set(matrices)) {
    await runJob(signal, (cancel) => scanAddon().countExtremes(vectors, count, cancel));
  }
  return count[0] > 0;
}

/** Returns the device that did the first pass. */
export async function visitNeighbours(
  queries: Matrix,
  candidates: Matrix,
  job: NeighbourSearch,
  context: Context,
): Promise<string> {
  const work = { signal: context.signal, threads: job.threads, warn: context.warn };
  const total = queries.ids.length;
  let [pending, done] = [Array.from(queries.ids.keys()), 0];
  let device: string | undefined;
  for (let depth = job.k; pending.length > 0; depth *= DEEPER_BY) {
    const k = Math.min(depth, candidates.ids.length);
    const choice = device !== undefined && k > MAX_GPU_K ? 'cpu' : job.device;
    if (job.device === 'gpu' && choice === 'cpu') {
      context.warn(`The CPU finishes ${counted(pending.length, 'query', 'queries')}: a GPU cannot search so deep`);
    }
    const search = await openExactSearch(candidates.vectors, backendMetric(job.metric), choice);
    const step = Math.min(QUERIES_PER_BATCH, Math.ceil(HITS_PER_BATCH / k));
    const unsettled: number[] = [];
    try {
      await search.prepare?.(pending.length, k, work);
      for (let start = 0; start < pending.length; start += step) {
        await checkpoint(context);
        const batch = pending.slice(start, start + step);
        const { labels, scores } = await search
          .search(toFloat32(pickRows(queries.vectors, batch)), k, work)
          .catch(namingQuery((row) => ({ path: queries.path, key: queries.ids[batch[row]] })));
        const halves = new Int32Array(labels.buffer, labels.byteOffset, 2 * labels.length);
        const rows = new Int32Array(labels.length);
        for (let slot = 0; slot < rows.length; slot++) rows[slot] = halves[2 * slot];
        const isAll = k === candidates.ids.length;
        batch.forEach((query, index) => {
          const [from, to] = [index * k, (index + 1) * k];
          if (job.visit(query, rows.subarray(from, to), scores.subarray(from, to), isAll) || isAll) done++;
          else unsettled.push(query);
        });
        context.progress({ stage: job.stage, done, total, unit: 'queries' });
      }
      device ??= search.device;
    } finally {
      search.close();
    }
    pending = unsettled;
  }
  return device ?? 'cpu';
}

/** The shortest decimal that reads back as the same float32, give or take a digit. */
export function shortScore(score: number): number {
  const short = Number(score.toPrecision(7));
  return Math.fround(short) === score ? short : Number(score.toPrecision(9));
}
