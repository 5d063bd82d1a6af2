// The files of a tar, with each link as one more copy of the file that it stands for.
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Readable } from 'node:stream';
import { tarMembers } from '../../../formats/archives/tar.ts';
import type { ZipEntry } from '../../../formats/archives/zip.ts';
import { isPhotoName } from '../image-names.ts';

/** A larger file is read again for each of its links. */
const MOST_HELD_BYTES = 256 << 20;
const LONGEST_CHAIN = 40;

/** A link's content has streamed past or is still to come, so links follow the other files, from a further pass. */
export async function* tarFiles(path: string, size: number): AsyncGenerator<ArchiveMember> {
  const links = new Map<string, string>();
  const lacking = (name: string, problem: string): ArchiveMember => {
    return { name, problem, chunks: () => Readable.from([]), through: () => 1 };
  };
  for await (const { name, isRegular, isFolder, target, chunks, position } of tarMembers(path)) {
    if (isRegular) yield { name, isInTar: true, chunks, through: () => position() / size };
    else if (target !== undefined) links.set(posix.normalize(name), target);
    else if (!isFolder)
      yield lacking(name, 'the tar holds it as a sparse or special file; pack it again without --sparse');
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
      const chunks = held ? (): AsyncIterable<Buffer> => Readable.from([held]) : member.chunks;
      for (const name of copies.splice(0, held ? Infinity : 1)) yield { name, isInTar: true, chunks, through: () => 1 };
      if (copies.length > 0) isAnyLeft = true;
      else if (waiting.delete(target) && waiting.size === 0) break;
    }
  }
  for (const [target, copies] of waiting) {
    for (const name of copies) yield lacking(name, `it is a link to ${target}, which is no file in the tar`);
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

export interface ArchiveMember {
  name: string;
  /** A zip's member can be read later, and by another thread. */
  entry?: ZipEntry;
  /** To stop reading such a member early ends the whole tar. */
  isInTar?: boolean;
  /** Why it has no content, such as that it is a link to nothing. */
  problem?: string;
  /** Read it before asking for the next member, or not at all. */
  chunks(): AsyncIterable<Buffer>;
  /** The share of the archive that has been read. */
  through(): number;
}
