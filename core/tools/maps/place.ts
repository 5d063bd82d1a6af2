// Puts further points on a finished layout, each among its nearest laid-out points.
import { closing } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import type { Random } from '../../base/random.ts';
import { openExactSearch } from '../../compute/search/exact-search.ts';
import { clusterMeans } from '../../compute/vectors/maths.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';

/** A laid-out point is listed in this many cells, so that a query need look in only its nearest. */
const CELLS_PER_POINT = 4;
const K_MEANS_ROUNDS = 3;
/** Of a map that is 2 wide. Neighbours that lie farther apart count as being in different places. */
const NEAR = 0.04;

export interface Layout {
  vectors: Float32Array;
  dim: number;
  positions: Float32Array;
  metric: BackendMetric;
  /** Neighbours for each point. */
  k: number;
}

/** Returns each vector's position, and its `k` nearest laid-out points. */
export type Place = (vectors: Float32Array) => Promise<{ positions: Float32Array; neighbours: Int32Array }>;

export async function placer(
  layout: Layout,
  random: Random,
  threads: number | undefined,
  context: Context,
): Promise<Place> {
  const { vectors, dim, metric, k } = layout;
  const count = vectors.length / dim;
  const nearest = async (
    among: Float32Array,
    queries: Float32Array,
    most: number,
    by: BackendMetric = 'l2',
  ): Promise<BigInt64Array> =>
    closing(
      await openExactSearch(ndarray('float32', [among.length / dim, dim], among), by, 'cpu'),
      async (search) => (await search.search(queries, most, { signal: context.signal, threads })).labels,
    );

  const cellCount = Math.ceil(2 * Math.sqrt(count));
  let centres = rowsOf(
    vectors,
    dim,
    Array.from({ length: cellCount }, (_, cell) => Math.floor((cell * count) / cellCount)),
  );
  for (let round = 0; round < K_MEANS_ROUNDS; round++) {
    centres = (await clusterMeans(vectors, await nearest(centres, vectors, 1), cellCount, context)).means;
  }
  const cells = Array.from({ length: cellCount }, () => new Set<number>());
  (await nearest(centres, vectors, CELLS_PER_POINT)).forEach((cell, at) =>
    cells[Number(cell)].add(Math.floor(at / CELLS_PER_POINT)),
  );
  // So that no cell has fewer than k.
  (await nearest(vectors, centres, k)).forEach((point, at) => cells[Math.floor(at / k)].add(Number(point)));
  const members = cells.map((cell) => [...cell]);
  const scatter = 0.5 / Math.sqrt(count);

  return async (queries) => {
    const homes = await nearest(centres, queries, 1);
    const neighbours = new Int32Array(homes.length * k);
    for (const [cell, rows] of Map.groupBy(homes.keys(), (row) => Number(homes[row]))) {
      const found = await nearest(rowsOf(vectors, dim, members[cell]), rowsOf(queries, dim, rows), k, metric);
      for (let at = 0; at < found.length; at++) {
        neighbours[rows[Math.floor(at / k)] * k + (at % k)] = members[cell][Number(found[at])];
      }
    }
    const positions = new Float32Array(2 * homes.length);
    for (let row = 0; row < homes.length; row++) {
      const place = placeAmong(layout.positions, neighbours.subarray(row * k, (row + 1) * k));
      for (const axis of [0, 1]) {
        positions[2 * row + axis] = Math.max(-1, Math.min(1, place[axis] + scatter * random.normal()));
      }
    }
    return { positions, neighbours };
  };
}

/** The middle of the largest huddle of neighbours. The mean of all could lie in the gap between two clusters. */
function placeAmong(positions: Float32Array, neighbours: Int32Array): [x: number, y: number] {
  let [most, bestX, bestY] = [0, 0, 0];
  for (let anchor = 0; anchor < neighbours.length; anchor++) {
    const anchorX = positions[2 * neighbours[anchor]];
    const anchorY = positions[2 * neighbours[anchor] + 1];
    let sum = 0;
    let sumX = 0;
    let sumY = 0;
    for (let rank = 0; rank < neighbours.length; rank++) {
      const x = positions[2 * neighbours[rank]];
      const y = positions[2 * neighbours[rank] + 1];
      if (Math.abs(x - anchorX) > NEAR || Math.abs(y - anchorY) > NEAR) continue;
      const weight = 1 / (rank + 2);
      sum += weight;
      sumX += weight * x;
      sumY += weight * y;
    }
    if (sum > most) [most, bestX, bestY] = [sum, sumX / sum, sumY / sum];
  }
  return [bestX, bestY];
}

function rowsOf(values: Float32Array, dim: number, rows: readonly number[]): Float32Array {
  const taken = new Float32Array(rows.length * dim);
  rows.forEach((row, at) => taken.set(values.subarray(row * dim, (row + 1) * dim), at * dim));
  return taken;
}
