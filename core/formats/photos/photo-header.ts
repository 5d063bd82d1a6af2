// What a photo's file says of itself, read without a decoder: its format, its size, and whether all of it is there.
import { photoType } from '../bytes/photo-type.ts';
import { tiffTag } from './tiff-tag.ts';

export interface PhotoHeader {
  /** As stored, before any EXIF rotation. */
  width?: number;
  height?: number;
  isCut?: boolean;
  /** The mean of a JPEG's coarsest quantisation steps, 0 without loss, and absent if unknown. Lower is better. */
  step?: number;
  /** Valid, but coded in a way that sharp does not read. */
  isExotic?: boolean;
}

/** Beside those of `photoType`. */
const OTHER_FORMATS: Record<string, RegExp> = {
  tiff: /^(II[*+]\0|MM\0[*+])/,
  avif: /^.{4}ftyp(avi[fs]|m[is]f1.{4,24}avi[fs])/s,
  heic: /^.{4}ftyp(he[iv][cxms]|m[is]f1)/s,
  bmp: /^BM.{12}[\f(48@l|]\0{3}/s,
  jp2: /^(\0{3}\fjP {2}|\xffO\xffQ)/,
  jxl: /^(\0{3}\fJXL |\xff\n)/,
  pnm: /^P[1-7fF]\s+[#\dW]/,
  psd: /^8BPS/,
  qoi: /^qoif/,
  dds: /^DDS \|/,
  exr: /^v\/1/,
  // eslint-disable-next-line no-control-regex
  ico: /^\0\0\x01\0[^\0]\0/,
  dcm: /^.{128}DICM/s,
  svg: /^(\xef\xbb\xbf)?\s*(<[?!](?!doctype html)[^>]*>\s*)*<svg/i,
};

const EXTENSIONS: Record<string, RegExp> = {
  jpeg: /\.(jpe?g|jpe|jfif?|jif|pjpe?g)$/i,
  png: /\.a?png$/i,
  gif: /\.gif$/i,
  webp: /\.webp$/i,
  tiff: /\.tiff?$/i,
  avif: /\.avif$/i,
  bmp: /\.bmp$/i,
  jp2: /\.(jp2|j2k)$/i,
  jxl: /\.jxl$/i,
  pnm: /\.p[bgpn]m$/i,
  heic: /\.heic$/i,
  svg: /\.svg$/i,
};

export function photoFormat(bytes: Buffer): string | undefined {
  const common = photoType(bytes)?.replace('image/', '');
  if (common) return common;
  const head = bytes.toString('latin1', 0, 1024);
  return Object.keys(OTHER_FORMATS).find((format) => OTHER_FORMATS[format].test(head));
}

export function formatByName(name: string): string | undefined {
  return Object.keys(EXTENSIONS).find((format) => EXTENSIONS[format].test(name));
}

/** Each fills in the header as it goes, and says whether it reached the picture's end. */
const WALKS: Record<string, (bytes: Buffer, header: PhotoHeader) => boolean> = {
  jpeg: walkJpeg,
  png: walkPng,
  gif: walkGif,
  webp: walkWebp,
  bmp: walkBmp,
  tiff: walkTiff,
};

export function readPhotoHeader(bytes: Buffer, format: string): PhotoHeader {
  const header: PhotoHeader = {};
  try {
    header.isCut = WALKS[format]?.(bytes, header) === false;
  } catch (error) {
    // Buffer's methods refuse to read past the end.
    if (!(error instanceof RangeError)) throw error;
    header.isCut = true;
  }
  return header;
}

const JPEG = { end: 0xd9, tables: 0xdb, firstFrame: 0xc0, lastHuffmanFrame: 0xc2, lastFrame: 0xcf };
const JPEG_OTHER_TABLES = [0xc4, 0xc8, 0xcc];
const COARSEST_STEPS = 10;

/** Segments are skipped whole, since one may hold a thumbnail with an end marker of its own. */
function walkJpeg(bytes: Buffer, header: PhotoHeader): boolean {
  for (let at = bytes.indexOf(0xff, 2); at >= 0; at = bytes.indexOf(0xff, at)) {
    const marker = bytes.readUInt8(++at);
    if (marker === JPEG.end) return true;
    // Stuffing, padding and restart markers have no length.
    if (marker < JPEG.firstFrame || marker === 0xff || (marker >= 0xd0 && marker <= 0xd8)) continue;
    if (marker === JPEG.tables && header.step === undefined) {
      const steps = bytes.subarray(at + 4, at + 4 + COARSEST_STEPS);
      const hasWideSteps = bytes[at + 3] >> 4 !== 0;
      header.step = hasWideSteps ? 255 : steps.reduce((sum, step) => sum + step, 0) / COARSEST_STEPS;
    } else if (marker <= JPEG.lastFrame && !JPEG_OTHER_TABLES.includes(marker) && header.width === undefined) {
      header.height = bytes.readUInt16BE(at + 4);
      header.width = bytes.readUInt16BE(at + 6);
      header.isExotic = marker > JPEG.lastHuffmanFrame || bytes[at + 3] === 12;
    }
    at += 1 + bytes.readUInt16BE(at + 1);
  }
  return false;
}

function walkPng(bytes: Buffer, header: PhotoHeader): boolean {
  header.step = 0;
  for (let at = 8; ;) {
    const length = bytes.readUInt32BE(at);
    const type = bytes.toString('latin1', at + 4, at + 8);
    if (type === 'IHDR') [header.width, header.height] = [bytes.readUInt32BE(at + 8), bytes.readUInt32BE(at + 12)];
    // A chunk without a name is damage, which is for the decoder to judge.
    if (type === 'IEND' || (type.length === 4 && !/^[a-z]{4}$/i.test(type))) return true;
    at += 12 + length;
  }
}

const GIF = { extension: 0x21, frame: 0x2c };

/** Many GIFs lack the trailer, and every reader takes them. */
function walkGif(bytes: Buffer, header: PhotoHeader): boolean {
  [header.width, header.height] = [bytes.readUInt16LE(6), bytes.readUInt16LE(8)];
  const paletteBytes = (flags: number): number => (flags & 0x80 ? 3 << ((flags & 7) + 1) : 0);
  let at = 13 + paletteBytes(bytes.readUInt8(10));
  for (let last = 0; at < bytes.length || last !== GIF.frame; at++) {
    last = bytes.readUInt8(at);
    if (last === GIF.frame) at += 11 + paletteBytes(bytes.readUInt8(at + 9));
    else if (last === GIF.extension) at += 2;
    else break;
    while (bytes.readUInt8(at) > 0) at += 1 + bytes[at];
  }
  return true;
}

function walkWebp(bytes: Buffer, header: PhotoHeader): boolean {
  if (bytes.toString('latin1', 12, 16) === 'VP8L') header.step = 0;
  return 8 + bytes.readUInt32LE(4) <= bytes.length;
}

const BMP_OLD_HEADER_BYTES = 12;
const BMP_UNCOMPRESSED = [0, 3];

function walkBmp(bytes: Buffer, header: PhotoHeader): boolean {
  const isOld = bytes.readUInt32LE(14) === BMP_OLD_HEADER_BYTES;
  header.width = isOld ? bytes.readUInt16LE(18) : bytes.readUInt32LE(18);
  header.height = isOld ? bytes.readUInt16LE(20) : Math.abs(bytes.readInt32LE(22));
  const rowBytes = 4 * Math.ceil((header.width * bytes.readUInt16LE(isOld ? 24 : 28)) / 32);
  const isPlain = isOld || BMP_UNCOMPRESSED.includes(bytes.readUInt32LE(30));
  return bytes.readUInt32LE(10) + (isPlain ? rowBytes * header.height : bytes.readUInt32LE(34)) <= bytes.length;
}

const TIFF_COMPRESSION_TAG = 259;
/** None, the fax codes, LZW, JPEG, Deflate and PackBits. */
const TIFF_COMMON_COMPRESSIONS = [1, 2, 3, 4, 5, 7, 8, 32773, 32946];

function walkTiff(bytes: Buffer, header: PhotoHeader): boolean {
  header.isExotic = !TIFF_COMMON_COMPRESSIONS.includes(tiffTag(bytes, TIFF_COMPRESSION_TAG) ?? 1);
  return true;
}
