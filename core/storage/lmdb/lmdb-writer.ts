import { constants } from 'node:os';
import { errnoError } from '../../base/errno.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { createLmdbFile } from '../../native/lmdb.ts';

const MAX_KEY_BYTES = 511;
const BATCH_BYTES = 4 << 20;

export function checkKey(key: string | Buffer): void {
  const bytes = Buffer.byteLength(key);
  if (bytes === 0) throw new BoxwoodError('bad-key', 'the key is empty');
  if (bytes > MAX_KEY_BYTES) {
    const reason = `the key has ${bytes} bytes, and LMDB allows ${MAX_KEY_BYTES}`;
    throw new BoxwoodError('bad-key', reason, { key: key.toString() });
  }
}

export interface LmdbWriter {
  /** Copies the value. Keys in ascending byte order pack best and fastest. */
  put(key: string | Buffer, value: Uint8Array): void;
}

/** Fills a new LMDB in `folder`, which should be a staged output: its `commit` is what makes the data durable. */
export async function writeLmdb<T>(folder: string, fill: (writer: LmdbWriter) => T | Promise<T>): Promise<T> {
  const file = createLmdbFile(folder);
  let batch = Buffer.allocUnsafeSlow(BATCH_BYTES);
  let sizes: number[] = [];
  let filled = 0;

  const flush = (): void => {
    try {
      file.write(batch.subarray(0, filled), Uint32Array.from(sizes));
    } catch (error) {
      throw lmdbFailure(error, folder);
    }
    sizes = [];
    filled = 0;
  };

  try {
    const result = await fill({
      put(key: string | Buffer, value: Uint8Array): void {
        checkKey(key);
        const keyBytes = Buffer.byteLength(key);
        if (filled + keyBytes + value.length > batch.length) flush();
        if (keyBytes + value.length > batch.length) batch = Buffer.allocUnsafeSlow(keyBytes + value.length);
        if (typeof key === 'string') batch.write(key, filled);
        else batch.set(key, filled);
        batch.set(value, filled + keyBytes);
        filled += keyBytes + value.length;
        sizes.push(keyBytes, value.length);
      },
    });
    flush();
    return result;
  } finally {
    file.close();
  }
}

/** LMDB reports system errors by number. */
export function lmdbFailure(error: unknown, path: string): BoxwoodError {
  const errno = Number((error as { code?: string }).code);
  if (!(errno > 0)) return toBoxwoodError(error, { path });
  // LMDB calls a short write EIO, and a write comes up short when the disk fills.
  return errnoError(errno === constants.errno.EIO ? constants.errno.ENOSPC : errno, 'write', path);
}
