import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';

/** Bytes that can be read in any order: a file or a buffer. */
export interface ByteSource {
  readonly size: number;
  /** Exactly `length` bytes, or a `truncated` error. The result may be `into`, which has that length. */
  read(offset: number, length: number, into?: Buffer): Buffer;
}

/** Bytes that have not been read yet. */
export interface Stretch {
  file: ByteSource;
  offset: number;
  length: number;
}

export function asBuffer(view: ArrayBufferView): Buffer {
  return Buffer.isBuffer(view) ? view : Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

/** Reads return views of `bytes`, not copies. */
export function memorySource(bytes: Uint8Array): ByteSource {
  const buffer = asBuffer(bytes);
  return {
    size: buffer.length,
    read(offset: number, length: number): Buffer {
      requireRange(buffer.length, offset, length);
      return buffer.subarray(offset, offset + length);
    },
  };
}

export function requireRange(size: number, offset: number, length: number): void {
  if (offset >= 0 && length >= 0 && offset + length <= size) return;
  const needed = formatCount(offset + length);
  throw new BoxwoodError('truncated', `truncated: ${needed} bytes are needed, but it ends after ${formatCount(size)}`);
}

export function startsWith(bytes: Uint8Array, magic: Uint8Array): boolean {
  return bytes.length >= magic.length && magic.every((byte, index) => bytes[index] === byte);
}
