import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { crc32, createInflateRaw } from 'node:zlib';
import { BoxwoodError } from '../../base/errors.ts';
import { withFile } from '../bytes/file-source.ts';
import { requireReadable, zipDataOffset, type ZipEntry } from './zip.ts';

const CHUNK_BYTES = 1 << 20;

/** A zip member of any size, whose checksum is verified at its end. `onRead` is told the stored bytes read so far. */
export async function* zipMemberChunks(
  path: string,
  entry: ZipEntry,
  onRead?: (storedBytes: number) => void,
): AsyncGenerator<Buffer> {
  const isDeflated = requireReadable(entry);
  if (entry.size === 0) return;
  if (entry.compressedSize === 0) throw damagedMember('it has no stored bytes');
  const start = withFile(path, (source) => zipDataOffset(source, entry));
  const stored = createReadStream(path, { start, end: start + entry.compressedSize - 1, highWaterMark: CHUNK_BYTES });
  const chunks = isDeflated ? pipeline(stored, createInflateRaw({ chunkSize: CHUNK_BYTES }), () => {}) : stored;
  let crc = 0;
  let size = 0;
  try {
    for await (const chunk of chunks as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > entry.size) break;
      crc = crc32(chunk, crc);
      onRead?.(stored.bytesRead);
      yield chunk;
    }
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code?.startsWith('Z_') ? damagedMember((error as Error).message) : error;
  }
  if (crc !== entry.crc || size !== entry.size) throw damagedMember('its checksum is wrong');
}

export function damagedMember(why: string): BoxwoodError {
  return new BoxwoodError('corrupt', `the data is damaged: ${why}`);
}
