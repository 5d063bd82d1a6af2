// The members of one shard, with the content of its texts and JSON.
import { buffer } from 'node:stream/consumers';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { formatBytes, formatCount } from '../../../base/wording.ts';
import { TarIndex, type TarEntry } from '../../../formats/archives/tar-index.ts';
import { tarMembers } from '../../../formats/archives/tar.ts';
import { withFile } from '../../../formats/bytes/file-source.ts';
import { decodeText } from '../../../formats/text/decode.ts';
import type { LeftOutList } from '../left-out.ts';
import { hasContent, requireTextSize, roleOf, type SampleFile } from '../sample-files.ts';

/** A shard's samples are held together, to find the members of a key wherever they lie. */
const MAX_MEMBERS = 1_500_000;
const MAX_CONTENT_BYTES = 256 << 20;

export interface Shard {
  path: string;
  isGzipped: boolean;
  container: number;
  /** The split that its name or folder gives, where the shards are of several. */
  split?: string;
  /** For a preview: only so many members are read. */
  mostFiles?: number;
}

export interface ShardFile extends SampleFile {
  /** Its name up to the first dot of the last part. */
  key: string;
}

/** Adds to `files`, so that what came before a fault is not lost. */
export async function readMembers(
  shard: Shard,
  files: ShardFile[],
  leftOut: LeftOutList,
  encoding?: string,
): Promise<void> {
  const { mostFiles = Infinity } = shard;
  let contentBytes = 0;
  /** Returns the file if it still needs its content. */
  function take({ name: rawName, type, offset, size }: TarEntry): ShardFile | undefined {
    const name = rawName.startsWith('./') ? rawName.replace(/^(\.\/+)+/, '') : rawName;
    const start = name.lastIndexOf('/') + 1;
    const dot = name.indexOf('.', start);
    // Hidden files, and the side files of macOS, are no part of what was meant to be packed.
    if (type === 'folder' || dot === start || /^__[^/]*(__|MACOSX)(\/|$)/.test(name)) return undefined;
    if (type === 'other' || dot < 0) {
      leftOut.add(
        type === 'other' ? 'stored in a shard as a link or a sparse file' : 'in a shard with no extension',
        name,
      );
      return undefined;
    }
    const role = roleOf(name);
    const member = { name, container: shard.container, field: name.slice(dot + 1).toLowerCase(), offset, size };
    if (files.push({ key: name.slice(0, dot), role, member }) > MAX_MEMBERS) throw tooLarge();
    if ((contentBytes += name.length + (hasContent(role) ? size : 0)) > MAX_CONTENT_BYTES) throw tooLarge();
    if (!hasContent(role)) return undefined;
    at({ key: name }, () => requireTextSize(size));
    return files[files.length - 1];
  }

  if (!shard.isGzipped) {
    return withFile(shard.path, (source) => {
      const index = new TarIndex(source);
      for (const entry of index.entries()) {
        const file = take(entry);
        if (file) file.content = decodeText(index.read(entry.offset, entry.size), encoding);
        if (files.length >= mostFiles) return;
      }
    });
  }
  for await (const member of tarMembers(shard.path)) {
    const { name, size, dataOffset: offset, isRegular, isFolder } = member;
    const file = take({ name, size, offset, type: isFolder ? 'folder' : isRegular ? 'file' : 'other' });
    if (file) file.content = decodeText(await buffer(member.chunks()), encoding);
    if (files.length >= mostFiles) return;
  }
}

function tooLarge(): BoxwoodError {
  const limit = `${formatCount(MAX_MEMBERS)} members, with ${formatBytes(MAX_CONTENT_BYTES)} of text and JSON`;
  return new BoxwoodError(
    'limit-exceeded',
    `a shard may hold ${limit}`,
    {},
    { hint: 'Unpack it, or split it into shards.' },
  );
}
