// A photo's pixels, as a model takes them.
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import { asBuffer } from '../bytes/byte-source.ts';
import { whatItIs } from '../bytes/why-unknown.ts';
import { photoFormat, readPhotoHeader } from './photo-header.ts';
import { sharp } from './sharp.ts';

export const DECODED_FORMATS = ['jpeg', 'png', 'webp', 'gif', 'tiff', 'avif'];
/** Pillow refuses more. A progressive JPEG or an interlaced PNG is held whole, at up to 8 bytes a pixel. */
export const MAX_PIXELS = 178_956_970;

export interface PhotoSize {
  width: number;
  height: number;
}

export interface Pixels extends PhotoSize {
  /** Red, green and blue for each pixel, row by row. */
  rgb: Uint8Array;
}

export interface Decoding {
  /** Converts to sRGB by the photo's colour profile. */
  appliesProfile?: boolean;
  /** Shows white through what is transparent. */
  onWhite?: boolean;
}

/** Throws for whatever can be told without decoding. */
export function requireSoundPhoto(file: Uint8Array): void {
  const bytes = asBuffer(file);
  if (bytes.length === 0) throw new BoxwoodError('empty-input', 'the photo has no bytes');
  const format = photoFormat(bytes);
  if (!format) throw new BoxwoodError('unknown-format', whatItIs(bytes.subarray(0, 1024)) ?? 'this is not a photo');
  const { width = 0, height = 0, isCut, isExotic } = readPhotoHeader(bytes, format);
  if (!DECODED_FORMATS.includes(format) || isExotic) {
    const reason = `${isExotic ? 'this kind of ' : ''}${format.toUpperCase()} cannot be decoded; save the photo as JPEG or PNG`;
    throw new BoxwoodError('unsupported-format', reason);
  }
  if (width * height > MAX_PIXELS) {
    const reason = `the photo claims ${formatCount(width)} by ${formatCount(height)} pixels; the limit is ${formatCount(MAX_PIXELS)} in all`;
    throw new BoxwoodError('limit-exceeded', reason);
  }
  if (isCut) throw new BoxwoodError('truncated', 'the photo is cut short');
}

/**
 * The first frame, turned upright by its EXIF tag. Alpha is dropped and colour profiles are ignored, which gives the
 * values that Pillow and OpenCV give, and so those that models were trained on.
 */
export async function decodePixels(file: Uint8Array, { appliesProfile, onWhite }: Decoding = {}): Promise<Pixels> {
  requireSoundPhoto(file);
  try {
    const options = { failOn: 'error', limitInputPixels: MAX_PIXELS, autoOrient: true } as const;
    const image = sharp(asBuffer(file), { ...options, ignoreIcc: !appliesProfile });
    const { space, hasAlpha } = await image.metadata();
    const isInk = !appliesProfile && space === 'cmyk';
    const isBlended = onWhite && hasAlpha && !isInk;
    if (!isBlended) image.removeAlpha();
    if (isInk) image.pipelineColourspace('cmyk').toColourspace('cmyk');
    const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
    return {
      width: info.width,
      height: info.height,
      rgb: isInk ? rgbOfInk(data) : isBlended ? rgbOnWhite(data) : data,
    };
  } catch (cause) {
    // libvips keeps one error text for all threads, so its text may be another photo's.
    throw new BoxwoodError('corrupt', 'the photo is damaged, and cannot be decoded', {}, { cause });
  }
}

/** By Pillow's plain formula. sharp would take a printer's profile, and be some twelve levels off. */
function rgbOfInk(cmyk: Uint8Array): Uint8Array {
  const rgb = new Uint8Array((cmyk.length / 4) * 3);
  for (let from = 0, to = 0; from < cmyk.length; from += 4) {
    const light = 255 - cmyk[from + 3];
    for (let ink = from; ink < from + 3; ink++) rgb[to++] = light - Math.round((cmyk[ink] * light) / 255);
  }
  return rgb;
}

/** Rounded as Pillow does. sharp's `flatten` truncates. */
function rgbOnWhite(rgba: Uint8Array): Uint8Array {
  const rgb = new Uint8Array((rgba.length / 4) * 3);
  for (let from = 0, to = 0; from < rgba.length; from += 4) {
    const alpha = rgba[from + 3];
    for (let level = from; level < from + 3; level++) rgb[to++] = 255 - Math.round(((255 - rgba[level]) * alpha) / 255);
  }
  return rgb;
}
