// Close pairs in large sets. Each candidate lies in one cluster of k-means, and a query looks into its nearest few.
// Three independent draws serve to train the clusters, to choose how many to look into, and to measure the recall.
import { checkpoint, type Context } from '../../base/context.ts';
import { Random } from '../../base/random.ts';
import { threadCount } from '../../base/threads/pool.ts';
import { clusterMeans, unitRows } from '../../compute/vectors/maths.ts';
import { squaredNorm } from '../../compute/vectors/score-range.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import { runJob } from '../../native/job.ts';
import { scanAddon } from '../../native/scan.ts';
import { comparing, visitMatches, type Pairing, type Side, type VisitMatches } from './close-pairs.ts';
import { pickRows } from './matrix.ts';
import type { ClusterSearch, RecallSample } from './results.ts';

/** About how many clusters a query looks into. Finding them and looking into them should cost the same. */
const USUAL_PROBES = 12;
const POINTS_PER_CLUSTER = 20;
const ITERATIONS = 4;
const TUNING_QUERIES = 1000;
const PAIRS_PER_TUNING_QUERY = 4;
/** Each batch reads all candidates once, so it is as large as this allows. */
const BATCH_BYTES = 128 << 20;

export interface ClusterOptions {
  recall: number;
  sample: number;
  seed: number;
}

export async function clusterMatches(
  pairing: Pairing,
  { recall, sample, seed }: ClusterOptions,
  visit: VisitMatches,
  context: Context,
): Promise<ClusterSearch> {
  const { queries, candidates } = pairing;
  const centres = await trainCentres(pairing, new Random(seed, 0), context);
  const [clusters, dim] = centres.shape;
  const depth = await chooseDepth(pairing, centres, recall, new Random(seed, 1), context);
  const step = Math.ceil(BATCH_BYTES / (2 * dim + 8 * depth));
  const homes = new Int32Array(candidates.ids.length).fill(-1);
  const settle = (rows: Uint32Array, nearest: Uint32Array): void =>
    rows.forEach((row, at) => (homes[row] = nearest[(at * nearest.length) / rows.length]));

  for (let done = 0; queries !== candidates && done < candidates.distinct.length; done += step) {
    context.progress({ stage: 'Filling clusters', done, total: candidates.distinct.length, unit: 'vectors' });
    const rows = candidates.distinct.subarray(done, done + step);
    settle(rows, await nearestCentres(candidates.vectors, centres, 1, pairing, context, rows));
  }
  const found = new Uint32Array(queries.ids.length);
  const count: VisitMatches = (query, lists, start, end) => {
    found[query] = end - start;
    visit(query, lists, start, end);
  };
  for (let done = 0; done < queries.distinct.length; done += step) {
    comparing(pairing, done, context);
    const rows = queries.distinct.subarray(done, done + step);
    const probes = await nearestCentres(queries.vectors, centres, depth, pairing, context, rows);
    if (queries === candidates) settle(rows, probes);
    const onDone = (more: number): void => comparing(pairing, done + more, context);
    await visitMatches(pairing, { rows, routes: { clusters, homes, probes }, onDone }, count, context);
  }
  const measured = await measureRecall(pairing, found, drawRows(queries, sample, new Random(seed, 2)), context);
  const share = measured.pairs > 0 ? measured.found / measured.pairs : null;
  return { clusters, probes: depth, recall: share, sample: measured };
}

/** Distinct rows, ascending, each as likely as any other. */
function drawRows({ distinct }: Side, count: number, random: Random): Uint32Array {
  const drawn = new Uint32Array(Math.min(count, distinct.length));
  for (let at = 0, taken = 0; taken < drawn.length; at++) {
    if (random.below(distinct.length - at) < drawn.length - taken) drawn[taken++] = distinct[at];
  }
  return drawn;
}

function valuesAt({ vectors }: Side, rows: Iterable<number>): Float32Array {
  return toFloat32(pickRows(vectors, [...rows]));
}

function matrixOf(values: Float32Array, dim: number): NdArray {
  return ndarray('float32', [values.length / dim, dim], values);
}

async function nearestCentres(
  vectors: NdArray,
  centres: NdArray,
  k: number,
  { threads }: Pairing,
  { signal }: Context,
  rows: Uint32Array = new Uint32Array(vectors.shape[0]).map((_, row) => row),
): Promise<Uint32Array> {
  const nearest = new Uint32Array(rows.length * k);
  await runJob(signal, (cancel) =>
    scanAddon().findCentres(vectors, rows, centres, nearest, threadCount(threads), cancel),
  );
  return nearest;
}

