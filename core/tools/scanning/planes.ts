// Small pictures as planes of luma, chroma and opacity.

export interface Size {
  width: number;
  height: number;
}

export function square(side: number): Size {
  return { width: side, height: side };
}

export interface Plane extends Size {
  values: Uint8Array | Uint8ClampedArray | Float32Array;
  /** The part that the picture covers, if the plane is padded. */
  extent?: Size;
}

/** The colours are those seen on a white page. */
export interface Planes {
  luma: Plane;
  blue: Plane;
  red: Plane;
  /** Absent if the picture is opaque. */
  alpha?: Plane;
}

/** From rows of RGB or RGBA, by JPEG's formula. */
export function planesOf(pixels: Uint8Array, { width, height }: Size): Planes {
  const count = width * height;
  const channels = pixels.length / count;
  const [luma, blue, red, alpha] = Array.from({ length: 4 }, () => new Uint8ClampedArray(count));
  let isOpaque = true;
  for (let index = 0, at = 0; index < count; index++, at += channels) {
    alpha[index] = channels === 4 ? pixels[at + 3] : 255;
    isOpaque &&= alpha[index] >= 254;
    const opacity = alpha[index] / 255;
    const y = 0.299 * pixels[at] + 0.587 * pixels[at + 1] + 0.114 * pixels[at + 2];
    luma[index] = 255 + (y - 255) * opacity;
    blue[index] = 128 + 0.564 * (pixels[at + 2] - y) * opacity;
    red[index] = 128 + 0.713 * (pixels[at] - y) * opacity;
  }
  const plane = (values: Uint8ClampedArray): Plane => ({ width, height, values });
  return { luma: plane(luma), blue: plane(blue), red: plane(red), alpha: isOpaque ? undefined : plane(alpha) };
}

/**
 * Each new pixel is the mean of the area that it covers, widened by `spread` new pixels to each side. A size that is
 * not whole makes the last pixels narrower.
 */
export function resample(plane: Plane, size: Size, spread = 0): Plane {
  const [width, height] = [Math.ceil(size.width), Math.ceil(size.height)];
  const { values: source, extent = plane } = plane;
  const rows = new Float32Array(plane.width * height);
  forEachOverlap(extent.height, size.height, spread, (from, to, weight) => {
    const [start, target] = [from * plane.width, to * plane.width];
    for (let x = 0, end = plane.width; x < end; x++) rows[target + x] += weight * source[start + x];
  });
  const values = new Float32Array(width * height);
  forEachOverlap(extent.width, size.width, spread, (from, to, weight) => {
    for (let y = 0, stride = plane.width; y < height; y++) values[y * width + to] += weight * rows[y * stride + from];
  });
  return { width, height, values };
}

/** Nearest-neighbour resizing. Each new pixel is the old one at `phase` of its area: 0 in OpenCV, 0.5 in Pillow. */
export function pickPixels(plane: Plane, { width, height }: Size, phase: number): Plane {
  const values = new Uint8ClampedArray(width * height);
  const columns = Uint32Array.from({ length: width }, (_, x) => ((x + phase) * plane.width) / width);
  for (let y = 0; y < height; y++) {
    const start = Math.floor(((y + phase) * plane.height) / height) * plane.width;
    for (let x = 0; x < width; x++) values[y * width + x] = plane.values[start + columns[x]];
  }
  return { width, height, values };
}

function forEachOverlap(
  oldLength: number,
  newLength: number,
  spread: number,
  add: (from: number, to: number, weight: number) => void,
): void {
  const scale = oldLength / newLength;
  for (let to = 0; to < newLength; to++) {
    const start = Math.max(0, (to - spread) * scale);
    const end = Math.min(oldLength, (to + 1 + spread) * scale);
    for (let from = Math.floor(start); from < end; from++) {
      add(from, to, (Math.min(end, from + 1) - Math.max(start, from)) / (end - start));
    }
  }
}

export function meanOf({ values }: Plane): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum / values.length;
}

/** The root mean square of the differences. */
export function distanceBetween(first: Plane['values'], second: Plane['values']): number {
  let sum = 0;
  for (let at = 0; at < first.length; at++) sum += (first[at] - second[at]) ** 2;
  return Math.sqrt(sum / first.length);
}
