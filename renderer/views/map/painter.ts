// Draws any number of points without a GPU. Each pixel keeps its topmost point, so only that one pass grows with the count.
import type { Colouring } from '../../../core/tools/browsing/map/colouring.ts';
import type { Mask } from '../../../core/tools/browsing/map/point-set.ts';
import type { Projection } from './geometry.ts';

export type Rgb = readonly number[];

/** From the bottom up. */
const [LEFT_OUT, FADED, BEHIND, PLAIN, MARKED] = [1, 2, 3, 4, 5];
const OPACITY = [0, 0.14, 0.2, 0.6, 0.88, 1];
/** Pixels round the canvas, so that a dot at its edge needs no clipping. */
const RIM = 16;
/** About the share of the canvas that the dots would cover if none overlapped. */
const INK = 0.14;
const LARGEST_RADIUS = 4.5;
/** More marks than this are not enlarged, since they would hide each other. */
const MOST_ENLARGED = 3000;

/** For each point: its layer, a number that settles without bias which point a pixel shows, and its legend entry. */
export function stackingOf(
  count: number,
  { colouring, kept, lit, marked }: { colouring?: Colouring; kept?: Mask; lit?: Mask; marked?: Mask },
): Int32Array {
  const layers = colouring?.entries.map(({ kind }) => (kind === 'missing' || kind === 'other' ? BEHIND : PLAIN)) ?? [
    PLAIN,
  ];
  const [keys, codes] = [new Int32Array(count), colouring?.codes];
  for (let point = 0; point < count; point++) {
    const code = codes ? codes[point] : 0;
    let layer = layers[code];
    if (kept && !kept[point]) layer = LEFT_OUT;
    else if (marked?.[point] && (!lit || lit[point])) layer = MARKED;
    else if (lit ? !lit[point] : marked) layer = FADED;
    keys[point] = (layer << 27) | ((Math.imul(point, 0x9e3779b1) >>> 13) << 8) | code;
  }
  return keys;
}

export interface Inks {
  background: Rgb;
  /** For what the filter leaves out. */
  faint: Rgb;
  /** Round marked points. */
  casing: Rgb;
  entries: Rgb[];
}

export class Painter {
  readonly #pen: CanvasRenderingContext2D;
  #image = new ImageData(1, 1);
  #top = new Int32Array();
  #counts = new Uint32Array();
  #occupied = new Int32Array();

  constructor(canvas: HTMLCanvasElement) {
    this.#pen = canvas.getContext('2d', { alpha: false, willReadFrequently: true }) as CanvasRenderingContext2D;
  }

  /** The size and the projection are in CSS pixels, each of which is `ratio` of the canvas's. */
  paint(
    positions: Float32Array,
    keys: Int32Array,
    inks: Inks,
    view: Projection & { width: number; height: number; ratio: number },
  ): void {
    const { ratio } = view;
    this.#resize(Math.round(view.width * ratio), Math.round(view.height * ratio));
    const { width, height, data } = this.#image;
    const [top, counts, occupied] = [this.#top.fill(0), this.#counts.fill(0), this.#occupied];
    const inSight = gather(positions, keys, top, counts, width, height, {
      left: view.left * ratio + RIM,
      top: view.top * ratio + RIM,
      scaleX: view.scaleX * ratio,
      scaleY: view.scaleY * ratio,
    });
    const inLayer = new Int32Array(MARKED + 1);
    let used = 0;
    for (let pixel = 0; pixel < top.length; pixel++) {
      if (top[pixel] === 0) continue;
      occupied[used++] = pixel;
      inLayer[top[pixel] >> 27]++;
    }
    new Uint32Array(data.buffer).fill(new Uint32Array(Uint8Array.of(...inks.background, 255).buffer)[0]);

    const radius = Math.min(LARGEST_RADIUS * ratio, Math.sqrt((INK * width * height) / (Math.PI * inSight)));
    // Where dots are single pixels, strength shows how many points lie there.
    const crowd = radius < 1 ? (1.5 * inSight) / used : 1;
    const draw = (layer: number, size: number, colour?: Rgb): void => {
      const { offsets, cover } = dotOf(size, width);
      for (let at = 0; at < used; at++) {
        const pixel = occupied[at];
        if (top[pixel] >> 27 !== layer) continue;
        const ink = colour ?? inks.entries[top[pixel] & 255];
        const opacity = layer === MARKED ? 1 : OPACITY[layer] * Math.min(1.12, 0.45 + (0.55 * counts[pixel]) / crowd);
        for (let part = 0; part < offsets.length; part++) {
          const byte = 4 * (pixel + offsets[part]);
          const share = opacity * cover[part];
          data[byte] += (ink[0] - data[byte]) * share;
          data[byte + 1] += (ink[1] - data[byte + 1]) * share;
          data[byte + 2] += (ink[2] - data[byte + 2]) * share;
        }
      }
    };
    for (let layer = LEFT_OUT; layer <= MARKED; layer++) {
      if (inLayer[layer] === 0) continue;
      const size = layer === MARKED && inLayer[layer] <= MOST_ENLARGED ? Math.max(radius, 2.5 * ratio) : radius;
      if (layer === MARKED && size >= 2) draw(layer, size + ratio, inks.casing);
      draw(layer, size, layer === LEFT_OUT ? inks.faint : undefined);
    }
    this.#pen.putImageData(this.#image, -RIM, -RIM);
  }

  #resize(width: number, height: number): void {
    if (this.#image.width === width + 2 * RIM && this.#image.height === height + 2 * RIM) return;
    Object.assign(this.#pen.canvas, { width, height });
    this.#image = new ImageData(width + 2 * RIM, height + 2 * RIM);
    const pixels = this.#image.width * this.#image.height;
    [this.#top, this.#counts, this.#occupied] = [
      new Int32Array(pixels),
      new Uint32Array(pixels),
      new Int32Array(pixels),
    ];
  }
}

/** Fills each pixel's topmost key and count, and returns how many points are in sight. */
function gather(
  positions: Float32Array,
  keys: Int32Array,
  topmost: Int32Array,
  counts: Uint32Array,
  width: number,
  height: number,
  { left, top, scaleX, scaleY }: Projection,
): number {
  let inSight = 0;
  for (let point = 0; point < keys.length; point++) {
    const x = left + positions[2 * point] * scaleX;
    const y = top + positions[2 * point + 1] * scaleY;
    if (!(x >= RIM && x < width - RIM && y >= RIM && y < height - RIM)) continue;
    const pixel = (y | 0) * width + (x | 0);
    topmost[pixel] = Math.max(topmost[pixel], keys[point]);
    counts[pixel]++;
    inSight++;
  }
  return inSight;
}

/** A disc with a soft edge, as offsets in an image of this width. */
function dotOf(radius: number, width: number): { offsets: Int32Array; cover: Float32Array } {
  const [offsets, cover, reach] = [[0], [1], radius < 1 ? 0 : Math.ceil(radius)];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const share = Math.min(1, radius + 0.5 - Math.hypot(x, y));
      if (share < 0.1 || (x === 0 && y === 0)) continue;
      offsets.push(y * width + x);
      cover.push(share);
    }
  }
  return { offsets: Int32Array.from(offsets), cover: Float32Array.from(cover) };
}
