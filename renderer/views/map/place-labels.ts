import type { ClusterLabel } from '../../../core/tools/browsing/map/browsed-map.ts';

const HEIGHT = 20;
const GAP = 10;
/** The same words are not shown twice within this distance. */
const ECHO_PX = 240;
/** How far a label may reach past the map's edge. */
const OVERHANG = 20;

export interface PlacedLabel<Label> {
  label: Label;
  /** Its middle, in pixels from the map's. */
  x: number;
  y: number;
}

/** Each doubling of the zoom brings a finer level. Where two would collide the earlier stays, wherever the map is moved. */
export function placeLabels<Label extends ClusterLabel & { width: number }>(
  labels: readonly Label[],
  { zoom, scaleX, scaleY }: { zoom: number; scaleX: number; scaleY: number },
): PlacedLabel<Label>[] {
  const placed: PlacedLabel<Label>[] = [];
  for (const label of labels) {
    if (label.level > Math.log2(zoom) + 0.5) continue;
    const farthest = scaleX + OVERHANG - label.width / 2;
    const [x, y] = [Math.max(-farthest, Math.min(farthest, label.x * scaleX)), label.y * scaleY];
    const isInTheWay = (other: PlacedLabel<Label>): boolean =>
      other.label.text === label.text
        ? Math.hypot(other.x - x, other.y - y) < ECHO_PX + label.width
        : Math.abs(other.y - y) < HEIGHT + GAP / 2 &&
          Math.abs(other.x - x) < (other.label.width + label.width) / 2 + GAP;
    if (!placed.some(isInTheWay)) placed.push({ label, x, y });
  }
  return placed;
}
