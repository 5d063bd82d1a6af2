// Lays points out in a plane so that neighbours stay near, in the manner of UMAP: each link pulls, and random pairs push.
import { checkpoint, type Context } from '../../base/context.ts';
import type { Random } from '../../base/random.ts';

const EPOCHS = 200;
const PUSHES_PER_PULL = 4;
const LONGEST_STEP = 4;
const POWER_ROUNDS = 12;
/** The starting layout's half-width, in units of the distance at which neighbours settle. */
const START_EXTENT = 10;

/** `neighbours` is [count, k], nearest first. Returns x and y of each point, from -1 to 1. */
export async function project(
  vectors: Float32Array,
  dim: number,
  neighbours: Int32Array,
  random: Random,
  context: Context,
): Promise<Float32Array> {
  const count = vectors.length / dim;
  const k = neighbours.length / count;
  const points = fitted(await principalPlane(vectors, dim, random, context)).map(
    (value) => value * START_EXTENT + random.normal() * 1e-3,
  );
  const move = (from: number, to: number, pull: boolean, rate: number): void => {
    const dx = points[2 * from] - points[2 * to];
    const dy = points[2 * from + 1] - points[2 * to + 1];
    const squared = dx * dx + dy * dy;
    const force = pull ? -2 / (1 + squared) : 2 / ((0.001 + squared) * (1 + squared));
    const step = rate * Math.min(force, LONGEST_STEP / Math.sqrt(squared + 1e-12));
    points[2 * from] += step * dx;
    points[2 * from + 1] += step * dy;
    if (!pull) return;
    points[2 * to] -= step * dx;
    points[2 * to + 1] -= step * dy;
  };
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    context.progress({ stage: 'Laying out', done: epoch, total: EPOCHS, unit: 'rounds' });
    await checkpoint(context);
    const rate = 0.5 * (1 - epoch / EPOCHS);
    for (let link = 0; link < neighbours.length; link++) {
      // Farther neighbours pull less often.
      if (random.fraction() * k > k - (link % k)) continue;
      const point = Math.floor(link / k);
      move(point, neighbours[link], true, rate);
      for (let push = 0; push < PUSHES_PER_PULL; push++) move(point, random.below(count), false, rate);
    }
  }
  return fitted(points);
}

/** The two directions of most spread, by power iteration. Starting from them keeps far groups far. */
async function principalPlane(
  vectors: Float32Array,
  dim: number,
  random: Random,
  context: Context,
): Promise<Float32Array> {
  const count = vectors.length / dim;
  const axes: Float64Array[] = [];
  for (let axis = 0; axis < 2; axis++) {
    let scores = Float64Array.from({ length: count }, () => random.normal());
    for (let round = 0; round < POWER_ROUNDS; round++) {
      await checkpoint(context);
      const direction = new Float64Array(dim);
      for (let row = 0; row < count; row++) {
        for (let column = 0; column < dim; column++) direction[column] += scores[row] * vectors[row * dim + column];
      }
      scores = scores.map((_, row) => {
        let sum = 0;
        for (let column = 0; column < dim; column++) sum += direction[column] * vectors[row * dim + column];
        return sum;
      });
      // Taking out the constant direction centres the data.
      for (const taken of [new Float64Array(count).fill(count ** -0.5), ...axes]) {
        const overlap = dot(scores, taken);
        scores = scores.map((score, row) => score - overlap * taken[row]);
      }
      const length = Math.sqrt(dot(scores, scores)) || 1;
      scores = scores.map((score) => score / length);
    }
    axes.push(scores);
  }
  return new Float32Array(2 * count).map((_, index) => axes[index % 2][index >> 1]);
}

function dot(a: Float64Array, b: Float64Array): number {
  return a.reduce((sum, value, index) => sum + value * b[index], 0);
}

/** Each axis from -1 to 1. */
function fitted(points: Float32Array): Float32Array {
  const low = [Infinity, Infinity];
  const high = [-Infinity, -Infinity];
  points.forEach((value, index) => {
    low[index % 2] = Math.min(low[index % 2], value);
    high[index % 2] = Math.max(high[index % 2], value);
  });
  return points.map(
    (value, index) => (2 * value - low[index % 2] - high[index % 2]) / (high[index % 2] - low[index % 2] || 1),
  );
}
