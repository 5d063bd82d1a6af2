import { crc32 as zlibCrc32, deflateRawSync, inflateRawSync } from 'node:zlib';
import { BoxwoodError } from '../../base/errors.ts';
import { kernels, type DeflateCodec } from '../../native/kernels.ts';

/** Deflate cannot expand by more, so a larger claim is false and nothing is allocated for it. */
const MAX_EXPANSION = 1032;

/** Below this, the fixed header of `deflateFloats` would show in the size. */
const SMALLEST_DENSE_BYTES = 16 << 10;

/** For runtimes without libdeflate. About three times slower. */
export const zlibCodec: DeflateCodec = {
  inflate(source: Uint8Array, target: Uint8Array): boolean {
    try {
      return inflateRawSync(source, { maxOutputLength: Math.max(1, target.length) }).copy(target) === target.length;
    } catch {
      return false;
    }
  },
  deflate(source: Uint8Array, target: Uint8Array): number {
    const deflated = deflateRawSync(source, { level: 1 });
    return deflated.length <= target.length ? deflated.copy(target) : 0;
  },
  crc32: zlibCrc32,
};

function codec(): DeflateCodec {
  return kernels().libdeflate ?? zlibCodec;
}

/** Inflates a raw deflate stream of known size. */
export function inflate(deflated: Uint8Array, size: number): Buffer {
  if (size > (deflated.length + 1) * MAX_EXPANSION) {
    throw new BoxwoodError('corrupt', `${deflated.length} compressed bytes cannot hold the ${size} bytes they claim`);
  }
  const inflated = Buffer.allocUnsafe(size);
  if (!codec().inflate(deflated, inflated)) throw new BoxwoodError('corrupt', 'the compressed data is damaged');
  return inflated;
}

export function deflate(bytes: Uint8Array): Buffer {
  // Incompressible data grows by five bytes for each block.
  const room = Buffer.allocUnsafe(bytes.length + Math.ceil(bytes.length / 500) + 64);
  const size =
    (bytes.length >= SMALLEST_DENSE_BYTES && kernels().deflateFloats(bytes, room)) || codec().deflate(bytes, room);
  if (size === 0) throw new Error(`Deflating ${bytes.length} bytes needed more than ${room.length}`);
  return room.subarray(0, size);
}

/** `earlier` is the CRC of the bytes before these. */
export function crc32(bytes: Uint8Array, earlier = 0): number {
  return codec().crc32(bytes, earlier);
}
