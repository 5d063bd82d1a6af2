import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { Random } from '../../core/base/random.ts';

/** A picture of soft blotches with some grain, different for each seed, as a sharp pipeline. */
export function blotches(seed, width = 240, height = 180) {
  const random = new Random(seed);
  const waves = Array.from({ length: 12 }, () => ({
    across: (random.normal() * 14) / width,
    down: (random.normal() * 14) / height,
    phase: random.fraction() * 7,
  }));
  const pixels = new Uint8ClampedArray(width * height * 3);
  for (let at = 0; at < width * height; at++) {
    const [x, y] = [at % width, Math.floor(at / width)];
    const levels = waves.map(({ across, down, phase }) => Math.sin(across * x + down * y + phase));
    const grey = 128 + 18 * levels.slice(3).reduce((sum, level) => sum + level) + 3 * random.normal();
    for (let channel = 0; channel < 3; channel++) pixels[3 * at + channel] = grey + 25 * levels[channel];
  }
  return sharp(pixels, { raw: { width, height, channels: 3 } });
}

export const jpegOf = (seed, ...size) =>
  blotches(seed, ...size)
    .jpeg({ quality: 92 })
    .toBuffer();

/** Rectangles of `{ x, y, width, height, colour }` on a background, as a sharp pipeline. Colours are RGBA. */
export function rectangles(shapes, { side = 400, background = [255, 255, 255, 255] } = {}) {
  const pixels = Buffer.alloc(side * side * 4, Buffer.from(background));
  for (const { x, y, width, height, colour = [0, 0, 0, 255] } of shapes) {
    for (let row = y; row < y + height; row++) {
      pixels.fill(Buffer.from(colour), 4 * (row * side + x), 4 * (row * side + x + width));
    }
  }
  return sharp(pixels, { raw: { width: side, height: side, channels: 4 } });
}

export async function halfSizeCopy(bytes) {
  const { width, height } = await sharp(bytes).metadata();
  const half = sharp(bytes, { ignoreIcc: true }).resize(width >> 1, height >> 1, { fit: 'fill' });
  return half.flatten({ background: 'white' }).jpeg().toBuffer();
}

export function coarseCopy(bytes) {
  return sharp(bytes, { ignoreIcc: true }).flatten({ background: 'white' }).jpeg({ quality: 40 }).toBuffer();
}

/** `files` maps names to bytes, or to promises of them. */
export async function writeFiles(folder, files) {
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), await bytes);
  }
  return folder;
}
