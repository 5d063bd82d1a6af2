// Box geometry, and the choice of rows.
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import type { PhotoSize } from '../../formats/photos/pixels.ts';
import type { Box } from './detector.ts';

export const UNIT_SIZE: PhotoSize = { width: 1, height: 1 };

export function boxAt(values: ArrayLike<number>, row: number): Box {
  return [values[row * 4], values[row * 4 + 1], values[row * 4 + 2], values[row * 4 + 3]];
}

export function boxAround(x: number, y: number, width: number, height: number): Box {
  return [x - width / 2, y - height / 2, x + width / 2, y + height / 2];
}

export function clipBox(box: Box, { width, height }: PhotoSize): Box {
  return box.map((edge, side) => Math.min(Math.max(edge, 0), side % 2 ? height : width)) as Box;
}

export function scaleBox(box: Box, from: PhotoSize, to: PhotoSize): Box {
  return box.map((edge, side) => edge * (side % 2 ? to.height / from.height : to.width / from.width)) as Box;
}

/** Intersection over union. */
export function overlapOf(a: Box, b: Box): number {
  const width = Math.min(a[2], b[2]) - Math.max(a[0], b[0]);
  const height = Math.min(a[3], b[3]) - Math.max(a[1], b[1]);
  if (width <= 0 || height <= 0) return 0;
  const shared = width * height;
  return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared);
}

/** Rows by falling score. Of equal scores, the earlier row comes first. */
export function rowsByScore(scores: ArrayLike<number>): number[] {
  return Array.from({ length: scores.length }, (_, row) => row).sort((a, b) => scores[b] - scores[a]);
}

/** Non-maximum suppression: the first `limit` rows that clash with no row that was kept before them. */
export function suppress(rows: number[], clash: (a: number, b: number) => boolean, limit = Infinity): number[] {
  const kept: number[] = [];
  for (const row of rows) {
    if (kept.length >= limit) break;
    if (!kept.some((better) => clash(better, row))) kept.push(row);
  }
  return kept;
}

/** Probabilities with a row for each box. As models give them, the background is the last column. */
export class ClassScores {
  readonly values: Float32Array;
  readonly columns: number;
  /** Each row's likeliest class other than the background, and its probability. */
  readonly classes: number[] = [];
  readonly best: number[] = [];

  constructor(values: Float32Array, columns: number, hasBackground = true) {
    this.values = values;
    this.columns = columns;
    for (let start = 0; start < values.length; start += columns) {
      let best = start;
      const end = start + columns - Number(hasBackground);
      for (let index = start + 1; index < end; index++) if (values[index] > values[best]) best = index;
      this.classes.push(best - start);
      this.best.push(values[best]);
    }
  }

  /** As UNITER stores them, with the background first. */
  softLabels(rows: number[]): NdArray {
    const { values, columns } = this;
    const moved = new Float32Array(rows.length * columns);
    rows.forEach((row, index) => {
      moved[index * columns] = values[(row + 1) * columns - 1];
      moved.set(values.subarray(row * columns, (row + 1) * columns - 1), index * columns + 1);
    });
    return ndarray('float32', [rows.length, columns], moved);
  }
}

export function pickRows(values: Float32Array, columns: number, rows: number[]): NdArray {
  const picked = new Float32Array(rows.length * columns);
  rows.forEach((row, index) => picked.set(values.subarray(row * columns, (row + 1) * columns), index * columns));
  return ndarray('float32', [rows.length, columns], picked);
}

export function pickScores(scores: ArrayLike<number>, rows: number[]): NdArray {
  return ndarray(
    'float32',
    [rows.length],
    Float32Array.from(rows, (row) => scores[row]),
  );
}

export function pickIds(ids: ArrayLike<number | bigint>, rows: number[]): NdArray {
  return ndarray(
    'int64',
    [rows.length],
    BigInt64Array.from(rows, (row) => BigInt(ids[row])),
  );
}

export function arrayOfBoxes(boxes: Box[]): NdArray {
  return ndarray('float32', [boxes.length, 4], Float32Array.from(boxes.flat()));
}
