// Rounding to NumPy's float types. It needs no native code, so the window can use it too.
import type { Dtype } from './ndarray.ts';

/** `value` as an array of this type would hold it. NumPy does this to a scalar before it compares. */
export function roundTo(dtype: Dtype, value: number): number {
  return dtype === 'float16' ? roundToHalf(value) : dtype === 'float32' ? Math.fround(value) : value;
}

export const LARGEST_FLOAT16 = 65504;

export function roundToHalf(value: number): number {
  if (!Number.isFinite(value) || value === 0) return value;
  const spacing = 2 ** (Math.max(-14, Math.floor(Math.log2(Math.abs(value)))) - 10);
  const steps = Math.abs(value) / spacing;
  const nearest = Math.round(steps);
  const magnitude = (nearest - steps === 0.5 && nearest % 2 === 1 ? nearest - 1 : nearest) * spacing;
  return Math.sign(value) * (magnitude > LARGEST_FLOAT16 ? Infinity : magnitude);
}
