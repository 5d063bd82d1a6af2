// Writes chunks of a file straight to the disk, in the background. That takes a fifth of the processor time that the
// page cache needs for the same bytes.
import { closeSync, constants, openSync, write } from 'node:fs';
import { fileSystemOf } from '../base/file-systems.ts';
import { release } from '../base/release.ts';
import { kernels } from '../native/kernels.ts';

/** One large page. */
const CHUNK_BYTES = 2 << 20;
/** Enough for a burst of records, or for a sync, during which the disk takes nothing else. Only those used take memory. */
const CHUNKS = 16;
/** After the disk has fallen behind, so much is left to the page cache, whose many writes at once get more out of it. */
const RESPITE_BYTES = 128 * CHUNK_BYTES;

export class DirectWriter {
  readonly #file: number;
  readonly #memory: Buffer;
  readonly #spare: Buffer[];
  readonly #writes = new Set<Promise<void>>();
  #resumesAt = 0;

  /**
   * Undefined where direct writes would be slower: on other file systems, where each may wait for a server, and without
   * large pages, where the disk gets a chunk in hundreds of pieces.
   */
  static open(path: string): DirectWriter | undefined {
    try {
      if (!['ext4', 'xfs'].includes(fileSystemOf(path))) return undefined;
      const memory = Buffer.allocUnsafeSlow((CHUNKS + 1) * CHUNK_BYTES);
      const start = kernels().useLargePages(memory, CHUNK_BYTES);
      if (start === undefined) return undefined;
      return new DirectWriter(openSync(path, constants.O_WRONLY | constants.O_DIRECT), memory, start);
    } catch {
      return undefined;
    }
  }

  private constructor(file: number, memory: Buffer, start: number) {
    this.#file = file;
    this.#memory = memory;
    const chunkAt = (index: number): Buffer => memory.subarray(start + index * CHUNK_BYTES).subarray(0, CHUNK_BYTES);
    // Chunks are taken from the end, and the first page already has its memory.
    this.#spare = Array.from({ length: CHUNKS }, (_, index) => chunkAt(index)).reverse();
  }

  /** A chunk to fill for this place in the file. There is none once a write has failed, or during a respite. */
  takeChunk(start: number): Buffer | undefined {
    if (start < this.#resumesAt) return undefined;
    if (this.#spare.length === 0) this.#resumesAt = start + RESPITE_BYTES;
    return this.#spare.pop();
  }

  /** Takes a full chunk back. Unless it all reaches the file, `writeAgain` is called, and must not throw. */
  write(chunk: Buffer, start: number, writeAgain: () => void): void {
    const { promise, resolve }: PromiseWithResolvers<void> = Promise.withResolvers();
    this.#writes.add(promise);
    write(this.#file, chunk, 0, chunk.length, start, (error, count) => {
      if (error || count < chunk.length) {
        this.#resumesAt = Infinity;
        writeAgain();
      }
      this.#spare.push(chunk);
      this.#writes.delete(promise);
      resolve();
    });
  }

  async settled(): Promise<void> {
    await Promise.all(this.#writes);
  }

  async close(): Promise<void> {
    await this.settled();
    release(this.#memory);
    closeSync(this.#file);
  }
}
