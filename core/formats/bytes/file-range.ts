import { closeSync, openSync, readSync } from 'node:fs';
import { at } from '../../base/errors.ts';
import { requireRange } from './byte-source.ts';

/** One `read` call may not pass 2 GiB. */
const LARGEST_READ = 1 << 30;

/** Exactly `length` bytes, in a buffer of their own. Nothing stays open. */
export function readFileRange(path: string, offset: number, length: number): Buffer<ArrayBuffer> {
  return at({ path }, () => {
    const bytes = Buffer.allocUnsafeSlow(length);
    const descriptor = openSync(path, 'r');
    try {
      for (let filled = 0, got = 0; filled < length; filled += got) {
        got = readSync(descriptor, bytes, filled, Math.min(length - filled, LARGEST_READ), offset + filled);
        if (got === 0) requireRange(offset + filled, offset, length);
      }
    } finally {
      closeSync(descriptor);
    }
    return bytes;
  });
}
