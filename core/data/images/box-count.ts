import { BoxwoodError } from '../../base/errors.ts';
import { toNumbers } from '../../formats/arrays/array-values.ts';
import { countBoxes } from './box-rule.ts';
import { rowCount, type ImageRecord } from './record.ts';
import type { BoxRule } from './variants.ts';

/** `countBoxes` for a record, which needs confidences only for a threshold. */
export function boxCount(record: ImageRecord, rule: BoxRule): number {
  if (rule.mode === 'all') return rowCount(record);
  if (rule.mode === 'fixed') return rule.numBb;
  const conf = record.get('conf');
  if (!conf) throw noConfidences(rowCount(record));
  return countBoxes(toNumbers(conf), conf.dtype, rule);
}

export function noConfidences(rows: number): BoxwoodError {
  const reason = `there are no confidences, which a threshold needs; --num-bb ${rows} or --keep-all works without them`;
  return new BoxwoodError('missing-field', reason);
}
