// Lloyd's k-means as FAISS runs it for an IVF index. The GPU assigns the points, which is nearly all of the arithmetic.
// It makes FAISS's random choices too, so the device changes the centroids only by rounding.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import { NO_HIT } from '../../storage/ids.ts';
import type { CoarseShape } from '../faiss/backend.ts';
import type { CallOptions } from '../vectors/hits.ts';
import { clusterMeans, unitRows } from '../vectors/maths.ts';
import type { GpuBackend } from './backends.ts';
import type { GpuSearch } from './gpu-search.ts';
import { mersenneTwister } from './mersenne.ts';

export const K_MEANS_ROUNDS = 10;
const FAISS_SEED = 1234;
const MAX_POINTS_PER_CENTROID = 256;
/** How far apart the two halves of a split cluster start. */
const SPLIT = 1 / 1024;

export interface Clustering extends CoarseShape {
  seed: number;
}

export function openCentroids(backend: GpuBackend, centroids: Float32Array, plan: CoarseShape): Promise<GpuSearch> {
  return backend.openExact(ndarray('float32', [plan.lists, plan.dim], centroids), plan.metric);
}

export async function nearestLists(
  centroids: GpuSearch,
  points: Float32Array,
  work: CallOptions,
): Promise<BigInt64Array> {
  const lists = await (centroids.nearest?.(points, work) ??
    centroids.search(points, 1, work).then((hits) => hits.labels));
  if (lists.includes(NO_HIT)) throw new BoxwoodError('non-finite', 'a score against the centroids overflows float32');
  return lists;
}

/** Gives [lists, dim]. There must be at least as many points as lists. */
export async function trainCentroids(
  backend: GpuBackend,
  allPoints: Float32Array,
  plan: Clustering,
  context: Context,
): Promise<Float32Array> {
  const { dim, lists, metric } = plan;
  const seed = FAISS_SEED + plan.seed;
  const most = lists * MAX_POINTS_PER_CENTROID;
  const points = allPoints.length > most * dim ? sampleRows(allPoints, dim, most, seed) : allPoints;
  // Otherwise the longest centroid would win every inner product.
  const constrain = (values: Float32Array): Float32Array => (metric === 'ip' ? unitRows(values, dim) : values);
  let centroids = constrain(sampleRows(points, dim, lists, seed + 1));
  let search: GpuSearch | undefined;
  try {
    for (let round = 0; round < K_MEANS_ROUNDS; round++) {
      context.progress({ stage: 'Training centroids', done: round, total: K_MEANS_ROUNDS, unit: 'rounds' });
      if (search?.replace) search.replace(ndarray('float32', [lists, dim], centroids));
      else {
        search?.close();
        search = await openCentroids(backend, centroids, plan);
      }
      const assigned = await nearestLists(search, points, context);
      const { means, sizes } = await clusterMeans(points, assigned, lists, context);
      refillEmpty(means, sizes, dim, assigned.length);
      centroids = constrain(means);
    }
  } finally {
    search?.close();
  }
  return centroids;
}

function sampleRows(values: Float32Array, dim: number, count: number, seed: number): Float32Array {
  const draw = mersenneTwister(seed);
  const rows = new Uint32Array(values.length / dim).map((_, row) => row);
  const sample = new Float32Array(count * dim);
  for (let taken = 0; taken < count; taken++) {
    const chosen = taken + (draw() % (rows.length - taken));
    sample.set(values.subarray(rows[chosen] * dim, (rows[chosen] + 1) * dim), taken * dim);
    rows[chosen] = rows[taken];
  }
  return sample;
}

/** Each empty cluster takes half of another, and a large one is the likelier to be split. */
function refillEmpty(means: Float32Array, sizes: Float64Array, dim: number, points: number): void {
  const draw = mersenneTwister(FAISS_SEED);
  const spare = Math.max(1, points - sizes.length);
  for (let empty = sizes.indexOf(0); empty >= 0; empty = sizes.indexOf(0, empty + 1)) {
    let donor = 0;
    while (draw() / 2 ** 32 >= (sizes[donor] - 1) / spare) donor = (donor + 1) % sizes.length;
    for (let column = 0; column < dim; column++) {
      const nudge = column % 2 === 0 ? SPLIT : -SPLIT;
      means[empty * dim + column] = means[donor * dim + column] * (1 + nudge);
      means[donor * dim + column] *= 1 - nudge;
    }
    sizes[empty] = sizes[donor] / 2;
    sizes[donor] -= sizes[empty];
  }
}
