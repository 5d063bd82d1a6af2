// Lists a plain tar by seeking from header to header. tar-stream would read every photo on the way.
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import type { ByteSource } from '../bytes/byte-source.ts';

const BLOCK = 512;
/** Enough for a sample's small members and the header of the next photo, in one read. */
const READ_AHEAD = 6144;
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

/** What extended headers say of the next member. */
interface Overrides {
  path?: string;
  size?: number;
  isSparse?: boolean;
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
    let overrides: Overrides = {};
    let zeroBytes = 0;
    for (let position = 0; position + BLOCK <= end;) {
      const at = this.#reach(position, BLOCK);
      const bytes = this.#window;
      if (bytes[at] === 0 && ZEROS.equals(bytes.subarray(at, at + BLOCK))) {
        if ((zeroBytes += BLOCK) > LONGEST_PADDING)
          throw cut('zeros follow, as in an unfinished download', position + BLOCK - zeroBytes);
        position += BLOCK;
        continue;
      }
      if (!hasRightChecksum(bytes, at))
        throw new BoxwoodError('corrupt', 'the tar has a damaged header', { offset: position });
      zeroBytes = 0;
      const flag = String.fromCharCode(bytes[at + 156]);
      const isExtension = 'xXgLK'.includes(flag);
      const size = '123456'.includes(flag)
        ? 0
        : ((isExtension ? undefined : overrides.size) ?? numberAt(bytes, at + 124, 12));
      const offset = position + BLOCK;
      const name = isExtension ? 'a header' : (overrides.path ?? nameIn(bytes, at));
      if (!(offset + size <= end))
        throw cut(`${name} needs ${formatCount(size)} bytes, and ${formatCount(end - offset)} are left`, offset);
      position = offset + Math.ceil(size / BLOCK) * BLOCK;
      if (isExtension) {
        if (size > LONGEST_EXTENSION) throw new BoxwoodError('corrupt', 'the tar has an overlong header', { offset });
        if (flag === 'L') overrides.path = textAt(this.read(offset, size), 0, size);
        else if (flag === 'x' || flag === 'X') readPax(this.#textAt(offset, size), overrides);
        continue;
      }
      const isFile = '07\0'.includes(flag) && !overrides.isSparse;
      yield { name, type: flag === '5' || name.endsWith('/') ? 'folder' : isFile ? 'file' : 'other', offset, size };
      overrides = {};
    }
    if (zeroBytes === 0) throw cut('it has no end mark', end);
  }

  read(offset: number, length: number): Buffer {
    const at = this.#reach(offset, length);
    return this.#window.subarray(at, at + length);
  }

  #textAt(offset: number, length: number): string {
    const at = this.#reach(offset, length);
    return this.#window.toString('latin1', at, at + length);
  }

  /** Where these bytes are in the window. Headers are read there in place, since a view of each would cost as much. */
  #reach(offset: number, length: number): number {
    if (offset < this.#windowStart || offset + length > this.#windowStart + this.#window.length) {
      this.#window = this.#source.read(offset, Math.max(length, Math.min(READ_AHEAD, this.#source.size - offset)));
      this.#windowStart = offset;
    }
    return offset - this.#windowStart;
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
function nameIn(bytes: Buffer, header: number): string {
  const name = textAt(bytes, header, 100);
  const hasPrefix = bytes[header + 345] !== 0 && bytes[header + 257] !== 0 && bytes[header + 262] === 0;
  return hasPrefix ? `${textAt(bytes, header + 345, 155)}/${name}` : name;
}

/** Octal digits, or big-endian bytes after a set top bit. */
function numberAt(bytes: Buffer, start: number, length: number): number {
  let value = 0;
  for (let at = start; at < start + length; at++) {
    if (bytes[start] & 0x80) value = value * 256 + (at === start ? bytes[at] & 0x7f : bytes[at]);
    else if (bytes[at] >= 0x30 && bytes[at] <= 0x37) value = value * 8 + bytes[at] - 0x30;
  }
  return value;
}

/** The sum of the header's bytes, with spaces in place of the sum itself. */
function hasRightChecksum(bytes: Buffer, header: number): boolean {
  let sum = 8 * 0x20;
  for (let at = header; at < header + BLOCK; at += 4) sum += bytes[at] + bytes[at + 1] + bytes[at + 2] + bytes[at + 3];
  for (let at = header + 148; at < header + 156; at++) sum -= bytes[at];
  return sum === numberAt(bytes, header + 148, 8);
}

/** Records of the form `LENGTH key=value\n`, as Latin-1. */
function readPax(text: string, overrides: Overrides): void {
  for (let start = 0, length; (length = parseInt(text.slice(start, start + 8))) > 0; start += length) {
    const keyStart = text.indexOf(' ', start) + 1;
    const value = text.slice(text.indexOf('=', keyStart) + 1, start + length - 1);
    if (text.startsWith('path=', keyStart)) overrides.path = Buffer.from(value, 'latin1').toString();
    else if (text.startsWith('size=', keyStart)) overrides.size = Math.abs(parseInt(value));
    else if (text.startsWith('GNU.sparse', keyStart)) overrides.isSparse = true;
  }
}
