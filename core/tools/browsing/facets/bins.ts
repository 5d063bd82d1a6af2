// Where a histogram's bars begin.

const MOST_BINS = 32;
const SAMPLED = 20_000;
/** So much of the values at either end may fall into an open bin, so that outliers do not squeeze the rest. */
const TAIL = 0.005;

/** The round numbers between the bins, of which there is one more. NaN is a missing value. */
export function binEdges(values: Float64Array, isWhole: boolean): number[] {
  const finite = values.filter(Number.isFinite);
  const every = Math.ceil(finite.length / SAMPLED);
  // An odd jump within each stretch, since data often repeats with a round period.
  const sorted = Float64Array.from(
    { length: Math.floor(finite.length / every) || 0 },
    (_, index) => finite[index * every + ((index * 7919) % every)],
  ).sort();
  const cut = Math.floor(sorted.length * TAIL);
  let [low, high] = [sorted[cut], sorted[sorted.length - 1 - cut]];
  if (low === high) [low, high] = [sorted[0], sorted[sorted.length - 1]];
  const rough = high / (MOST_BINS - 1) - low / (MOST_BINS - 1);
  if (!(rough > 0)) return [];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(isWhole ? 1 : 0, power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10));
  const first = Math.floor(low / step) + 1;
  const length = Math.min(MOST_BINS, Math.floor(high / step) - first + 1);
  return [...new Set(Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(15))))];
}

export function binOf(edges: readonly number[], value: number): number {
  let [low, high] = [0, edges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (value < edges[middle]) high = middle;
    else low = middle + 1;
  }
  return low;
}
