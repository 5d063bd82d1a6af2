// Decoding within a limit of memory.
import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_PIXELS } from '../../formats/photos/pixels.ts';
import { sharp } from '../../formats/photos/sharp.ts';
import { planesOf, type Planes, type Size } from './planes.ts';

/** Larger photos are decoded one at a time, whatever the number of threads. */
const LARGE_PIXELS = 32_000_000;
const WAIT_MS = 20;

/** Shared by the threads of a scan. */
export function newLargePhotoLock(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4));
}

/** As stored. Undefined if the header cannot be read. */
export function storedSize(bytes: Buffer): Promise<Size | undefined> {
  return sharp(bytes, { failOn: 'error', limitInputPixels: false })
    .metadata()
    .catch(() => undefined);
}

export interface DecodeRequest {
  stored: Size;
  /** The result is upright, and is shrunk to a square of this side. */
  side: number;
  /** A photo whose longer side is at most this keeps its size. */
  wholeUpTo: number;
  /** Keeps the photo's shape, inside the square, and shrinks with more care. */
  isFine: boolean;
  /** Whether a decoder's warning counts as a failure. */
  isStrict?: boolean;
  lock: Int32Array;
}

/**
 * The first frame, shrunk. Undefined if it cannot be decoded; libvips keeps one error text for all threads, so the text
 * is of no use. Colour profiles are ignored, as Pillow ignores them, since copies often lose theirs.
 */
export async function decode(bytes: Buffer, request: DecodeRequest): Promise<Planes | undefined> {
  const { stored, side, wholeUpTo, isFine, isStrict, lock } = request;
  const failOn = isStrict ? 'warning' : 'error';
  const image = sharp(bytes, { failOn, limitInputPixels: MAX_PIXELS, ignoreIcc: true, autoOrient: true });
  const isLarge = stored.width * stored.height > LARGE_PIXELS;
  while (isLarge && Atomics.compareExchange(lock, 0, 0, 1) !== 0) await sleep(WAIT_MS);
  try {
    const isResized = Math.max(stored.width, stored.height) > wholeUpTo;
    if (isResized)
      image.resize(side, side, isFine ? { fit: 'inside', fastShrinkOnLoad: false } : { fit: 'fill', kernel: 'linear' });
    const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
    return planesOf(data, info);
  } catch {
    return undefined;
  } finally {
    if (isLarge) Atomics.store(lock, 0, 0);
  }
}
