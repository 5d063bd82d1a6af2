// Resizing exactly as models' own pipelines do. sharp is a level or more off, which moves DETR's features by a quarter.
import type { PhotoSize, Pixels } from './pixels.ts';

const FILTERS = {
  bilinear: { support: 1, weigh: (x: number): number => Math.max(0, 1 - x) },
  bicubic: {
    support: 2,
    weigh: (x: number): number =>
      x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? -0.5 * (((x - 5) * x + 8) * x - 4) : 0,
  },
};

export type Filter = keyof typeof FILTERS;

const FRACTION_BITS = 22;
const HALF = 1 << (FRACTION_BITS - 1);

/** The source pixels that make one output pixel. */
interface Taps {
  first: number;
  weights: Int32Array;
}

/** For each output pixel, the shares of the source pixels from `first` on. */
export function pillowShares(from: number, to: number, filter: Filter): { first: number; shares: number[] }[] {
  const ratio = from / to;
  const stretch = Math.max(ratio, 1);
  const { support, weigh } = FILTERS[filter];
  return Array.from({ length: to }, (_, index) => {
    const centre = (index + 0.5) * ratio;
    const first = Math.max(0, Math.trunc(centre - support * stretch + 0.5));
    const length = Math.min(from, Math.trunc(centre + support * stretch + 0.5)) - first;
    const raw = Array.from({ length }, (_, tap) => weigh(Math.abs((first + tap - centre + 0.5) * (1 / stretch))));
    const sum = raw.reduce((total, weight) => total + weight, 0);
    return { first, shares: raw.map((weight) => weight / sum) };
  });
}

function tapsOf(from: number, to: number, filter: Filter): Taps[] {
  return pillowShares(from, to, filter).map(({ first, shares }) => {
    const fixed = shares.map((share) => share * (1 << FRACTION_BITS));
    return { first, weights: Int32Array.from(fixed, (weight) => weight + (weight < 0 ? -0.5 : 0.5)) };
  });
}

/** Pillow's `Image.resize`: one axis at a time, rounded to bytes each time. The order is that of Pillow 13. */
export function resizeLikePillow(pixels: Pixels, { width, height }: PhotoSize, filter: Filter): Pixels {
  const across = (from: Pixels): Pixels =>
    width === from.width ? from : resizeRows(from, tapsOf(from.width, width, filter));
  const down = (from: Pixels): Pixels =>
    height === from.height ? from : resizeColumns(from, tapsOf(from.height, height, filter));
  const isDownFirst = pixels.height - height > Math.max(0, 2 * (pixels.width - width));
  return isDownFirst ? across(down(pixels)) : down(across(pixels));
}

function resizeRows({ width, height, rgb }: Pixels, taps: Taps[]): Pixels {
  const resized = new Uint8ClampedArray(taps.length * height * 3);
  for (let row = 0, to = 0; row < height; row++) {
    for (const { first, weights } of taps) {
      let red = HALF;
      let green = HALF;
      let blue = HALF;
      for (let tap = 0, from = (row * width + first) * 3; tap < weights.length; tap++) {
        red += rgb[from++] * weights[tap];
        green += rgb[from++] * weights[tap];
        blue += rgb[from++] * weights[tap];
      }
      resized[to++] = red >> FRACTION_BITS;
      resized[to++] = green >> FRACTION_BITS;
      resized[to++] = blue >> FRACTION_BITS;
    }
  }
  return { width: taps.length, height, rgb: new Uint8Array(resized.buffer) };
}

function resizeColumns({ width, rgb }: Pixels, taps: Taps[]): Pixels {
  const length = width * 3;
  const [resized, sums] = [new Uint8ClampedArray(taps.length * length), new Int32Array(length)];
  taps.forEach(({ first, weights }, row) => {
    sums.fill(HALF);
    for (let tap = 0; tap < weights.length; tap++) {
      const [weight, from] = [weights[tap], (first + tap) * length];
      for (let index = 0; index < length; index++) sums[index] += rgb[from + index] * weight;
    }
    for (let index = 0; index < length; index++) resized[row * length + index] = sums[index] >> FRACTION_BITS;
  });
  return { width, height: taps.length, rgb: new Uint8Array(resized.buffer) };
}

export function cropPixels(
  pixels: Pixels,
  corner: { left: number; top: number },
  { width, height }: PhotoSize,
): Pixels {
  const rgb = new Uint8Array(width * height * 3);
  for (let row = 0; row < height; row++) {
    const start = ((corner.top + row) * pixels.width + corner.left) * 3;
    rgb.set(pixels.rgb.subarray(start, start + width * 3), row * width * 3);
  }
  return { width, height, rgb };
}

/** A plane of floats for each of red, green and blue. `valueOf` maps a level to what the model takes. */
export function planesOfPixels({ rgb }: Pixels, valueOf: (level: number, channel: number) => number): Float32Array {
  const [planes, area] = [new Float32Array(rgb.length), rgb.length / 3];
  for (let channel = 0; channel < 3; channel++) {
    const values = Float32Array.from({ length: 256 }, (_, level) => valueOf(level, channel));
    for (let pixel = 0; pixel < area; pixel++) planes[channel * area + pixel] = values[rgb[pixel * 3 + channel]];
  }
  return planes;
}

/** One channel by torch's bilinear `interpolate`: in floats, without antialiasing, at positions rounded to float32. */
export function interpolateLikeTorch(pixels: Pixels, channel: number, size: PhotoSize): Float32Array {
  const placesOf = (from: number, to: number): { low: number; high: number; share: number }[] =>
    Array.from({ length: to }, (_, index) => {
      const place = Math.max(0, Math.fround((index + 0.5) * Math.fround(from / to) - 0.5));
      const low = Math.min(Math.floor(place), from - 1);
      return { low, high: Math.min(low + 1, from - 1), share: place - low };
    });
  const { rgb, width } = pixels;
  const [plane, columns] = [new Float32Array(size.width * size.height), placesOf(width, size.width)];
  let to = 0;
  for (const row of placesOf(pixels.height, size.height)) {
    const [upper, lower] = [row.low * width * 3 + channel, row.high * width * 3 + channel];
    for (const { low, high, share } of columns) {
      const above = rgb[upper + low * 3] * (1 - share) + rgb[upper + high * 3] * share;
      const below = rgb[lower + low * 3] * (1 - share) + rgb[lower + high * 3] * share;
      plane[to++] = above * (1 - row.share) + below * row.share;
    }
  }
  return plane;
}
