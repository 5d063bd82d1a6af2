// From a source's arrays to the record that is stored. The rule itself is in record-cutter.h; its refusals are worded here.
import { BoxwoodError } from '../../base/errors.ts';
import { findNonFinite, toFloat16, toNumbers } from '../../formats/arrays/array-values.ts';
import { descrOf, sliceRows } from '../../formats/arrays/ndarray.ts';
import { LARGEST_FLOAT16, roundTo } from '../../formats/arrays/rounding.ts';
import { kernels, type ConverterSettings, type CutRecord } from '../../native/kernels.ts';
import {
  checkShapes,
  decodeImageRecord,
  encodeImageRecord,
  noConfidences,
  rowCount,
  type ImageRecord,
} from './record.ts';
import type { Variant } from './variants.ts';

/** Detectors overshoot the edge by a few pixels. A wrong image size overshoots by more. */
const EDGE_TOLERANCE = 0.02;
const LARGEST_UINT32 = 2 ** 32 - 1;
const MOST_ARRAYS = 0xffff;

/** Every box, uncompressed. */
export const UNCUT: Variant = { rule: { mode: 'all' }, compressed: false };

/** Like UNITER's converter, it counts boxes before narrowing float32 to float16, and leaves other types alone. */
export function cutRecord(source: ImageRecord, variant: Variant, keepOrder: boolean): CutRecord {
  checkShapes(source);
  if (source.size > MOST_ARRAYS) throw new BoxwoodError('limit-exceeded', 'a record holds at most 65,535 arrays');
  const arrays = Array.from(source, ([name, { dtype, shape, bytes }]) => ({
    name,
    descr: descrOf(dtype),
    shape,
    bytes,
  }));
  const compressed = variant.compressed && kernels().libdeflate !== undefined;
  const cut = kernels().cutRecord(arrays, cutterSettings({ ...variant, compressed }, keepOrder));
  if (!cut) throw faultIn(source);
  return compressed === variant.compressed
    ? cut
    : { ...cut, bytes: encodeImageRecord(decodeImageRecord(cut.bytes), true) };
}

export function cutterSettings({ rule, compressed }: Variant, keepOrder: boolean): ConverterSettings {
  const fixed = rule.mode === 'fixed' ? rule.numBb : 0;
  const { confTh, minBb, maxBb } = rule.mode === 'threshold' ? rule : { confTh: 0, minBb: fixed, maxBb: fixed };
  return {
    mode: rule.mode,
    minBoxes: Math.min(minBb, LARGEST_UINT32),
    maxBoxes: Math.min(maxBb, LARGEST_UINT32),
    halfThreshold: roundTo('float16', confTh),
    floatThreshold: roundTo('float32', confTh),
    doubleThreshold: confTh,
    keepOrder,
    compressed,
    edgeTolerance: EDGE_TOLERANCE,
  };
}

/** With its shapes in order, a record is refused for a value that is not finite, or else for lack of confidences. */
function faultIn(source: ImageRecord): BoxwoodError {
  for (const [field, array] of source) {
    const index = findNonFinite(array.dtype === 'float32' ? toFloat16(array) : array);
    if (index < 0) continue;
    const columns = array.shape.at(1) ?? 1;
    const row = Math.floor(index / columns);
    const value = toNumbers(sliceRows(array, row, row + 1))[index % columns];
    const problem = Number.isFinite(value) ? `${value}, which overflows float16 (at most ${LARGEST_FLOAT16})` : value;
    return new BoxwoodError('non-finite', `column ${index % columns} is ${problem}`, { field, row });
  }
  return noConfidences(rowCount(source));
}
