import { open } from 'node:fs/promises';
import { createGunzip, createInflate } from 'node:zlib';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { readHead } from '../bytes/file-source.ts';
import { zlibFailure } from '../bytes/gzip.ts';
import { compressionOf } from './tfrecord.ts';

const PLAIN_PIECE_BYTES = 1 << 20;
/** Small, because deflate expands up to a thousandfold. */
const COMPRESSED_PIECE_BYTES = 128 << 10;

export interface Piece {
  parts: Buffer[];
  /** How much of the file they came from. */
  fileBytes: number;
  /** Set where the stream breaks after these parts. */
  error?: BoxwoodError;
}

/**
 * A file's content, inflated if it is compressed. The next piece is read and inflated on another thread while the caller
 * works on this one. zlib is fed by hand, since a stream that fails throws away what it had already inflated.
 */
export async function* inflateFile(path: string): AsyncGenerator<Piece> {
  const compression = compressionOf(readHead(path));
  const create = compression === 'gzip' ? createGunzip : createInflate;
  const inflater = compression === 'none' ? undefined : create({ chunkSize: PLAIN_PIECE_BYTES });
  const inflated: Buffer[] = [];
  let settle: (error?: Error | null) => void = () => {};
  inflater?.on('data', (part: Buffer) => inflated.push(part)).on('error', (error) => settle(error));
  inflater?.on('end', () => settle());
  const file = await open(path);

  const nextPiece = async (): Promise<Piece> => {
    const buffer = Buffer.allocUnsafeSlow(inflater ? COMPRESSED_PIECE_BYTES : PLAIN_PIECE_BYTES);
    const { bytesRead } = await file.read(buffer);
    const bytes = buffer.subarray(0, bytesRead);
    if (!inflater) return { parts: [bytes], fileBytes: bytesRead };
    if (inflater.readableEnded && bytes.some(Boolean)) {
      return {
        parts: [],
        fileBytes: bytesRead,
        error: new BoxwoodError('corrupt', `other data follows the ${compression} stream`),
      };
    }
    const failure = await new Promise<Error | null | undefined>((resolve) => {
      settle = resolve;
      if (inflater.readableEnded) resolve(undefined);
      else if (bytesRead > 0) inflater.write(bytes, resolve);
      else inflater.end();
    });
    return {
      parts: inflated.splice(0),
      fileBytes: bytesRead,
      error: failure ? (zlibFailure(failure, compression) ?? toBoxwoodError(failure)) : undefined,
    };
  };

  let pending = nextPiece();
  try {
    for (;;) {
      const piece = await pending;
      const isLast = piece.fileBytes === 0 || piece.error !== undefined;
      if (!isLast) (pending = nextPiece()).catch(() => {}); // It is awaited on the next turn.
      yield piece;
      if (isLast) return;
    }
  } finally {
    await pending.catch(() => {});
    inflater?.destroy();
    await file.close();
  }
}
