import { pipeline } from 'node:stream';
import { constants, createGunzip, createInflate, gunzipSync } from 'node:zlib';
import { BoxwoodError } from '../../base/errors.ts';
import { shortageThrown } from '../../base/out-of-memory.js';

export const CHUNK_BYTES = 1 << 20;

export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** All that can be inflated arrives before an error does. Returns how many compressed bytes it used. */
export async function* gunzipped(
  chunks: AsyncIterable<Buffer>,
  wrapper: 'gzip' | 'zlib' = 'gzip',
): AsyncGenerator<Buffer, number> {
  const inflater = (wrapper === 'gzip' ? createGunzip : createInflate)({ chunkSize: CHUNK_BYTES });
  try {
    // Errors reach this loop through the stream, so the callback has nothing to do.
    yield* pipeline(chunks, inflater, () => {});
    return inflater.bytesWritten;
  } catch (error) {
    // The iterator of a failed stream does not give what the stream still holds.
    for (let rest; (rest = inflater.read() as Buffer | null);) yield rest;
    throw zlibFailure(error, wrapper) ?? error;
  }
}

export function gunzip(bytes: Uint8Array, maxBytes: number): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: maxBytes });
  } catch (error) {
    if (!(error instanceof RangeError) || shortageThrown(error)) throw zlibFailure(error) ?? error;
    const reason = `unzipped, it is larger than ${maxBytes >> 20} MiB`;
    throw new BoxwoodError('limit-exceeded', reason, {}, { hint: 'Unzip it first.' });
  }
}

/** A file's first bytes, inflated if they are gzip. Where that fails they stay as they are, for a reader to explain. */
export function plainStart(head: Buffer): Buffer {
  try {
    return isGzip(head) ? gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH }) : head;
  } catch {
    return head;
  }
}

/** Undefined for an error that is not zlib's. */
function zlibFailure(cause: unknown, stream = 'gzip'): BoxwoodError | undefined {
  const { code } = cause as NodeJS.ErrnoException;
  if (code === 'Z_BUF_ERROR') return new BoxwoodError('truncated', `truncated: the ${stream} stream does not end`);
  if (code?.startsWith('Z_')) return new BoxwoodError('corrupt', `the ${stream} stream is damaged`, {}, { cause });
  return undefined;
}
