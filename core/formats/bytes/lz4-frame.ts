// LZ4 frames, as Python's lz4.frame reads and writes them. Only lz4-napi's frame functions speak this format.
import { BoxwoodError } from '../../base/errors.ts';
import { lazyPackage } from '../../base/lazy-package.ts';
import type { ByteWriter } from './byte-writer.ts';

const lz4 = lazyPackage<typeof import('lz4-napi')>('lz4-napi');

const MAX_FRAME_CONTENT_BYTES = 64 << 20;
/** Compressing less than this saves next to nothing, and takes longer than making the record did. */
const SMALLEST_COMPRESSED_BYTES = 512;

const MAGIC = 0x184d2204;
/** The magic, flags for independent blocks of up to 64 KiB, and the checksum of the flags. */
const HEADER = Uint8Array.of(0x04, 0x22, 0x4d, 0x18, 0x60, 0x40, 0x82);
const END_MARK = new Uint8Array(4);
const STORED_RAW = 0x80000000;
const HAS_BLOCK_CHECKSUMS = 0x10;
const HAS_CONTENT_SIZE = 0x08;
/** No LZ4 sequence expands more than this. */
const GREATEST_RATIO = 255;

/** Appends a frame around whatever `writeContent` appends. */
export function writeLz4Frame(out: ByteWriter, writeContent: () => void): void {
  const frameStart = out.length;
  out.append(HEADER);
  out.append(END_MARK); // Room for the block's size.
  const contentStart = out.length;
  writeContent();
  const size = out.length - contentStart;
  if (size > MAX_FRAME_CONTENT_BYTES) throw tooLarge();
  if (size < SMALLEST_COMPRESSED_BYTES) {
    out.bytes.writeUInt32LE(STORED_RAW + size, contentStart - 4);
    out.append(END_MARK);
  } else {
    const frame = lz4().compressFrameSync(out.bytes.subarray(contentStart, out.length));
    out.length = frameStart;
    out.append(frame);
  }
}

export function isLz4Frame(bytes: Buffer): boolean {
  return bytes.length > HEADER.length && bytes.readUInt32LE(0) === MAGIC;
}

export function readLz4Frame(frame: Buffer): Buffer {
  if (!isLz4Frame(frame)) throw new BoxwoodError('corrupt', 'the record is not an LZ4 frame');
  if (greatestContentBytes(frame) > MAX_FRAME_CONTENT_BYTES) throw tooLarge();
  const { decompressFrameSync } = lz4();
  try {
    return decompressFrameSync(frame);
  } catch (cause) {
    throw new BoxwoodError('corrupt', 'the LZ4 frame is damaged', {}, { cause });
  }
}

/** From the sizes of the blocks, because the size that a frame declares may be absent or false. */
function greatestContentBytes(frame: Buffer): number {
  const flags = frame[4];
  const blockLimit = 1 << (8 + 2 * ((frame[5] >> 4) & 7));
  let total = 0;
  for (let offset = HEADER.length + (flags & HAS_CONTENT_SIZE ? 8 : 0); offset + 4 <= frame.length;) {
    const word = frame.readUInt32LE(offset);
    if (word === 0) return total;
    const size = word % STORED_RAW;
    total += word >= STORED_RAW ? size : Math.min(blockLimit, size * GREATEST_RATIO);
    offset += 4 + size + (flags & HAS_BLOCK_CHECKSUMS ? 4 : 0);
  }
  throw new BoxwoodError('corrupt', 'the LZ4 frame is cut short');
}

function tooLarge(): BoxwoodError {
  return new BoxwoodError('limit-exceeded', `the record is larger than ${MAX_FRAME_CONTENT_BYTES >> 20} MiB`);
}
