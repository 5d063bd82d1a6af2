// Finds the cheapest search parameters that reach a recall, by measuring it against exact results.
import type { Context } from '../../base/context.ts';
import type { BackendIndex } from '../../compute/faiss/backend.ts';
import { PARAMETER_NAMES, type SearchParameters } from '../../compute/vectors/hits.ts';
import { recallOf } from './ground-truth.ts';

export interface CurvePoint {
  parameters: SearchParameters;
  recall: number;
  /** For each query of a batch, on the threads of the build. */
  msPerQuery: number;
}

export interface Tuning extends CurvePoint {
  /** Recall is the share of the true `k` nearest among the first `k` hits. */
  k: number;
  queries: number;
  target: number;
  /** Cheapest first. */
  curve: CurvePoint[];
}

export interface Trial {
  queries: Float32Array;
  /** Labels, best first. */
  truth: bigint[][];
  /** Set where the queries are in the index: each one's own label, left out of its hits and its ground truth. */
  own?: bigint[];
}

export const TUNING_K = 10;
const LARGEST = { nprobe: 65_536, efSearch: 4096, kFactor: 256 };
/** For a refined IVF index, whose nprobe is what is tuned. */
const USUAL_K_FACTOR = 8;
/** A doubling that gains less than this has met the limit that compression sets. */
const LEAST_GAIN = 0.005;
const RETIMINGS = 3;

/** Saves the result in the index. Those of `fixed` stay as they are; a fixed nprobe leaves nothing to tune. */
export async function tuneIndex(
  index: BackendIndex,
  { queries, truth, own }: Trial,
  { target, fixed, threads }: { target: number; fixed: SearchParameters; threads?: number },
  context: Context,
): Promise<Tuning> {
  const { parameters: present, lists } = index.describe();
  const work = { signal: context.signal, threads };
  const knob = PARAMETER_NAMES.find((name) => name in present);
  const k = TUNING_K + (own ? 1 : 0);
  const others = (labels: Iterable<bigint>, query: number): bigint[] =>
    [...labels].filter((label) => label !== own?.[query]).slice(0, TUNING_K);
  const wanted = truth.map(others);
  const points = new Map<number, CurvePoint & { error: number }>();

  async function timedSearch(parameters: SearchParameters): Promise<{ labels: BigInt64Array; msPerQuery: number }> {
    const started = performance.now();
    const { labels } = await index.search(queries, k, { ...work, ...parameters });
    return { labels, msPerQuery: (performance.now() - started) / truth.length };
  }

  /** Whether the value reaches the target recall, with a margin for sampling error. */
  async function reaches(value: number): Promise<boolean> {
    const parameters: SearchParameters = {
      ...(present.kFactor && { kFactor: USUAL_K_FACTOR }),
      ...(present.efSearch && { efSearch: Math.max(32, 2 * value) }),
      ...(knob && { [knob]: value }),
      ...fixed,
    };
    context.progress({ stage: 'Tuning the search', done: points.size, unit: 'settings' });
    const { labels, msPerQuery } = await timedSearch(parameters);
    const found = truth.map((_, query) => others(labels.subarray(query * k, (query + 1) * k), query));
    const { recall, error } = recallOf(found, wanted);
    points.set(value, { parameters, recall, error, msPerQuery });
    return recall - 2 * error >= target;
  }
  const recallAt = (value: number): number => points.get(value)?.recall ?? 0;

  const first = knob === 'efSearch' ? 16 : 1;
  const last = knob && !fixed[knob] ? Math.min(lists ?? Infinity, LARGEST[knob]) : first;
  let enough: number | undefined;
  for (let value = first, stalls = 0; ; value = Math.min(last, value * 2)) {
    if (await reaches(value)) enough ??= value;
    // Near the target, even small gains may close the gap.
    const gap = target - recallAt(value);
    const least = enough === undefined ? Math.min(LEAST_GAIN, Math.max(gap, 0) / 8) : LEAST_GAIN;
    stalls = recallAt(value) - recallAt(value / 2) <= least ? stalls + 1 : 0;
    const shown = enough !== undefined && (value >= 4 * enough || recallAt(value) > 0.998);
    if (value === last || shown || stalls >= (value < 32 ? 3 : 1)) break;
  }
  for (let short = Math.max(first, (enough ?? 0) >> 1); enough && enough - short > Math.max(1, enough / 16);) {
    const middle: number = (short + enough) >> 1;
    if (await reaches(middle)) enough = middle;
    else short = middle;
  }

  const values = [...points.keys()].sort((a, b) => a - b);
  const most = Math.max(...values.map(recallAt));
  const floor = most >= target ? most : most - LEAST_GAIN;
  const chosen = values.indexOf(enough ?? (values.find((value) => recallAt(value) >= floor) as number));
  const curve = values.map((value): CurvePoint => {
    const { parameters, recall, msPerQuery } = points.get(value) as CurvePoint;
    return { parameters, recall, msPerQuery };
  });
  await retimeOutliers(curve, async (parameters) => (await timedSearch(parameters)).msPerQuery);
  await index.configure(curve[chosen].parameters, work);
  return { ...curve[chosen], k: TUNING_K, queries: truth.length, target, curve };
}

/** A cheaper setting that took longer than a costlier one was slowed by other work, so it is timed again. */
async function retimeOutliers(
  curve: CurvePoint[],
  time: (parameters: SearchParameters) => Promise<number>,
): Promise<void> {
  let dearerMs = Infinity;
  for (const point of curve.toReversed()) {
    for (let left = RETIMINGS; left > 0 && point.msPerQuery > dearerMs; left--) {
      point.msPerQuery = Math.min(point.msPerQuery, await time(point.parameters));
    }
    dearerMs = point.msPerQuery;
  }
}
