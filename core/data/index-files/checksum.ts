// A FAISS file has no checksum, and FAISS trusts every byte of it. So boxwood.json holds one.
import { access, constants, copyFile, open, rm } from 'node:fs/promises';
import { closing } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import { memorySource, type ByteSource, type Stretch } from '../../formats/bytes/byte-source.ts';
import { crc32 } from '../../formats/bytes/deflate.ts';
import { FileSource } from '../../formats/bytes/file-source.ts';
import { mapFile } from '../../storage/map-file.ts';

export interface Checksum {
  bytes: number;
  /** The CRC-32 of the little-endian CRC-32s of each 64 MiB. */
  crc: number;
  /** Those CRC-32s, where there are enough for `cloneFor` to be of use. */
  pieces?: number[];
}

const PIECE_BYTES = 64 << 20;
const CHUNK_BYTES = 4 << 20;

/** Whole pieces that a clone shares with its original. They are neither read nor written, and keep their CRCs. */
export interface Shared {
  original: ByteSource;
  start: number;
  end: number;
  crcs: number[];
}

function checksumFrom(bytes: number, crcs: number[]): Checksum {
  const crc = crc32(new Uint8Array(Uint32Array.from(crcs).buffer));
  return crcs.length > 2 ? { bytes, crc, pieces: crcs } : { bytes, crc };
}

export function checksumOf(path: string): Checksum {
  const file = mapFile(path);
  const crcs = Array.from({ length: Math.ceil(file.byteLength / PIECE_BYTES) }, (_, piece) =>
    crc32(new Uint8Array(file, piece * PIECE_BYTES, Math.min(PIECE_BYTES, file.byteLength - piece * PIECE_BYTES))),
  );
  return checksumFrom(file.byteLength, crcs);
}

/**
 * Makes `path` a copy-on-write clone, for a file whose bytes from `from` to `to` will stay where they are. Undefined, with
 * nothing made, where that would save nothing or the file system has no such clones.
 */
export async function cloneFor(
  original: FileSource,
  recorded: Checksum | undefined,
  [from, to]: [number, number],
  path: string,
): Promise<Shared | undefined> {
  const [first, last] = [Math.ceil(from / PIECE_BYTES), Math.floor(to / PIECE_BYTES)];
  const pieces = Array.isArray(recorded?.pieces) ? recorded.pieces : [];
  // People edit boxwood.json.
  if (first >= last || checksumFrom(original.size, pieces).crc !== recorded?.crc) return undefined;
  try {
    await copyFile(original.path, path, constants.COPYFILE_FICLONE_FORCE);
    // The clone of a read-only file is read-only.
    await access(path, constants.W_OK);
  } catch {
    await rm(path, { force: true });
    return undefined;
  }
  return { original, start: first * PIECE_BYTES, end: last * PIECE_BYTES, crcs: pieces.slice(first, last) };
}

/** On Zen 3, reading a file takes three times as long into memory 16 bytes past a page's start, where malloc puts it. */
function newChunk(): Buffer {
  return Buffer.allocUnsafeSlow(CHUNK_BYTES + 48).subarray(48);
}

/** Takes a file in chunks of `CHUNK_BYTES`, of which only the last may be shorter. */
class RunningChecksum {
  bytes = 0;
  #crcs: number[] = [];

  add(chunk: Uint8Array): void {
    const piece = Math.floor(this.bytes / PIECE_BYTES);
    if (chunk.length > 0) this.#crcs[piece] = crc32(chunk, this.#crcs[piece]);
    this.bytes += chunk.length;
  }

  /** Call it at their start. */
  passOver({ end, crcs }: Shared): void {
    this.#crcs = this.#crcs.concat(crcs);
    this.bytes = end;
  }

  get value(): Checksum {
    return checksumFrom(this.bytes, this.#crcs);
  }
}

/** As `checksumOf`, for a job: it can be cancelled, and keeps nothing in memory. */
export function readChecksum(path: string, context: Context, shared?: Shared): Promise<Checksum> {
  return closing(new FileSource(path), async (file) => {
    const [sum, chunk] = [new RunningChecksum(), newChunk()];
    while (sum.bytes < file.size) {
      if (sum.bytes === shared?.start) sum.passOver(shared);
      const length = Math.min(CHUNK_BYTES, file.size - sum.bytes);
      sum.add(file.read(sum.bytes, length, chunk.subarray(0, length)));
      context.progress({ stage: 'Checking the index', done: sum.bytes, total: file.size, unit: 'bytes' });
      await checkpoint(context);
    }
    return sum.value;
  });
}

/**
 * It never gets far ahead of the disk, since a cancel would have to wait for that. `total` is for progress. With `shared`,
 * `path` is that clone.
 */
export async function writeChecked(
  path: string,
  pieces: Iterable<Uint8Array | Stretch>,
  context: Context,
  total?: number,
  shared?: Shared,
): Promise<Checksum> {
  const [sum, chunk] = [new RunningChecksum(), newChunk()];
  let [filled, syncing] = [0, Promise.resolve()];
  try {
    return await closing(await open(path, shared ? 'r+' : 'w'), async (file) => {
      const flush = async (): Promise<void> => {
        const start = sum.bytes;
        sum.add(chunk.subarray(0, filled));
        for (let done = 0; done < filled;)
          done += (await file.write(chunk, done, filled - done, start + done)).bytesWritten;
        filled = 0;
        if (total)
          context.progress({ stage: 'Writing the index', done: Math.min(total, sum.bytes), total, unit: 'bytes' });
      };
      for (const piece of pieces) {
        await checkpoint(context);
        const { file: source, offset } = 'file' in piece ? piece : { file: memorySource(piece), offset: 0 };
        for (let done = 0; done < piece.length;) {
          if (sum.bytes === shared?.start) {
            const isInPlace = source === shared.original && offset + done === shared.start;
            if (!isInPlace || offset + piece.length < shared.end) throw new Error('The shared rows have moved');
            sum.passOver(shared);
            done = shared.end - offset;
          }
          const room = chunk.subarray(filled, filled + piece.length - done);
          const part = source.read(offset + done, room.length, room);
          if (part !== room) room.set(part);
          [done, filled] = [done + room.length, filled + room.length];
          if (filled < CHUNK_BYTES) continue;
          await flush();
          await checkpoint(context);
          if (sum.bytes % PIECE_BYTES > 0) continue;
          await syncing;
          // A failure shows when it is awaited.
          (syncing = file.datasync()).catch(() => {});
        }
      }
      await Promise.all([flush(), syncing]);
      await file.truncate(sum.bytes);
      return sum.value;
    });
  } catch (error) {
    throw toBoxwoodError(error, { path });
  }
}

export function requireChecksum(path: string, recorded: Checksum | undefined, found?: Checksum): void {
  if (!recorded) return;
  const { bytes, crc } = found ?? checksumOf(path);
  if (bytes === recorded.bytes && crc === recorded.crc) return;
  const hint = 'Run "boxwood index rebuild". If you changed the file yourself, delete "checksum" from boxwood.json.';
  if (bytes >= recorded.bytes) {
    throw new BoxwoodError(
      'corrupt',
      'the index is damaged: its checksum differs from the recorded one',
      { path },
      { hint },
    );
  }
  const reason = `truncated: it has ${formatCount(bytes)} of its ${formatCount(recorded.bytes)} bytes`;
  throw new BoxwoodError('truncated', reason, { path }, { hint });
}
