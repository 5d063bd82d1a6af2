/** How often each small whole number occurs: `counts[i]` is for the value `min + i`. */
export interface Histogram {
  min: number;
  max: number;
  mean: number;
  counts: number[];
}

export function histogramOf(values: Iterable<number>): Histogram {
  const tally = new Map<number, number>();
  let [min, max, sum, total] = [Infinity, -Infinity, 0, 0];
  for (const value of values) {
    tally.set(value, (tally.get(value) ?? 0) + 1);
    min = Math.min(min, value);
    max = Math.max(max, value);
    sum += value;
    total++;
  }
  if (total === 0) return { min: 0, max: 0, mean: 0, counts: [] };
  const counts = Array.from({ length: max - min + 1 }, (_, index) => tally.get(min + index) ?? 0);
  return { min, max, mean: sum / total, counts };
}

/** `10 to 100, mean 31.4`. */
export function formatRange({ min, max, mean }: Histogram): string {
  return min === max ? String(min) : `${min} to ${max}, mean ${mean.toFixed(1)}`;
}
