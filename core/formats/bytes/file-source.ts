// Files, read by position.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { closingSync } from '../../base/closing.ts';
import { noteConsulted } from '../../base/consulted.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { requireRange, type ByteSource } from './byte-source.ts';

/** One `read` call may not pass 2 GiB. */
const LARGEST_READ = 1 << 30;

const COMPARED_BYTES = 4 << 20;

/** An open file, read by position. */
export class FileSource implements ByteSource, Disposable {
  readonly path: string;
  readonly size: number;
  #descriptor: number;

  constructor(path: string) {
    this.path = path;
    noteConsulted(path);
    this.#descriptor = at({ path }, () => openSync(path, 'r'));
    const stats = fstatSync(this.#descriptor);
    this.size = stats.size;
    if (stats.isFIFO()) {
      this.close();
      const reason = 'this is a pipe, which can be read only once; save it to a file';
      throw new BoxwoodError('unsupported-format', reason, { path });
    }
  }

  read(offset: number, length: number, into?: Buffer): Buffer {
    return at({ path: this.path }, () => {
      requireRange(this.size, offset, length);
      const bytes = into ?? Buffer.allocUnsafe(length);
      for (let filled = 0; filled < length;) {
        const got = readSync(this.#descriptor, bytes, filled, Math.min(length - filled, LARGEST_READ), offset + filled);
        if (got === 0) throw new BoxwoodError('truncated', 'the file shrank while it was being read');
        filled += got;
      }
      return bytes;
    });
  }

  close(): void {
    if (this.#descriptor >= 0) closeSync(this.#descriptor);
    this.#descriptor = -1;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

/** Opens a file for the length of `work`, whose errors then name it. */
export function withFile<T>(path: string, work: (source: FileSource) => T): T {
  return closingSync(new FileSource(path), (source) => at({ path }, () => work(source)));
}

/** Opens the file for each read, so there is nothing to close. For few, large reads. */
export function fileAt(path: string): ByteSource {
  const size = withFile(path, (file) => file.size);
  return { size, read: (offset: number, length: number) => withFile(path, (file) => file.read(offset, length)) };
}

/** Exactly `length` bytes, in memory of their own, which can move to another thread. */
export function readFileRange(path: string, offset: number, length: number): Buffer<ArrayBuffer> {
  const bytes = Buffer.allocUnsafeSlow(length);
  withFile(path, (file) => file.read(offset, length, bytes));
  return bytes;
}

/** Up to `length` leading bytes, for telling a format by its content. */
export function readHead(path: string, length = 64): Buffer {
  return withFile(path, (source) => source.read(0, Math.min(length, source.size)));
}

export function haveSameBytes(first: string, second: string): boolean {
  const a = fileAt(first);
  const b = fileAt(second);
  if (a.size !== b.size) return false;
  for (let offset = 0; offset < a.size; offset += COMPARED_BYTES) {
    const length = Math.min(COMPARED_BYTES, a.size - offset);
    if (!a.read(offset, length).equals(b.read(offset, length))) return false;
  }
  return true;
}
