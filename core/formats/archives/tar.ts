// Tar archives, plain or gzipped, read from start to end.
import { posix } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { extract } from 'tar-stream';
import { BoxwoodError } from '../../base/errors.ts';
import { readHead } from '../bytes/file-source.ts';
import { plainStart } from '../bytes/gzip.ts';
import { openBytes } from '../bytes/open.ts';

export interface Member {
  /** As the archive or folder has it, with the package's top folder if there is one. */
  name: string;
  size: number;
  /** False for a folder, and for a link or a device, which a package never holds. */
  isRegular: boolean;
  /** Only a tar lists its folders. */
  isFolder?: boolean;
  /** For a link in a tar: the name of the member that it stands for. */
  target?: string;
  /** Read it before asking for the next member, or not at all. */
  chunks(): AsyncIterable<Buffer>;
}

/** The first blocks of a tar, inflated if need be; undefined for any other file. */
export function tarHead(path: string): Buffer | undefined {
  const head = plainStart(readHead(path, 8192));
  return head.toString('latin1', 257, 262) === 'ustar' ? head : undefined;
}

interface TarMember extends Member {
  /** Where its `size` bytes begin in the tar. For a gzipped tar, that is a place in the inflated stream. */
  dataOffset: number;
  /** How many bytes of the file have been read. */
  position: () => number;
}

export async function* tarMembers(path: string): AsyncGenerator<TarMember> {
  const archive = extract();
  let bytesRead = 0;
  const content = Readable.from(
    openBytes(path, (fileBytes) => (bytesRead = fileBytes)),
    { objectMode: false },
  );
  const position = (): number => bytesRead;
  // A failure anywhere destroys `archive`, and so reaches the loop below.
  pipeline([content, archive], () => {});
  try {
    for await (const entry of archive) {
      const { name, size = 0, type, linkname } = entry.header;
      const chunks = (): AsyncIterable<Buffer> => contentOf(entry as AsyncIterable<Buffer>, path);
      // A sparse file has its real name and size in fields that only some programs read.
      const isSparse = Object.keys((entry.header as { pax?: object }).pax ?? {}).some((key) => key.includes('sparse'));
      const dataOffset = (entry.header as { byteOffset?: number }).byteOffset as number;
      const kind = { isRegular: type === 'file' && !isSparse, isFolder: type === 'directory' && size === 0 };
      const base = type === 'symlink' && !linkname?.startsWith('/') ? posix.dirname(name) : '';
      const target = linkname ? posix.join(base, linkname) : undefined;
      yield { name: name.replace(/^(\.\/+)+/, ''), size, dataOffset, ...kind, target, chunks, position };
      entry.resume();
    }
  } catch (error) {
    throw tarError(error, path);
  } finally {
    content.destroy();
  }
}

/** Its reader may stop early. That is kept from `entry`, whose end would be that of the whole tar. */
async function* contentOf(entry: AsyncIterable<Buffer>, path: string): AsyncGenerator<Buffer> {
  const chunks = entry[Symbol.asyncIterator]();
  try {
    for (let next; !(next = await chunks.next()).done;) yield next.value;
  } catch (error) {
    throw tarError(error, path);
  }
}

function tarError(cause: unknown, path: string): unknown {
  if (!(cause instanceof Error) || 'syscall' in cause) return cause;
  return new BoxwoodError('corrupt', 'the tar is truncated or damaged', { path }, { cause });
}
