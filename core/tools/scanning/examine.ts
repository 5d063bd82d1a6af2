// What one file's bytes hold.
import { blockMeans } from '../../formats/photos/jpeg-blocks.ts';
import { readPlainJpeg } from '../../formats/photos/plain-jpeg.ts';
import { readPhotoHeader } from '../../formats/photos/photo-header.ts';
import { DECODED_FORMATS, MAX_PIXELS } from '../../formats/photos/pixels.ts';
import { decode, storedSize } from './decode.ts';
import type { Planes } from './planes.ts';
import type { Problem } from './problems.ts';
import { hashOf, SKETCH_SOURCE, thumbnailOf } from './sketch.ts';

export interface Picture {
  format?: string;
  width?: number;
  height?: number;
  problem?: Problem;
  /** As in `PhotoHeader`. */
  step?: number;
  /** Both are absent if it was not decoded. */
  hash?: Uint8Array;
  thumbnail?: Uint8Array;
}

export async function examine(bytes: Buffer, format: string | undefined, lock: Int32Array): Promise<Picture> {
  if (bytes.length === 0) return { problem: 'empty-file' };
  if (format === undefined || format === 'svg') return { format, problem: 'not-a-photo' };
  const { isCut, isExotic, step, ...header } = readPhotoHeader(bytes, format);
  const isDecoded = DECODED_FORMATS.includes(format) && !isExotic;
  const { width, height } = header.width === undefined && isDecoded ? ((await storedSize(bytes)) ?? header) : header;
  const facts = { format, width, height, step };
  if ((width ?? 0) * (height ?? 0) > MAX_PIXELS) return { ...facts, problem: 'too-large' };
  if (isCut) return { ...facts, problem: 'truncated' };
  if (!isDecoded) return facts;
  if (!width || !height) return { ...facts, problem: 'undecodable' };

  const request = { stored: { width, height }, ...SKETCH_SOURCE, lock };
  const clean = (format === 'jpeg' && plainJpegPlanes(bytes)) || (await decode(bytes, { ...request, isStrict: true }));
  const planes = clean ?? (await decode(bytes, request));
  if (!planes) return { ...facts, problem: 'undecodable' };
  if (!clean && format === 'jpeg' && endsInFiller(planes)) return { ...facts, problem: 'truncated' };
  return { ...facts, hash: hashOf(planes), thumbnail: thumbnailOf(planes) };
}

/** Below this side, blocks are too coarse for a sketch. */
const SMALLEST_BY_BLOCKS = 160;
const NO_COLOUR = { width: 1, height: 1, values: Uint8Array.of(128) };

function plainJpegPlanes(bytes: Buffer): Planes | undefined {
  const jpeg = readPlainJpeg(bytes);
  if (!jpeg || Math.min(jpeg.width, jpeg.height) < SMALLEST_BY_BLOCKS) return undefined;
  const [luma, blue = NO_COLOUR, red = NO_COLOUR] = blockMeans(jpeg) ?? [];
  return luma && { luma, blue, red };
}

/** If the data stop before the end marker, libjpeg only warns, and paints the rest grey. Rotation moves that corner. */
function endsInFiller({ luma, blue, red }: Planes): boolean {
  const { width, height } = luma;
  const isFiller = (at: number): boolean => [luma, blue, red].every(({ values }) => values[at] === 128);
  return [0, width - 1, (height - 1) * width, height * width - 1].some(isFiller);
}
