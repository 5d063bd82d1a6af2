// A FAISS file has no checksum, and FAISS trusts every byte of it. So boxwood.json holds one.
import { open } from 'node:fs/promises';
import { closing } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import { crc32 } from '../../formats/bytes/deflate.ts';
import { FileSource } from '../../formats/bytes/file-source.ts';
import { mapFile } from '../../storage/map-file.ts';

export interface Checksum {
  bytes: number;
  /** The CRC-32 of the little-endian CRC-32s of each 64 MiB. */
  crc: number;
}

const PIECE_BYTES = 64 << 20;
const CHUNK_BYTES = 4 << 20;

export function checksumOf(path: string): Checksum {
  const file = mapFile(path);
  const crcs = Uint32Array.from({ length: Math.ceil(file.byteLength / PIECE_BYTES) }, (_, piece) =>
    crc32(new Uint8Array(file, piece * PIECE_BYTES, Math.min(PIECE_BYTES, file.byteLength - piece * PIECE_BYTES))),
  );
  return { bytes: file.byteLength, crc: crc32(new Uint8Array(crcs.buffer)) };
}

/** Takes a file in chunks of `CHUNK_BYTES`, of which only the last may be shorter. */
class RunningChecksum {
  bytes = 0;
  readonly #crcs: number[] = [];

  add(chunk: Uint8Array): void {
    const piece = Math.floor(this.bytes / PIECE_BYTES);
    if (chunk.length > 0) this.#crcs[piece] = crc32(chunk, this.#crcs[piece]);
    this.bytes += chunk.length;
  }

  get value(): Checksum {
    return { bytes: this.bytes, crc: crc32(new Uint8Array(Uint32Array.from(this.#crcs).buffer)) };
  }
}

/** As `checksumOf`, for a job: it can be cancelled, and keeps nothing in memory. */
export function readChecksum(path: string, context: Context): Promise<Checksum> {
  return closing(new FileSource(path), async (file) => {
    const [sum, chunk] = [new RunningChecksum(), Buffer.allocUnsafeSlow(CHUNK_BYTES)];
    while (sum.bytes < file.size) {
      const length = Math.min(CHUNK_BYTES, file.size - sum.bytes);
      sum.add(file.read(sum.bytes, length, chunk.subarray(0, length)));
      context.progress({ stage: 'Checking the index', done: sum.bytes, total: file.size, unit: 'bytes' });
      await checkpoint(context);
    }
    return sum.value;
  });
}

/** It never gets far ahead of the disk, since a cancel would have to wait for that. `total` is for progress. */
export async function writeChecked(
  path: string,
  pieces: Iterable<Uint8Array>,
  context: Context,
  total?: number,
): Promise<Checksum> {
  const [sum, chunk] = [new RunningChecksum(), Buffer.allocUnsafeSlow(CHUNK_BYTES)];
  let [filled, syncing] = [0, Promise.resolve()];
  try {
    return await closing(await open(path, 'w'), async (file) => {
      const flush = async (): Promise<void> => {
        const writing = file.writeFile(chunk.subarray(0, filled));
        sum.add(chunk.subarray(0, filled));
        await writing;
        filled = 0;
        if (total)
          context.progress({ stage: 'Writing the index', done: Math.min(total, sum.bytes), total, unit: 'bytes' });
      };
      for (const piece of pieces) {
        await checkpoint(context);
        for (let done = 0; done < piece.length;) {
          const part = piece.subarray(done, done + CHUNK_BYTES - filled);
          chunk.set(part, filled);
          [done, filled] = [done + part.length, filled + part.length];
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
