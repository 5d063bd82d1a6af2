// The files in a zip, a tar, a gzipped tar or a lone gzip, in the order in which they lie.
import { statSync } from 'node:fs';
import { basename, posix } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { tarHead, tarMembers } from '../../../formats/archives/tar.ts';
import { zipMemberChunks } from '../../../formats/archives/zip-stream.ts';
import { isZip, listZip, type ZipEntry } from '../../../formats/archives/zip.ts';
import { readHead, withFile } from '../../../formats/bytes/file-source.ts';
import { isGzip } from '../../../formats/bytes/gzip.ts';
import { openBytes } from '../../../formats/bytes/open.ts';
import { isPhotoName } from '../image-names.ts';

/** A larger file is read again for each of its links. */
const MOST_HELD_BYTES = 256 << 20;
const LONGEST_CHAIN = 40;

export interface ArchiveMember {
  name: string;
  /** A zip's member can be read later, and by another thread. */
  entry?: ZipEntry;
  /** Read as much as is needed before asking for the next member. Text says why there is no content. */
  content: AsyncIterable<Buffer> | string;
  /** The share of the archive that has been read. */
  through(): number;
}

export function isLoneGzip(path: string): boolean {
  return isGzip(readHead(path)) && !tarHead(path);
}

export async function* archiveMembers(path: string): AsyncGenerator<ArchiveMember> {
  const { size } = statSync(path);
  const entries = isZip(readHead(path)) ? withFile(path, listZip).filter(({ name }) => !name.endsWith('/')) : undefined;
  if (!entries && !isLoneGzip(path)) return yield* tarFiles(path, size);
  for (const entry of entries ?? [undefined]) {
    let read = entry?.compressedSize ?? 0;
    const onRead = (bytes: number): number => (read = bytes);
    const content = entry ? zipMemberChunks(path, entry, onRead) : openBytes(path, onRead);
    const name = entry?.name ?? basename(path).replace(/\.gz$/i, '');
    try {
      yield { name, entry, content, through: () => ((entry?.headerOffset ?? 0) + read) / size };
    } finally {
      await content.return(undefined);
    }
  }
}

/** A link is one more copy of its file, which has streamed past or is still to come. So links take a further pass. */
async function* tarFiles(path: string, size: number): AsyncGenerator<ArchiveMember> {
  const links = new Map<string, string>();
  for await (const { name, isRegular, isFolder, target, chunks, position } of tarMembers(path)) {
    const content = isRegular
      ? chunks()
      : 'the tar holds it as a sparse or special file; pack it again without --sparse';
    if (!isRegular && target !== undefined) links.set(posix.normalize(name), target);
    else if (!isFolder) yield { name, content, through: () => position() / size };
  }

  const names = links.keys().filter((name) => !isPhotoName(name));
  const waiting = Map.groupBy(names, (name) => endOfChain(name, links));
  for (let isAnyLeft = waiting.size > 0; isAnyLeft;) {
    isAnyLeft = false;
    for await (const member of tarMembers(path)) {
      const target = posix.normalize(member.name);
      const copies = member.isRegular ? waiting.get(target) : undefined;
      if (!copies) continue;
      const held = member.size <= MOST_HELD_BYTES ? await buffer(member.chunks()) : undefined;
      for (const name of copies.splice(0, held ? Infinity : 1))
        yield { name, content: held ? Readable.from([held]) : member.chunks(), through: () => 1 };
      if (copies.length > 0) isAnyLeft = true;
      else if (waiting.delete(target) && waiting.size === 0) break;
    }
  }
  for (const [target, copies] of waiting) {
    const content = `it is a link to ${target}, which is no file in the tar`;
    for (const name of copies) yield { name, content, through: () => 1 };
  }
}

/** Any folder on the way may be a link too. */
function endOfChain(name: string, links: Map<string, string>): string {
  for (let step = 0; step < LONGEST_CHAIN; step++) {
    const parts = name.split('/');
    const depth = parts.findIndex((_, last) => links.has(parts.slice(0, last + 1).join('/'))) + 1;
    if (depth === 0) break;
    name = posix.join(links.get(parts.slice(0, depth).join('/')) as string, ...parts.slice(depth));
  }
  return name;
}