async function trainCentres(pairing: Pairing, random: Random, context: Context): Promise<NdArray> {
  const { queries, candidates, metric } = pairing;
  const [n, m, dim] = [queries.distinct.length, candidates.distinct.length, candidates.vectors.shape[1]];
  const clusters = Math.ceil(Math.min(m / POINTS_PER_CLUSTER, Math.sqrt((USUAL_PROBES * n * m) / (n + m))));
  const points = valuesAt(candidates, random.shuffle(drawRows(candidates, clusters * POINTS_PER_CLUSTER, random)));
  const centres = points.slice(0, clusters * dim);
  for (let done = 0; done < ITERATIONS; done++) {
    context.progress({ stage: 'Making clusters', done, total: ITERATIONS, unit: 'rounds' });
    const homes = await nearestCentres(matrixOf(points, dim), matrixOf(centres, dim), 1, pairing, context);
    const { means, sizes } = await clusterMeans(points, homes, clusters, context);
    const moved = metric === 'cosine' ? unitRows(means, dim) : means;
    sizes.forEach((size, at) => size > 0 && centres.set(moved.subarray(at * dim, (at + 1) * dim), at * dim));
  }
  return matrixOf(centres, dim);
}

/**
 * How many clusters a query must look into for `recall` of the pairs. A sample may hold few true pairs, so this must
 * also hold for made-up ones that lie just at the threshold, where pairs are hardest to find.
 */
async function chooseDepth(
  pairing: Pairing,
  centres: NdArray,
  recall: number,
  random: Random,
  context: Context,
): Promise<number> {
  const { queries, candidates } = pairing;
  const [clusters, dim] = centres.shape;
  if (recall === 1) return clusters;
  context.progress({ stage: 'Trying a sample', done: 0, unit: 'vectors' });

  async function depthFor(askers: ArrayLike<number>, matches: Float32Array): Promise<number> {
    const homes = await nearestCentres(matrixOf(matches, dim), centres, 1, pairing, context);
    const depths = new Uint32Array(askers.length);
    for (let done = 0; done < askers.length; done += TUNING_QUERIES) {
      const rows = Uint32Array.from(askers).subarray(done, done + TUNING_QUERIES);
      const order = await nearestCentres(queries.vectors, centres, clusters, pairing, context, rows);
      rows.forEach((_, at) => (depths[done + at] = order.indexOf(homes[done + at], at * clusters) - at * clusters + 1));
    }
    // Half of the allowed misses are left to chance.
    return depths.sort()[Math.ceil(((1 + recall) / 2) * depths.length) - 1];
  }

  const rows = drawRows(queries, TUNING_QUERIES, random);
  const [askers, matches]: number[][] = [[], []];
  const note: VisitMatches = (query, lists, start, end) => {
    const count = Math.min(PAIRS_PER_TUNING_QUERY, end - start);
    for (let pick = 0; pick < count; pick++) {
      askers.push(query);
      matches.push(lists.rows[start + Math.floor(((pick + random.fraction()) * (end - start)) / count)]);
    }
  };
  await visitMatches(pairing, { rows }, note, context);
  const forTrue = askers.length > 0 ? await depthFor(askers, valuesAt(candidates, matches)) : 1;
  await checkpoint(context);
  return Math.max(forTrue, await depthFor(rows, madeUpMatches(pairing, rows, random)));
}

/** Each row, moved as far as the threshold allows, in a direction in which the candidates vary. */
function madeUpMatches(
  { queries, candidates, metric, bound }: Pairing,
  rows: Uint32Array,
  random: Random,
): Float32Array {
  const dim = queries.vectors.shape[1];
  const anyRow = (): number => candidates.distinct[random.below(candidates.distinct.length)];
  const [from, to] = [valuesAt(candidates, rows.map(anyRow)), valuesAt(candidates, rows.map(anyRow))];
  const directions = unitRows(
    to.map((value, at) => value - from[at]),
    dim,
  );
  const values = valuesAt(queries, rows);
  for (let at = 0; at < rows.length; at++) {
    // For products, this is the distance to a match of the same length.
    const distance = Math.sqrt(Math.max(0, metric === 'l2' ? -bound : 2 * (squaredNorm(values, at, dim) - bound)));
    for (let index = at * dim; index < (at + 1) * dim; index++) values[index] += distance * directions[index];
  }
  return metric === 'cosine' ? unitRows(values, dim) : values;
}

/** Every pair that was found is a true one, so counts tell what was missed. */
async function measureRecall(
  pairing: Pairing,
  found: Uint32Array,
  rows: Uint32Array,
  context: Context,
): Promise<RecallSample> {
  const sample = { vectors: rows.length, pairs: 0, found: 0, matched: 0, complete: 0 };
  const onDone = (done: number): void =>
    context.progress({ stage: 'Measuring the recall', done, total: rows.length, unit: 'vectors' });
  const tally: VisitMatches = (query, _, start, end) => {
    if (start === end) return;
    sample.pairs += end - start;
    sample.found += found[query];
    sample.matched++;
    if (found[query] === end - start) sample.complete++;
  };
  onDone(0);
  await visitMatches(pairing, { rows, onDone }, tally, context);
  return sample;
}
