// Appends to a large new file. The disk catches up while we work, so that the final sync has little left to do.
import { closeSync, fdatasync, openSync, writeSync } from 'node:fs';
import { at, toBoxwoodError } from '../base/errors.ts';
import { kernels } from '../native/kernels.ts';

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
  readonly #path: string;
  readonly #file: number;
  readonly #chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);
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
      const part = bytes.subarray(done, done + CHUNK_BYTES - this.#filled);
      this.#chunk.set(part, this.#filled);
      done += part.length;
      this.#filled += part.length;
      if (this.#filled === CHUNK_BYTES) this.#flush();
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
    this.#write(this.#chunk.subarray(0, this.#filled), this.#written);
    this.#write(head, 0);
    await this.#syncing;
    if (this.#failure) throw this.#failure;
  }

  async close(): Promise<void> {
    await this.#syncing;
    at({ path: this.#path }, () => closeSync(this.#file));
  }

  #flush(): void {
    if (this.#failure) throw this.#failure;
    this.#write(this.#chunk, this.#written);
    this.#written = this.size;
    this.#filled = 0;
    if (this.#written % SYNC_EVERY_BYTES === 0) this.startSync();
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
