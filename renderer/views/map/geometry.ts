export type Point = [x: number, y: number];

/** By the even-odd rule. */
export function isInside([x, y]: Point, polygon: readonly Point[]): boolean {
  let inside = false;
  for (let index = 0, previous = polygon.length - 1; index < polygon.length; previous = index++) {
    const [[ax, ay], [bx, by]] = [polygon[index], polygon[previous]];
    if (ay > y !== by > y && x < ax + ((y - ay) / (by - ay)) * (bx - ax)) inside = !inside;
  }
  return inside;
}

/** The nearest of `count` points, if one is within `reach`. */
export function nearestPoint(
  [x, y]: Point,
  count: number,
  pointAt: (index: number) => Point,
  reach: number,
): number | undefined {
  let nearest: number | undefined;
  for (let index = 0; index < count; index++) {
    const [px, py] = pointAt(index);
    const distance = Math.hypot(px - x, py - y);
    if (distance < reach) [nearest, reach] = [index, distance];
  }
  return nearest;
}
