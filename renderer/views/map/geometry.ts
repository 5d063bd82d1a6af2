import { maskWhere, type Mask } from '../../../core/tools/browsing/map/point-set.ts';

export type Point = [x: number, y: number];

/** From the map, which runs from -1 to 1, to pixels. */
export interface Projection {
  left: number;
  top: number;
  scaleX: number;
  scaleY: number;
}

export function pixelOf({ left, top, scaleX, scaleY }: Projection, positions: Float32Array, point: number): Point {
  return [left + positions[2 * point] * scaleX, top + positions[2 * point + 1] * scaleY];
}

/** By the even-odd rule. The edges are sorted into rows of pixels, so that a point meets only those that cross its row. */
export function pointsInside(polygon: readonly Point[], positions: Float32Array, projection: Projection): Mask {
  const { left, top, scaleX, scaleY } = projection;
  const heights = polygon.map(([, y]) => y);
  const first = Math.floor(Math.min(...heights));
  const rows = Array.from({ length: Math.floor(Math.max(...heights)) - first + 1 }, (): number[] => []);
  polygon.forEach(([ax, ay], index) => {
    const [bx, by] = polygon[(index + 1) % polygon.length];
    for (let y = Math.floor(Math.min(ay, by)); y <= Math.max(ay, by); y++) rows[y - first].push(ax, ay, bx, by);
  });
  return maskWhere(positions.length / 2, (point) => {
    const x = left + positions[2 * point] * scaleX;
    const y = top + positions[2 * point + 1] * scaleY;
    if (!(y >= first && y < first + rows.length)) return false;
    const edges = rows[Math.floor(y) - first];
    let inside = false;
    for (let at = 0; at < edges.length; at += 4) {
      const ay = edges[at + 1];
      const by = edges[at + 3];
      if (ay > y !== by > y && x < edges[at] + ((y - ay) / (by - ay)) * (edges[at + 2] - edges[at])) inside = !inside;
    }
    return inside;
  });
}

/** The nearest point, if one is within `reach`. */
export function nearestPoint(
  [x, y]: Point,
  reach: number,
  positions: Float32Array,
  projection: Projection,
  among?: Mask,
): number | undefined {
  const { left, top, scaleX, scaleY } = projection;
  let nearest: number | undefined;
  let least = reach * reach;
  for (let point = 0; point < positions.length / 2; point++) {
    const across = left + positions[2 * point] * scaleX - x;
    const down = top + positions[2 * point + 1] * scaleY - y;
    const squared = across * across + down * down;
    if (squared < least && (!among || among[point])) [nearest, least] = [point, squared];
  }
  return nearest;
}
