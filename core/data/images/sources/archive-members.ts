// The files in a zip, a tar, a gzipped tar or a lone gzip, in the order in which they lie.
import { createReadStream, statSync, type ReadStream } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { tarHead } from '../../../formats/archives/tar.ts';
import { zipMemberChunks } from '../../../formats/archives/zip-stream.ts';
import { isZip, listZip, type ZipEntry } from '../../../formats/archives/zip.ts';
import { readHead, withFile } from '../../../formats/bytes/file-source.ts';
import { isGzip, zlibFailure } from '../../../formats/bytes/gzip.ts';
import { tarFiles, type ArchiveMember } from './tar-files.ts';

const CHUNK_BYTES = 1 << 20;

export function isLoneGzip(path: string): boolean {
  return isGzip(readHead(path)) && !tarHead(path);
}

export async function* archiveMembers(path: string): AsyncGenerator<ArchiveMember> {
  const { size } = statSync(path);
  if (isZip(readHead(path))) {
    for (const entry of withFile(path, listZip)) if (!entry.name.endsWith('/')) yield zipMember(path, size, entry);
  } else if (isLoneGzip(path)) {
    let file: ReadStream | undefined;
    const chunks = (): AsyncIterable<Buffer> =>
      gunzipped((file = createReadStream(path, { highWaterMark: CHUNK_BYTES })));
    yield { name: basename(path).replace(/\.gz$/i, ''), chunks, through: () => (file?.bytesRead ?? 0) / size };
  } else {
    yield* tarFiles(path, size);
  }
}

function zipMember(path: string, archiveSize: number, entry: ZipEntry): ArchiveMember {
  let read = entry.compressedSize;
  return {
    name: entry.name,
    entry,
    chunks: () => zipMemberChunks(path, entry, (storedBytes) => (read = storedBytes)),
    through: () => (entry.headerOffset + read) / archiveSize,
  };
}

export function gunzipped(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  return withZlibErrors(pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}));
}

async function* withZlibErrors(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* chunks;
  } catch (error) {
    throw zlibFailure(error) ?? error;
  }
}

/** At least `length` leading bytes where there are as many, and the whole stream again. */
export async function withHead(
  chunks: AsyncIterable<Buffer>,
  length: number,
): Promise<[Buffer, AsyncIterable<Buffer>]> {
  const iterator = chunks[Symbol.asyncIterator]();
  const leading: Buffer[] = [];
  for (let size = 0; size < length;) {
    const next = await iterator.next();
    if (next.done) break;
    leading.push(next.value);
    size += next.value.length;
  }
  const head = Buffer.concat(leading);
  async function* whole(): AsyncGenerator<Buffer> {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head, whole()];
}

/** Reads on until the end or until `mayStop`, and closes the stream. */
export async function passOver(chunks: AsyncIterable<Buffer>, mayStop: () => boolean): Promise<void> {
  const iterator = chunks[Symbol.asyncIterator]();
  while (!(await iterator.next()).done) if (mayStop()) await iterator.return?.();
}
