/** How often each small whole number occurs: `counts[i]` is for the value `min + i`. */
export interface Histogram {
  min: number;
  max: number;
  mean: number;
  counts: number[];
}

export function histogramOf(values: Iterable<number>): Histogram {
  // Indexed loops: plans count millions of lengths.
  const all = values instanceof Uint32Array ? values : Array.from(values);
  if (all.length === 0) return { min: 0, max: 0, mean: 0, counts: [] };
  let min = all[0];
  let max = min;
  for (let index = 1; index < all.length; index++) {
    if (all[index] < min) min = all[index];
    else if (all[index] > max) max = all[index];
  }
  const counts = new Array<number>(max - min + 1).fill(0);
  for (let index = 0; index < all.length; index++) counts[all[index] - min]++;
  return { min, max, mean: counts.reduce((sum, count, index) => sum + count * (min + index), 0) / all.length, counts };
}

/** `10 to 100, mean 31.4`. */
export function formatRange({ min, max, mean }: Histogram): string {
  return min === max ? String(min) : `${min} to ${max}, mean ${mean.toFixed(1)}`;
}
