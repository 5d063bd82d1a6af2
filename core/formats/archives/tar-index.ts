// Lists a plain tar by seeking from header to header. tar-stream would read every photo on the way.
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import type { ByteSource } from '../bytes/byte-source.ts';

const BLOCK = 512;
/** Enough for a sample's small members and the header of the next photo, in one read. */
const READ_AHEAD = 8192;
const LONGEST_EXTENSION = 1 << 20;
/** Programs pad a tar with zeros, at most to this. */
const LONGEST_PADDING = 1 << 20;
const ZEROS = Buffer.alloc(BLOCK);

export interface TarEntry {
  name: string;
  type: 'file' | 'folder' | 'other';
  /** Where its bytes begin. */
  offset: number;
  size: number;
}

export class TarIndex {
  readonly #source: ByteSource;
  #window: Buffer = Buffer.alloc(0);
  #windowStart = 0;

  constructor(source: ByteSource) {
    this.#source = source;
  }

  /** It goes on past an end mark, since `cat` leaves those between the tars that it joins. */
  *entries(): Generator<TarEntry> {
    const end = this.#source.size;
    let overrides: { path?: string; size?: number; isSparse?: boolean } = {};
    let zeroBytes = 0;
    for (let position = 0; position + BLOCK <= end;) {
      const header = this.read(position, BLOCK);
      if (header[0] === 0 && header.equals(ZEROS)) {
        if ((zeroBytes += BLOCK) > LONGEST_PADDING)
          throw cut('zeros follow, as in an unfinished download', position + BLOCK - zeroBytes);
        position += BLOCK;
        continue;
      }
      if (!hasRightChecksum(header))
        throw new BoxwoodError('corrupt', 'the tar has a damaged header', { offset: position });
      zeroBytes = 0;
      const flag = String.fromCharCode(header[156]);
      const isExtension = 'xXgLK'.includes(flag);
      const size = '123456'.includes(flag)
        ? 0
        : ((isExtension ? undefined : overrides.size) ?? numberAt(header, 124, 12));
      const offset = position + BLOCK;
      const name = overrides.path ?? nameIn(header);
      if (!(offset + size <= end))
        throw cut(`${name} needs ${formatCount(size)} bytes, and ${formatCount(end - offset)} are left`, offset);
      position = offset + Math.ceil(size / BLOCK) * BLOCK;
      if (isExtension) {
        if (size > LONGEST_EXTENSION) throw new BoxwoodError('corrupt', 'the tar has an overlong header', { offset });
        if (flag === 'L') overrides.path = textAt(this.read(offset, size), 0, size);
        else if (flag === 'x' || flag === 'X') Object.assign(overrides, paxOverrides(this.read(offset, size)));
        continue;
      }
      const isFile = '07\0'.includes(flag) && !overrides.isSparse;
      yield { name, type: flag === '5' || name.endsWith('/') ? 'folder' : isFile ? 'file' : 'other', offset, size };
      overrides = {};
    }
    if (zeroBytes === 0) throw cut('it has no end mark', end);
  }

  read(offset: number, length: number): Buffer {
    if (offset < this.#windowStart || offset + length > this.#windowStart + this.#window.length) {
      this.#window = this.#source.read(offset, Math.max(length, Math.min(READ_AHEAD, this.#source.size - offset)));
      this.#windowStart = offset;
    }
    return this.#window.subarray(offset - this.#windowStart, offset - this.#windowStart + length);
  }
}

function cut(how: string, offset: number): BoxwoodError {
  return new BoxwoodError('truncated', `the tar is cut short: ${how}`, { offset });
}

function textAt(bytes: Buffer, start: number, length: number): string {
  let end = start;
  while (end < start + length && bytes[end] !== 0) end++;
  return bytes.toString('utf8', start, end);
}

/** GNU's headers keep dates where POSIX's have the start of a long name. */
function nameIn(header: Buffer): string {
  const name = textAt(header, 0, 100);
  const hasPrefix = header[345] !== 0 && header[257] !== 0 && header[262] === 0;
  return hasPrefix ? `${textAt(header, 345, 155)}/${name}` : name;
}

/** Octal digits, or big-endian bytes after a set top bit. */
function numberAt(header: Buffer, start: number, length: number): number {
  let value = 0;
  for (let at = start; at < start + length; at++) {
    if (header[start] & 0x80) value = value * 256 + (at === start ? header[at] & 0x7f : header[at]);
    else if (header[at] >= 0x30 && header[at] <= 0x37) value = value * 8 + header[at] - 0x30;
  }
  return value;
}

/** The sum of its bytes, with spaces in place of the sum itself. */
function hasRightChecksum(header: Buffer): boolean {
  let sum = 8 * 0x20;
  for (let at = 0; at < BLOCK; at++) sum += header[at];
  for (let at = 148; at < 156; at++) sum -= header[at];
  return sum === numberAt(header, 148, 8);
}

/** Records of the form `LENGTH key=value\n`. */
function paxOverrides(bytes: Buffer): { path?: string; size?: number; isSparse?: boolean } {
  const overrides: ReturnType<typeof paxOverrides> = {};
  const text = bytes.toString('latin1');
  for (let start = 0, length; (length = parseInt(text.slice(start, start + 8))) > 0; start += length) {
    const keyStart = text.indexOf(' ', start) + 1;
    const valueStart = text.indexOf('=', keyStart) + 1;
    const key = text.slice(keyStart, valueStart - 1);
    if (key === 'path') overrides.path = bytes.toString('utf8', valueStart, start + length - 1);
    else if (key === 'size') overrides.size = Math.abs(parseInt(text.slice(valueStart, start + length)));
    else if (key.startsWith('GNU.sparse')) overrides.isSparse = true;
  }
  return overrides;
}
