import { BoxwoodError } from '../base/errors.ts';
import { roundTo, toNumbers } from '../formats/array-values.ts';
import { rowCount, type ImageRecord } from './record.ts';
import type { BoxRule } from './variants.ts';

/** UNITER's nbb. It may exceed the boxes that exist, since the minimum and the fixed count take no notice of them. */
export function boxCount(record: ImageRecord, rule: BoxRule): number {
  if (rule.mode === 'all') return rowCount(record);
  if (rule.mode === 'fixed') return rule.numBb;
  const conf = record.get('conf');
  if (!conf) {
    const hint = 'Without confidences, --num-bb N or --keep-all works.';
    throw new BoxwoodError('missing-field', 'there is no "conf" array, which a threshold needs', {}, { hint });
  }
  // NumPy compares at the array's precision, and a confidence equal to the threshold does not count.
  const threshold = roundTo(conf.dtype, rule.confTh);
  const above = toNumbers(conf).filter((confidence) => confidence > threshold).length;
  return Math.min(rule.maxBb, Math.max(rule.minBb, above));
}
