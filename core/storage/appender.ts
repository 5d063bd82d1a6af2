// Appends to a large new file. The disk catches up while we work, so that the final sync has little left to do.
import { closeSync, fdatasync, openSync, writeSync } from 'node:fs';
import { at, toBoxwoodError } from '../base/errors.ts';
import { kernels } from '../native/kernels.ts';
import { DirectWriter } from './direct-writer.ts';

/** Large enough for the page cache's large pages, and small enough to stay in the processor's cache. */
const CHUNK_BYTES = 512 << 10;
const SYNC_EVERY_BYTES = 8 << 20;
/** What a slow disk writes in about half a second. A sync cannot be cancelled. */
export const MOST_UNSYNCED_BYTES = 64 << 20;

export class Appender {
  /**
   * Whether what the disk has leaves the page cache. The same few pages then serve again and again, and push out nothing
   * else. In a virtual machine, pages that have lain unused can take three times as long to write.
   */
  dropsSynced = false;
  /**
   * Whether a file that outgrows its first sync goes on through a `DirectWriter`. That pays where other threads need the
   * processors, and this one often waits for them. Until `finish`, the file can then have gaps.
   */
  writesDirectly = false;
  readonly #path: string;
  readonly #file: number;
  readonly #ordinaryChunk: Buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  #chunk = this.#ordinaryChunk;
  #direct: DirectWriter | undefined;
  /** Including direct writes that are under way. */
  #written = 0;
  #filled = 0;
  #writtenAtSync = 0;
  #syncing: Promise<void> | undefined;
  #failure: Error | undefined;

  constructor(path: string) {
    this.#path = path;
    this.#file = at({ path }, () => openSync(path, 'wx'));
  }

  get size(): number {
    return this.#written + this.#filled;
  }

  /** Copies the bytes. */
  append(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length;) {
      const part = bytes.subarray(done, done + this.#chunk.length - this.#filled);
      this.#chunk.set(part, this.#filled);
      done += part.length;
      this.#filled += part.length;
      if (this.#filled === this.#chunk.length) this.#flush();
    }
  }

  /** Waits if the disk has fallen behind, so that a cancel never has long to wait for it. */
  async keepUp(): Promise<void> {
    if (this.#written - this.#writtenAtSync > MOST_UNSYNCED_BYTES) await this.#syncing;
  }

  /** Has the disk catch up now, in the background. */
  startSync(): void {
    if (this.#written > this.#writtenAtSync) this.#syncing ??= this.#sync();
  }

  /** Writes what is left, and then `head` over the start of the file. The caller must still sync. */
  async finish(head: Uint8Array): Promise<void> {
    await this.#direct?.settled();
    this.#write(this.#chunk.subarray(0, this.#filled), this.#written);
    this.#write(head, 0);
    await this.#syncing;
    if (this.#failure) throw this.#failure;
  }

  async close(): Promise<void> {
    try {
      await this.#direct?.close();
    } finally {
      await this.#syncing;
      at({ path: this.#path }, () => closeSync(this.#file));
    }
  }

  #flush(): void {
    if (this.#failure) throw this.#failure;
    const [chunk, start] = [this.#chunk, this.#written];
    if (chunk === this.#ordinaryChunk) this.#write(chunk, start);
    else this.#direct?.write(chunk, start, () => this.#writeAgain(chunk, start));
    this.#written = this.size;
    this.#filled = 0;
    if (this.writesDirectly && this.#written === SYNC_EVERY_BYTES) this.#direct = DirectWriter.open(this.#path);
    this.#chunk = this.#direct?.takeChunk(this.#written) ?? this.#ordinaryChunk;
    if (this.#written % SYNC_EVERY_BYTES === 0) this.startSync();
  }

  /** An ordinary write either succeeds where the direct one did not, or gives the true cause. */
  #writeAgain(chunk: Buffer, start: number): void {
    try {
      this.#write(chunk, start);
    } catch (error) {
      this.#failure ??= toBoxwoodError(error);
    }
  }

  #sync(): Promise<void> {
    const [start, end] = [this.#writtenAtSync, this.#written];
    this.#writtenAtSync = end;
    return new Promise((resolve) =>
      fdatasync(this.#file, (error) => {
        if (error) this.#failure ??= toBoxwoodError(error, { path: this.#path });
        else if (this.dropsSynced) kernels().dropFromCache(this.#file, start, end - start);
        this.#syncing = undefined;
        resolve();
      }),
    );
  }

  #write(bytes: Uint8Array, start: number): void {
    at({ path: this.#path }, () => {
      for (let done = 0; done < bytes.length;)
        done += writeSync(this.#file, bytes, done, bytes.length - done, start + done);
    });
  }
}
