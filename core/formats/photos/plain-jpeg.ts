// The segments of the commonest kind of JPEG: baseline, upright, grey or YCbCr, in one scan.
import { tiffTag } from './tiff-tag.ts';

export interface JpegComponent {
  /** Its blocks in each coding unit. */
  across: number;
  down: number;
  /** The quantisation step of a block's mean. */
  step: number;
  /** Huffman tables as stored: the counts of codes of 16 lengths, then the symbols. */
  dc: Buffer;
  ac: Buffer;
}

export interface PlainJpeg {
  width: number;
  height: number;
  components: JpegComponent[];
  /** Coding units between restart markers, or 0. */
  restartInterval: number;
  /** From the start of the coded data to the end of the file. */
  data: Buffer;
}

const MARKER = { frame: 0xc0, huffman: 0xc4, scan: 0xda, steps: 0xdb, restart: 0xdd, exif: 0xe1, adobe: 0xee };
const LONGEST_SIDE = 65_500;
const ORIENTATION_TAG = 0x112;

/** Undefined for any other kind, and at the least doubt. */
export function readPlainJpeg(bytes: Buffer): PlainJpeg | undefined {
  try {
    return readSegments(bytes);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function readSegments(bytes: Buffer): PlainJpeg | undefined {
  const steps = new Map<number, number>();
  const tables = new Map<number, Buffer>();
  let frame: Buffer | undefined;
  let restartInterval = 0;
  for (let at = 2; bytes[at] === 0xff;) {
    const [marker, length] = [bytes[at + 1], bytes.readUInt16BE(at + 2)];
    let body = bytes.subarray(at + 4, (at += 2 + length));
    if (body.length !== length - 2) return undefined;
    if (marker === MARKER.scan) {
      const components = frame && componentsOf(frame, body, steps, tables);
      if (!frame || !components) return undefined;
      const [height, width] = [frame.readUInt16BE(1), frame.readUInt16BE(3)];
      const data = bytes.subarray(at);
      return Math.max(width, height) <= LONGEST_SIDE ? { width, height, components, restartInterval, data } : undefined;
    } else if (marker === MARKER.steps) {
      for (; body.length >= 65 && body[0] < 4; body = body.subarray(65)) steps.set(body[0], body[1]);
      if (body.length > 0) return undefined;
    } else if (marker === MARKER.huffman) {
      while (body.length > 0) {
        const end = body.subarray(1, 17).reduce((sum, count) => sum + count, 17);
        if (end > Math.min(body.length, 17 + 256) || body[0] & ~0x13) return undefined;
        tables.set(body[0], body.subarray(1, end));
        body = body.subarray(end);
      }
    } else if (marker === MARKER.frame && !frame) frame = body;
    else if (marker === MARKER.restart && body.length === 2) restartInterval = body.readUInt16BE();
    else if (!isHarmless(marker, body)) return undefined;
  }
  return undefined;
}

function isHarmless(marker: number, body: Buffer): boolean {
  if (marker === MARKER.exif) return body.toString('latin1', 0, 4) !== 'Exif' || isUpright(body.subarray(6));
  if (marker === MARKER.adobe) return body[11] === 1;
  return (marker >= 0xe0 && marker <= 0xef) || marker === 0xfe;
}

function isUpright(tiff: Buffer): boolean {
  return (tiffTag(tiff, ORIENTATION_TAG) ?? 1) <= 1;
}

function componentsOf(
  frame: Buffer,
  scan: Buffer,
  steps: ReadonlyMap<number, number>,
  tables: ReadonlyMap<number, Buffer>,
): JpegComponent[] | undefined {
  const count = frame[5];
  const isWhole =
    frame.length === 6 + 3 * count && scan[0] === count && scan.toString('hex', 1 + 2 * count) === '003f00';
  if (frame[0] !== 8 || (count !== 1 && count !== 3) || !isWhole) return undefined;
  const components: JpegComponent[] = [];
  for (let index = 0; index < count; index++) {
    const [id, sampling, stepTable] = frame.subarray(6 + 3 * index);
    const [scanId, huffman] = scan.subarray(1 + 2 * index);
    const [step, dc, ac] = [steps.get(stepTable), tables.get(huffman >> 4), tables.get(0x10 + (huffman & 15))];
    const samplings = index === 0 && count === 3 ? [0x11, 0x12, 0x21, 0x22] : [0x11];
    if (id !== index + 1 || scanId !== id || !samplings.includes(sampling) || !step || !dc || !ac) return undefined;
    components.push({ across: sampling >> 4, down: sampling & 15, step, dc, ac });
  }
  return components;
}
