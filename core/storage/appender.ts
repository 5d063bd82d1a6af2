// Appends to a large new file in the background, past the page cache where the system allows that. Filling the cache
// would take more CPU time than all the rest of writing, and would push the inputs out of it.
import { closeSync, constants, fdatasync, openSync, write, writeSync } from 'node:fs';
import { at, toBoxwoodError } from '../base/errors.ts';
import { kernels } from '../native/kernels.ts';

const CHUNK_BYTES = 2 << 20;
const CHUNKS = 8;
const SYNC_EVERY_BYTES = 4 * CHUNK_BYTES;
/** Of the memory that a direct write takes. */
const ALIGNMENT = 4096;

export class Appender {
  readonly #path: string;
  readonly #file: number;
  /** Absent where the file system has no direct I/O. */
  readonly #direct: number | undefined;
  #useDirect: boolean;
  readonly #free: Buffer[];
  readonly #writing = new Set<Promise<void>>();
  #chunk: Buffer;
  #chunkStart = 0;
  #filled = 0;
  #syncing: Promise<void> | undefined;
  #failure: Error | undefined;

  constructor(path: string) {
    this.#path = path;
    this.#file = at({ path }, () => openSync(path, 'wx'));
    this.#direct = openDirect(path);
    this.#useDirect = this.#direct !== undefined;
    const memory = alignedMemory(CHUNKS * CHUNK_BYTES);
    this.#free = Array.from({ length: CHUNKS }, (_, index) =>
      memory.subarray(index * CHUNK_BYTES).subarray(0, CHUNK_BYTES),
    );
    this.#chunk = this.#free.pop() as Buffer;
  }

  get size(): number {
    return this.#chunkStart + this.#filled;
  }

  /** Copies the bytes. */
  append(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length;) {
      const part = bytes.subarray(done, done + CHUNK_BYTES - this.#filled);
      this.#chunk.set(part, this.#filled);
      done += part.length;
      this.#filled += part.length;
      if (this.#filled === CHUNK_BYTES) this.#sendChunk();
    }
  }

  /** Writes what is left, and then `head` over the start of the file. The caller must still sync. */
  async finish(head: Uint8Array): Promise<void> {
    await Promise.all([...this.#writing, this.#syncing]);
    if (this.#failure) throw this.#failure;
    this.#writeNow(this.#chunk.subarray(0, this.#filled), this.#chunkStart);
    this.#writeNow(head, 0);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#writing, this.#syncing]);
    if (this.#direct !== undefined) closeSync(this.#direct);
    at({ path: this.#path }, () => closeSync(this.#file));
  }

  #sendChunk(): void {
    if (this.#failure) throw this.#failure;
    const [chunk, start] = [this.#chunk, this.#chunkStart];
    const next = this.#free.pop();
    // With every chunk on its way, the disk is the limit, and waiting here holds the producers back.
    if (next) this.#writeLater(chunk, start);
    else this.#writeRest(chunk, start, this.#tryWrite(chunk, start));
    [this.#chunk, this.#chunkStart, this.#filled] = [next ?? chunk, start + CHUNK_BYTES, 0];
    if (this.#chunkStart % SYNC_EVERY_BYTES === 0) this.#syncing ??= this.#sync();
  }

  /** The disk catches up while we work, so that the final sync has little left to do. */
  #sync(): Promise<void> {
    return new Promise((resolve) =>
      fdatasync(this.#file, (error) => {
        if (error) this.#failure ??= toBoxwoodError(error, { path: this.#path });
        this.#syncing = undefined;
        resolve();
      }),
    );
  }

  #quickest(): number {
    return this.#useDirect ? (this.#direct as number) : this.#file;
  }

  #writeLater(chunk: Buffer, start: number): void {
    const { promise, resolve }: PromiseWithResolvers<void> = Promise.withResolvers();
    this.#writing.add(promise);
    write(this.#quickest(), chunk, 0, chunk.length, start, (error, written) => {
      try {
        this.#writeRest(chunk, start, error ? 0 : written);
      } catch (failure) {
        this.#failure ??= failure as Error;
      }
      this.#free.push(chunk);
      this.#writing.delete(promise);
      resolve();
    });
  }

  #tryWrite(chunk: Buffer, start: number): number {
    try {
      return writeSync(this.#quickest(), chunk, 0, chunk.length, start);
    } catch {
      return 0;
    }
  }

  /** Direct writes fail for reasons of their own, so an ordinary write decides whether anything is wrong. */
  #writeRest(chunk: Buffer, start: number, written: number): void {
    if (written === chunk.length) return;
    this.#useDirect = false;
    this.#writeNow(chunk.subarray(written), start + written);
  }

  #writeNow(bytes: Uint8Array, start: number): void {
    at({ path: this.#path }, () => {
      for (let done = 0; done < bytes.length;)
        done += writeSync(this.#file, bytes, done, bytes.length - done, start + done);
    });
  }
}

function openDirect(path: string): number | undefined {
  try {
    return constants.O_DIRECT ? openSync(path, constants.O_WRONLY | constants.O_DIRECT) : undefined;
  } catch {
    return undefined;
  }
}

function alignedMemory(size: number): Buffer {
  const memory = Buffer.allocUnsafeSlow(size + ALIGNMENT);
  const start = kernels().bytesToAlignment(memory, ALIGNMENT);
  return memory.subarray(start, start + size);
}
