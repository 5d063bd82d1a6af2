// Whether two pictures with like thumbnails are the same in every place. One changed word or bar must tell them apart.
import { distanceBetween, pickPixels, resample, square, type Plane, type Planes, type Size } from './planes.ts';

/** What is decoded for a close look. */
export const DETAIL_SOURCE = { side: 1024, wholeUpTo: 1536, isFine: true };

const OUTLINE = square(128);
const BLUR = 0.5;
/** A lossy file may be a fine copy of a coarser one, so it counts as JPEG's quality 75 at best. */
const FINEST_LOSSY_STEP = 6;
/** Below this standard deviation, too little of a transparent picture shows on white. */
const LEAST_VISIBLE_DEVIATION = 8;
/** The allowed root mean square of all differences. It tells two faint textures apart. */
const OVERALL = { flat: 0.4, perStep: 0.13, ofDeviation: 0.06 };
/** How many cells away an edge still leaves a trace. */
const REACH = 1.5;
const PICKING_PHASES = [0.5, 0];

/** How far two planes may differ, in levels. Each part with `PerStep` grows with the coarser quantisation step. */
interface Test {
  plane: keyof Planes;
  /** The smaller picture's pixels on a side of each compared cell. */
  cell: number;
  flat: number;
  flatPerStep: number;
  /** Near an edge, this share of its contrast is allowed too, up to the sum of the three below. */
  ofContrast: number;
  edge: number;
  edgePerStep: number;
  edgeIfResized: number;
}

const FINE = { cell: 2, flat: 3, flatPerStep: 0.65, ofContrast: 0.2, edge: 3, edgePerStep: 0.3, edgeIfResized: 10 };
const COLOUR = { cell: 6, flat: 3, flatPerStep: 0.35, ofContrast: 0.3, edge: 3, edgePerStep: 0.5, edgeIfResized: 4 };
/** Noise averages out in large cells, so this one tells two skies or two walls apart. */
const BROAD = { cell: 12, flat: 1, flatPerStep: 0.2, ofContrast: 0.1, edge: 1, edgePerStep: 0.2, edgeIfResized: 4 };

const FINE_LUMA: Test = { plane: 'luma', ...FINE };

/** The quickest first. The numbers lie a little above what half-size and quality-40 copies of real photos need. */
const TESTS: Test[] = [
  { plane: 'luma', ...BROAD },
  FINE_LUMA,
  { plane: 'blue', ...COLOUR },
  { plane: 'red', ...COLOUR },
  { plane: 'alpha', ...FINE },
];

export class Detail {
  readonly planes: Planes;
  readonly stored: Size;
  readonly step: number;
  /** Small enough to keep for thousands, and fine enough to say which of them is nearest. */
  readonly outline: Uint8ClampedArray;
  readonly deviation: number;
  readonly #grids = new Map<Test, { size: Size; grid: Plane }>();

  constructor(planes: Planes, stored: Size, step: number) {
    this.planes = planes;
    this.stored = stored;
    this.step = step && Math.max(step, FINEST_LOSSY_STEP);
    this.outline = new Uint8ClampedArray(resample(planes.luma, OUTLINE).values);
    const { values } = planes.luma;
    const counts = new Uint32Array(256);
    for (let at = 0; at < values.length; at++) counts[values[at]]++;
    const mean = counts.reduce((sum, count, level) => sum + count * level, 0) / values.length;
    this.deviation = Math.sqrt(
      counts.reduce((sum, count, level) => sum + count * (level - mean) ** 2, 0) / values.length,
    );
  }

  /** As a resize that drops pixels would leave it. */
  picked(size: Size, phase: number): Detail {
    const pick = (plane: Plane): Plane => pickPixels(plane, size, phase);
    const { luma, blue, red, alpha } = this.planes;
    return new Detail(
      { luma: pick(luma), blue: pick(blue), red: pick(red), alpha: alpha && pick(alpha) },
      size,
      this.step,
    );
  }

