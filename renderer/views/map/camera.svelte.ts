import type { Point, Projection } from './geometry.ts';

const MARGIN = 24;
const POINT_PX = 4;
const MOST_ZOOM = 256;
/** A bar that comes or goes changes the height by less. The points must not move from under the pointer then,
 * nor be covered, so this is also the margin above and below them. */
const SLACK_PX = 40;

/** Which part of the map is in sight. */
export class Camera {
  zoom = $state(1);
  /** The place of the map that is in the middle. */
  #centre = $state.raw<Point>([0, 0]);
  #frame = $state.raw({ width: 0, height: 0 });

  readonly scale = $derived({
    zoom: this.zoom,
    scaleX: Math.max(1, this.#frame.width / 2 - MARGIN) * this.zoom,
    scaleY: Math.max(1, this.#frame.height / 2 - SLACK_PX - POINT_PX) * this.zoom,
  });
  readonly middle: Point = $derived([this.#frame.width / 2, this.#frame.height / 2]);
  readonly projection: Projection = $derived({
    ...this.scale,
    left: this.middle[0] - this.#centre[0] * this.scale.scaleX,
    top: this.middle[1] - this.#centre[1] * this.scale.scaleY,
  });

  resize(width: number, height: number): void {
    if (width !== this.#frame.width || Math.abs(height - this.#frame.height) > SLACK_PX)
      this.#frame = { width, height };
  }

  /** Moves the map by so many pixels, but never out of sight. */
  panBy(right: number, down: number): void {
    const [[x, y], { scaleX, scaleY }] = [this.#centre, this.scale];
    this.#centre = [x - right / scaleX, y - down / scaleY].map((value) => Math.max(-1, Math.min(1, value))) as Point;
  }

  /** The place at this pixel stays there. */
  zoomBy(factor: number, [x, y]: Point = this.middle): void {
    const zoom = Math.min(MOST_ZOOM, Math.max(1, this.zoom * factor));
    const growth = zoom / this.zoom - 1;
    this.zoom = zoom;
    if (zoom === 1) this.#centre = [0, 0];
    else this.panBy((this.middle[0] - x) * growth, (this.middle[1] - y) * growth);
  }
}
