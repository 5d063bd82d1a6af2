// The part of a query's photo to search with.
import { BoxwoodError } from '../../base/errors.ts';
import { clipBox, scaleBox, UNIT_SIZE } from '../../compute/detectors/boxes.ts';
import type { Box } from '../../compute/detectors/detector.ts';
import type { PhotoSize } from '../../formats/photos/pixels.ts';

/** Annotations overshoot the edge a little. A box for another size of the photo overshoots by more. */
const EDGE_TOLERANCE = 0.02;

/** In pixels. `text` gives left, top, right and bottom: in pixels, or in shares of the sides if none is above 1. */
export function boxIn(text: string, photo: PhotoSize): Box {
  const edges = text.split(',').map((edge) => (edge.trim() === '' ? NaN : Number(edge)));
  if (edges.length !== 4 || !edges.every(Number.isFinite) || edges[2] <= edges[0] || edges[3] <= edges[1]) {
    throw new BoxwoodError('usage', '--box must give left, top, right and bottom, such as 40,10,200,150');
  }
  const box = Math.max(...edges) <= 1 ? scaleBox(edges as Box, UNIT_SIZE, photo) : (edges as Box);
  const clipped = clipBox(box, photo);
  const isInside = scaleBox(box, photo, UNIT_SIZE).every((edge) => Math.abs(edge - 0.5) <= 0.5 + EDGE_TOLERANCE);
  if (isInside && clipped[2] > clipped[0] && clipped[3] > clipped[1]) return clipped;
  throw new BoxwoodError('usage', `--box reaches outside the photo, which is ${photo.width} by ${photo.height}`);
}