  get isWhole(): boolean {
    return this.planes.luma.values.length === this.stored.width * this.stored.height;
  }

  grid(test: Test, size: Size): Plane | undefined {
    const plane = this.planes[test.plane];
    const last = this.#grids.get(test)?.size;
    if (plane && (last?.width !== size.width || last.height !== size.height)) {
      this.#grids.set(test, { size, grid: resample(plane, size, BLUR) });
    }
    return this.#grids.get(test)?.grid;
  }
}

/** The sum of their squared differences in luma, or Infinity if they are no copies. */
export function misfit(first: Detail, second: Detail): number {
  const [small, large] = [first, second].sort((a, b) => a.planes.luma.values.length - b.planes.luma.values.length);
  if (!haveOneShape(small.planes.luma, large.planes.luma)) return Infinity;
  let fit = misfitOfPair(small, large);
  // Dropping pixels leaves jagged edges that no averaging gives, so it is done to the larger picture too.
  const isShrunk = small.isWhole && large.isWhole && small.planes.luma.width < large.planes.luma.width;
  for (const phase of isShrunk ? PICKING_PHASES : []) {
    if (fit === Infinity) fit = misfitOfPair(small, large.picked(small.planes.luma, phase));
  }
  return fit;
}

function misfitOfPair(small: Detail, large: Detail): number {
  const isFlattened = !small.planes.alpha !== !large.planes.alpha;
  if (isFlattened && large.deviation < LEAST_VISIBLE_DEVIATION) return Infinity;
  const isResized = small.stored.width * small.stored.height !== large.stored.width * large.stored.height;
  // Resizing blurs, much as compression does.
  const step = Math.max(small.step, large.step, isResized ? FINEST_LOSSY_STEP : 0);
  let [distance, cells] = [0, 0];
  for (const test of TESTS) {
    // Cells that cut through the smaller picture's pixels would blur it more than the other.
    const size = { width: small.planes.luma.width / test.cell, height: small.planes.luma.height / test.cell };
    const [a, b] = [small.grid(test, size), large.grid(test, size)];
    if (!a || !b) continue;
    const flat = test.flat + test.flatPerStep * step;
    const edge = test.edge + test.edgePerStep * step + (isResized ? test.edgeIfResized : 0);
    for (let at = 0; at < a.values.length; at++) {
      const excess = Math.abs(a.values[at] - b.values[at]) - flat;
      if (excess <= 0) continue;
      const contrast = contrastAt(large.planes[test.plane] ?? b, size, at % a.width, Math.floor(at / a.width));
      if (excess > Math.min(edge, test.ofContrast * contrast)) return Infinity;
    }
    if (test === FINE_LUMA) [distance, cells] = [distanceBetween(a.values, b.values), a.values.length];
  }
  const allowed = OVERALL.flat + OVERALL.perStep * step + OVERALL.ofDeviation * large.deviation;
  return distance <= allowed ? distance ** 2 * cells : Infinity;
}

/** Each side of the smaller may have been rounded by a pixel. */
function haveOneShape(small: Size, large: Size): boolean {
  return Math.abs(small.width * large.height - small.height * large.width) <= large.width + large.height;
}

/** The range of levels around one cell of a grid. */
function contrastAt({ values, width, height }: Plane, grid: Size, x: number, y: number): number {
  const [across, down] = [width / grid.width, height / grid.height];
  const [right, bottom] = [Math.min(width, (x + 1 + REACH) * across), Math.min(height, (y + 1 + REACH) * down)];
  let low = 255;
  let high = 0;
  for (let row = Math.max(0, Math.floor((y - REACH) * down)); row < bottom; row++) {
    for (let column = Math.max(0, Math.floor((x - REACH) * across)); column < right; column++) {
      low = Math.min(low, values[row * width + column]);
      high = Math.max(high, values[row * width + column]);
    }
  }
  return high - low;
}
