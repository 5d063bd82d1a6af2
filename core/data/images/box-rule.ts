// UNITER's nbb, without native code, so that the window's preview and the build are one function.
import type { Dtype } from '../../formats/arrays/ndarray.ts';
import { roundTo } from '../../formats/arrays/rounding.ts';
import type { BoxRule, ThresholdRule } from './variants.ts';

/**
 * How many of an image's boxes count. It may exceed the boxes that exist, since the minimum and the fixed count take
 * no notice of them. NumPy compares at the array's precision, and a confidence equal to the threshold does not count.
 */
export function countBoxes(confidences: ArrayLike<number>, storedAs: Dtype, rule: BoxRule): number {
  if (rule.mode === 'all') return confidences.length;
  if (rule.mode === 'fixed') return rule.numBb;
  const threshold = roundTo(storedAs, rule.confTh);
  let above = 0;
  for (let row = 0; row < confidences.length; row++) if (confidences[row] > threshold) above++;
  return withinLimits(above, rule);
}

export function withinLimits(above: number, { minBb, maxBb }: ThresholdRule): number {
  return Math.min(maxBb, Math.max(minBb, above));
}
