// What fp16 codes cannot hold.
import { BoxwoodError, type Place } from '../../base/errors.ts';
import { squaredNorm } from './score-range.ts';

/** Below this, fp16 has fewer than 7 bits for a value. */
const SMALLEST_TYPICAL_VALUE = 2 ** -17;
const ROWS_MEASURED = 1000;
const HINT = 'Scale the vectors, or choose other codes with --factory, such as IVF256,Flat or IVF256,SQ8.';

export function beyondHalvesError(): BoxwoodError {
  const reason = 'a value overflows the float16 codes of this index, which hold at most 65,504';
  return new BoxwoodError('non-finite', reason, {}, { hint: HINT });
}

/** `sample` is in random order. Small values do no harm beside larger ones, so the typical row decides. */
export function requireHalvesResolve(factory: string, sample: Float32Array, dim: number, place: Place): void {
  // These transforms rescale.
  if (!factory.includes('SQfp16') || /L2norm|PCAW/.test(factory)) return;
  const sizes = Array.from({ length: Math.min(ROWS_MEASURED, sample.length / dim) }, (_, row) =>
    Math.sqrt(squaredNorm(sample, row, dim) / dim),
  ).filter((size) => size > 0);
  const typical = sizes.sort((a, b) => a - b).at(sizes.length >> 1);
  if (typical === undefined || typical >= SMALLEST_TYPICAL_VALUE) return;
  const reason = `its values, of about ${typical.toExponential(0)}, vanish in the float16 codes of ${factory}`;
  throw new BoxwoodError('bad-value', reason, place, { hint: HINT });
}
