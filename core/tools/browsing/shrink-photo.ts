// A photo as a browser can show it: upright, and no larger than asked.
import { BoxwoodError } from '../../base/errors.ts';
import { sharp } from '../../formats/photos/sharp.ts';
import type { PhotoShape } from './photo-shape.ts';

/** Lower than a scan's limit, since several are decoded at once. */
const MOST_PIXELS = 128_000_000;
/** A larger photo would take the window more than 150 MB. */
const LONGEST_SIDE = 6144;
const BROWSER_FORMATS = ['jpeg', 'png', 'webp', 'gif'];

export interface ShownPhoto {
  bytes: Uint8Array;
  /** Such as `image/jpeg`. */
  type: string;
  shape: PhotoShape;
}

/** With a `side` of 0 the file itself, where that will do. What there is of a cut photo is shown. */
export async function shrinkPhoto(file: Buffer, side: number): Promise<ShownPhoto> {
  try {
    const photo = sharp(file, { failOn: 'none', limitInputPixels: MOST_PIXELS, autoOrient: true });
    const { width, height, orientation = 1, format } = await photo.metadata();
    const shape = { width, height, orientation };
    const isPlain = BROWSER_FORMATS.includes(format) && orientation === 1 && Math.max(width, height) <= LONGEST_SIDE;
    if (side === 0 && isPlain) return { bytes: file, type: `image/${format}`, shape };
    const bytes = await photo
      .resize(side || LONGEST_SIDE, side || LONGEST_SIDE, { fit: 'inside', withoutEnlargement: true })
      .flatten({ background: 'white' })
      .jpeg({ quality: side ? 82 : 95, optimiseCoding: false })
      .toBuffer();
    return { bytes, type: 'image/jpeg', shape };
  } catch (cause) {
    throw new BoxwoodError('corrupt', 'it is damaged, too large, or in a format that cannot be shown', {}, { cause });
  }
}
