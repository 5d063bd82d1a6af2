import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { findDetector } from '../../../core/compute/detectors/find-detector.ts';
import { openDetector } from '../../../core/compute/detectors/open-detector.ts';
import { recordOfRegions } from '../../../core/data/images/sources/regions.ts';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { decodeNpz } from '../../../core/formats/arrays/npz.ts';
import { memorySource } from '../../../core/formats/bytes/byte-source.ts';

export const find = (model, options = {}) => findDetector({ model, ...options }, silentContext());

export async function open(model, options = {}, threads = 2) {
  const detector = await openDetector(await find(model, options), { provider: 'cpu', threads });
  onTestFinished(() => detector.close());
  return detector;
}

/** Each array as a list of rows. */
function rowsByName(arrays) {
  const rowsOf = (array) => {
    const [values, rows] = [toNumbers(array), array.shape[0] ?? 1];
    return Array.from({ length: rows }, (_, row) =>
      values.slice((row * values.length) / rows, ((row + 1) * values.length) / rows),
    );
  };
  return Object.fromEntries(Array.from(arrays, ([name, array]) => [name, rowsOf(array)]));
}

export async function recordOf(detector, pixels) {
  const detection = await detector.detect(pixels);
  return rowsByName([...recordOfRegions(detection), ['boxes', detection.boxes]]);
}

export const readReference = (path) => rowsByName(decodeNpz(memorySource(readFileSync(path))));

export const largestError = (ours, theirs) =>
  ours.length === theirs.length ? Math.max(...ours.map((value, index) => Math.abs(value - theirs[index]))) : Infinity;

/** The largest error in each pair of matrices. Rows are paired by the first pair, since near ties may swap. */
export function errorsOf(pairs) {
  const [ourBoxes, theirBoxes] = Object.values(pairs)[0];
  const free = new Set(theirBoxes.keys());
  const partners = ourBoxes.map((box) => {
    const errors = [...free].map((row) => [largestError(box, theirBoxes[row]), row]);
    const [, nearest] = errors.sort((a, b) => a[0] - b[0])[0];
    free.delete(nearest);
    return nearest;
  });
  if (free.size > 0) throw new Error(`${free.size} rows have no partner`);
  const errorOf = ([ours, theirs]) => Math.max(...ours.map((row, index) => largestError(row, theirs[partners[index]])));
  return Object.fromEntries(Object.entries(pairs).map(([name, pair]) => [name, errorOf(pair)]));
}
