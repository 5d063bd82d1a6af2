// The files in a zip, a tar, a gzipped tar or a lone gzip, in the order in which they lie.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { tarHead } from '../../../formats/archives/tar.ts';
import { zipMemberChunks } from '../../../formats/archives/zip-stream.ts';
import { isZip, listZip, type ZipEntry } from '../../../formats/archives/zip.ts';
import { readHead, withFile } from '../../../formats/bytes/file-source.ts';
import { isGzip } from '../../../formats/bytes/gzip.ts';
import { openBytes } from '../../../formats/bytes/open.ts';
import { tarFiles, type ArchiveMember } from './tar-files.ts';

export function isLoneGzip(path: string): boolean {
  return isGzip(readHead(path)) && !tarHead(path);
}

export async function* archiveMembers(path: string): AsyncGenerator<ArchiveMember> {
  const { size } = statSync(path);
  if (isZip(readHead(path))) {
    for (const entry of withFile(path, listZip)) if (!entry.name.endsWith('/')) yield zipMember(path, size, entry);
  } else if (isLoneGzip(path)) {
    let read = 0;
    const chunks = (): AsyncIterable<Buffer> => openBytes(path, (fileBytes) => (read = fileBytes));
    yield { name: basename(path).replace(/\.gz$/i, ''), chunks, through: () => read / size };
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

/** Reads on until the end or until `mayStop`, and closes the stream. */
export async function passOver(chunks: AsyncIterable<Buffer>, mayStop: () => boolean): Promise<void> {
  const iterator = chunks[Symbol.asyncIterator]();
  while (!(await iterator.next()).done) if (mayStop()) await iterator.return?.();
}
