// The few hundred bytes that are kept of each picture: a thumbnail, and a hash of it.
import { Random } from '../../base/random.ts';
import { distanceBetween, meanOf, resample, square, type Plane, type Planes } from './planes.ts';

const LUMA_SIDE = 16;
const CHROMA_SIDE = 4;
const LUMA_BYTES = LUMA_SIDE ** 2;
const THUMBNAIL_BYTES = LUMA_BYTES + 2 * CHROMA_SIDE ** 2;
/** What is decoded for a sketch. At this side, a JPEG of 360 pixels or more is loaded at an eighth of its size. */
export const SKETCH_SOURCE = { side: 40, wholeUpTo: 96, isFine: false };
export const HASH_BYTES = 32;

export function thumbnailOf({ luma, blue, red }: Planes): Uint8Array {
  const thumbnail = new Uint8ClampedArray(THUMBNAIL_BYTES);
  thumbnail.set(resample(luma, square(LUMA_SIDE), 0.5).values);
  thumbnail.set(resample(blue, square(CHROMA_SIDE)).values, LUMA_BYTES);
  thumbnail.set(resample(red, square(CHROMA_SIDE)).values, LUMA_BYTES + CHROMA_SIDE ** 2);
  return new Uint8Array(thumbnail.buffer);
}

/** Root mean square, in levels. It is loose: shrinking a JPEG while it loads moves its edges by a few pixels. */
const MOST_THUMBNAIL_DISTANCE = 14;

export function areAlike(first: Uint8Array, second: Uint8Array): boolean {
  return distanceBetween(first, second) <= MOST_THUMBNAIL_DISTANCE;
}

const HASHED = square(8);
const FEATURES = HASHED.width * HASHED.height + 2;
/** How much of its surroundings is taken from each cell, so that "bright above, dark below" does not rule the hash. */
const SHARPENING = 0.7;
/** A constant feature. It gives a flat picture, whose cells hold only noise, a steady hash. */
const STEADYING = 24;
const BRIGHTNESS_WEIGHT = 0.2;

let directions: Float32Array | undefined;

/**
 * Each bit says on which side of a fixed random plane the picture lies, so the share of differing bits is the angle
 * between two pictures. A DCT hash has bits that are pure noise for any symmetric or plain picture.
 */
export function hashOf({ luma }: Planes): Uint8Array {
  if (!directions) {
    const random = new Random(0);
    directions = Float32Array.from({ length: 8 * HASH_BYTES * FEATURES }, () => random.normal());
  }
  const features = featuresOf(luma);
  const hash = new Uint8Array(HASH_BYTES);
  for (let bit = 0; bit < 8 * HASH_BYTES; bit++) {
    let sum = 0;
    for (let index = 0; index < FEATURES; index++) sum += directions[bit * FEATURES + index] * features[index];
    if (sum > 0) hash[bit >> 3] |= 1 << (bit & 7);
  }
  return hash;
}

function featuresOf(luma: Plane): Float32Array {
  const cells = resample(luma, HASHED, 0.25);
  const [mean, around] = [meanOf(cells), resample(cells, HASHED, 1).values];
  const features = new Float32Array(FEATURES);
  cells.values.forEach((value, index) => (features[index] = value - mean - SHARPENING * (around[index] - mean)));
  features.set([STEADYING, BRIGHTNESS_WEIGHT * (mean - 128)], FEATURES - 2);
  return features;
}
