import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import { pack } from 'tar-stream';

/** One date for every member, so that the same contents give the same package. */
const MEMBER_DATE = new Date('2000-01-01T00:00:00Z');

/** Adds a member of `size` bytes, and returns its SHA-256. */
export type AddMember = (
  name: string,
  size: number,
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
) => Promise<string>;

/** `write` gets the archive's bytes. */
export async function writeTar<T>(
  write: (bytes: Buffer) => void | Promise<void>,
  fill: (add: AddMember) => Promise<T>,
): Promise<T> {
  const archive = pack();
  const written = pipeline(archive, async (chunks) => {
    for await (const chunk of chunks) await write(chunk as Buffer);
  });

  const add: AddMember = async (name, size, chunks) => {
    const hash = createHash('sha256');
    async function* hashed(): AsyncGenerator<Buffer> {
      for await (const chunk of chunks) {
        hash.update(chunk);
        yield chunk;
      }
    }
    await pipeline(hashed(), archive.entry({ name, size, mode: 0o644, mtime: MEMBER_DATE }));
    return hash.digest('hex');
  };

  const filled = fill(add);
  filled.then(
    () => archive.finalize(),
    (error: Error) => archive.destroy(error),
  );
  // Whichever side fails first is the cause; the other only learns that the stream broke.
  const [result] = await Promise.all([filled, written]).finally(() => Promise.allSettled([filled, written]));
  return result;
}
