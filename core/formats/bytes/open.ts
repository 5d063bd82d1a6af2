// Opens a file's content, whether or not the file is gzipped.
import { createReadStream } from 'node:fs';
import { noteConsulted } from '../../base/consulted.ts';
import { memorySource, type ByteSource } from './byte-source.ts';
import { withFile } from './file-source.ts';
import { CHUNK_BYTES, gunzip, gunzipped, isGzip } from './gzip.ts';

/** The content as a stream. `onRead` is told how many of the file's own bytes have been read. */
export async function* openBytes(path: string, onRead?: (fileBytes: number) => void): AsyncGenerator<Buffer> {
  noteConsulted(path);
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const [head, chunks] = await withHead(file, 2);
  for await (const chunk of isGzip(head) ? gunzipped(chunks) : chunks) {
    onRead?.(file.bytesRead);
    yield chunk;
  }
}

/** The content by position, for the length of `work`. A gzipped file is inflated into memory. */
export function withBytes<T>(path: string, maxUnzippedBytes: number, work: (source: ByteSource) => T): T {
  return withFile(path, (file) => {
    const isZipped = isGzip(file.read(0, Math.min(2, file.size)));
    return work(isZipped ? memorySource(gunzip(file.read(0, file.size), maxUnzippedBytes)) : file);
  });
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
