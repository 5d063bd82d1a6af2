// UNITER's nbb for previews and readers, without native code. Builds use record-cutter.h, and a test holds the two equal.
import type { Dtype } from '../../formats/arrays/ndarray.ts';
import { roundTo } from '../../formats/arrays/rounding.ts';
import type { BoxRule } from './variants.ts';

/** Takes one image's confidences, which are [start, end) of `descending`. */
export type BoxCounter = (descending: ArrayLike<number>, start: number, end: number) => number;

/**
 * The count may exceed the boxes that exist, since the minimum and the fixed count take no notice of them. NumPy
 * compares at the array's precision, and a confidence equal to the threshold does not count.
 */
export function boxCounter(rule: BoxRule, storedAs: Dtype): BoxCounter {
  if (rule.mode === 'all') return (_, start, end) => end - start;
  if (rule.mode === 'fixed') return () => rule.numBb;
  const threshold = roundTo(storedAs, rule.confTh);
  return (descending, start, end) => {
    let low = start;
    for (let high = end; low < high;) {
      const middle = (low + high) >>> 1;
      if (descending[middle] > threshold) low = middle + 1;
      else high = middle;
    }
    return Math.min(rule.maxBb, Math.max(rule.minBb, low - start));
  };
}

/** For one image, with its confidences in any order. */
export function countBoxes(confidences: ArrayLike<number>, storedAs: Dtype, rule: BoxRule): number {
  const ordered = Float64Array.from(confidences, (value) => (Number.isNaN(value) ? -Infinity : value));
  return boxCounter(rule, storedAs)(ordered.sort().reverse(), 0, ordered.length);
}
