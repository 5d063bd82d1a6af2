// UNITER's target for a referring expression is a row of the image's record: the position of its object among the
// image's `ann_ids`. These functions tell whether the rows are the boxes that the annotations say.

/** Extractors clip and round boxes, and features are stored as float16. */
const TOLERANCE_PIXELS = 2;
const TOLERANCE_SHARE = 0.005;
const BOX_COLUMNS = 6;

/** COCO's `bbox`: x, y, width and height in pixels. */
export type PixelBox = readonly number[];

export interface Frame {
  width: number;
  height: number;
}

/** The largest gap between two like edges, in tolerances. `normBb` is the record's `norm_bb`, row after row. */
function gap([x, y, w, h]: PixelBox, { width, height }: Frame, normBb: ArrayLike<number>, row: number): number {
  const clip = (share: number): number => Math.min(1, Math.max(0, share));
  const gaps = [x, y, x + w, y + h].map((edge, column) => {
    const extent = column % 2 === 0 ? width : height;
    const tolerance = Math.max(TOLERANCE_PIXELS / extent, TOLERANCE_SHARE);
    return Math.abs(clip(edge / extent) - clip(normBb[row * BOX_COLUMNS + column])) / tolerance;
  });
  return Math.max(...gaps);
}

/** Whether this row holds the annotated box. False for a row that does not exist. */
export function isBoxAt(box: PixelBox, frame: Frame, normBb: ArrayLike<number>, row: number): boolean {
  return gap(box, frame, normBb, row) <= 1;
}

/**
 * For each row, the position in `boxes` of the object that it holds, or -1 if it holds none of them. No object gets two
 * rows. Rows that all agree with the order of `boxes` keep it.
 */
export function objectsOfRows(boxes: readonly PixelBox[], frame: Frame, normBb: ArrayLike<number>): number[] {
  const rows = Array.from({ length: normBb.length / BOX_COLUMNS }, (_, row) => row);
  if (rows.every((row) => row < boxes.length && isBoxAt(boxes[row], frame, normBb, row))) return rows;
  const pairs = rows
    .flatMap((row) => boxes.map((box, object) => ({ row, object, gap: gap(box, frame, normBb, row) })))
    .filter((pair) => pair.gap <= 1)
    .sort((a, b) => a.gap - b.gap);
  const objects = rows.map(() => -1);
  for (const { row, object } of pairs) if (objects[row] < 0 && !objects.includes(object)) objects[row] = object;
  return objects;
}
