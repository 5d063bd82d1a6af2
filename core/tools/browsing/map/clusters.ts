// The clusters that the eye sees on a map: the hills of its density, blurred much for coarse ones and little for fine.

const SIDE = 256;
/** In cells, for the coarsest level. Each further level has half. */
const BLUR = 9;
const LEVELS = 4;
/** A hill with fewer points is chance. */
const FEWEST_POINTS = 4;

export interface Clustering {
  /** The largest first. `x` and `y` are at its peak. */
  clusters: { x: number; y: number; count: number }[];
  /** -1 for a point in none. */
  clusterOf(point: number): number;
}

/** The coarsest first. */
export function clusterLevels(positions: Float32Array): Clustering[] {
  const count = positions.length / 2;
  const along = (value: number): number => Math.max(0, Math.min(SIDE - 1, Math.floor(((value + 1) / 2) * SIDE))) || 0;
  const cellOf = (point: number): number => along(positions[2 * point + 1]) * SIDE + along(positions[2 * point]);
  const counts = new Float32Array(SIDE * SIDE);
  for (let point = 0; point < count; point++) counts[cellOf(point)]++;
  // With few points, a narrow blur would make a hill of each.
  const least = (0.5 * SIDE) / Math.sqrt(count);
  const blurs = Array.from({ length: LEVELS }, (_, level) => Math.max(BLUR, 1.5 * least) / 2 ** level);
  return blurs
    .filter((blur) => blur >= least)
    .map((blur) => {
      const peaks = peaksOf(blurred(blurred(counts, blur), blur));
      const sizes = new Map<number, number>();
      counts.forEach((inCell, cell) => inCell && sizes.set(peaks[cell], (sizes.get(peaks[cell]) ?? 0) + inCell));
      const hills = [...sizes].filter(([, size]) => size >= FEWEST_POINTS).sort((a, b) => b[1] - a[1]);
      const numbers = new Int32Array(SIDE * SIDE).fill(-1);
      hills.forEach(([peak], number) => (numbers[peak] = number));
      const centre = (cell: number): number => (2 * (cell + 0.5)) / SIDE - 1;
      return {
        clusters: hills.map(([peak, size]) => ({
          x: centre(peak % SIDE),
          y: centre(Math.floor(peak / SIDE)),
          count: size,
        })),
        clusterOf: (point) => numbers[peaks[cellOf(point)]],
      };
    });
}

/** Along the rows, and transposed, so that twice blurs both ways. */
function blurred(values: Float32Array, blur: number): Float32Array {
  const reach = Math.ceil(3 * blur);
  const weights = Float32Array.from({ length: reach + 1 }, (_, step) => Math.exp(-0.5 * (step / blur) ** 2));
  const result = new Float32Array(values.length);
  for (let cell = 0; cell < values.length; cell++) {
    if (values[cell] === 0) continue;
    const [x, y] = [cell % SIDE, Math.floor(cell / SIDE)];
    for (let to = Math.max(0, x - reach); to <= Math.min(SIDE - 1, x + reach); to++) {
      result[to * SIDE + y] += values[cell] * weights[Math.abs(to - x)];
    }
  }
  return result;
}

/** For each cell, where the steepest way up ends. */
function peaksOf(density: Float32Array): Int32Array {
  const up = new Int32Array(density.length).map((_, cell) => {
    const [x, y] = [cell % SIDE, Math.floor(cell / SIDE)];
    let best = cell;
    for (let row = Math.max(0, y - 1); row <= Math.min(SIDE - 1, y + 1); row++) {
      for (let column = Math.max(0, x - 1); column <= Math.min(SIDE - 1, x + 1); column++) {
        const other = row * SIDE + column;
        // Of equal cells the first wins, so that a flat top is one peak.
        if (density[other] > density[best] || (density[other] === density[best] && other < best)) best = other;
      }
    }
    return best;
  });
  for (let cell = 0; cell < up.length; cell++) while (up[cell] !== up[up[cell]]) up[cell] = up[up[cell]];
  return up;
}
