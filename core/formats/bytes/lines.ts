// Lines as bytes. A feature TSV's have hundreds of kilobytes, and making strings of them takes longer than decoding them.
import { closeSync, openSync, readSync } from 'node:fs';
import { at, BoxwoodError } from '../../base/errors.ts';

export const NEWLINE = 0x0a;
export const MAX_LINE_BYTES = 256 << 20;
/** Small enough that a line is still in the processor's cache when it is decoded. */
const READ_BYTES = 128 << 10;

export function lineTooLong(maxBytes = MAX_LINE_BYTES): BoxwoodError {
  return new BoxwoodError('limit-exceeded', `a line is longer than ${maxBytes >> 20} MiB`);
}

/** Cuts a stream into blocks that end where a line does. Each but the last has at least `leastBytes`. */
export async function* wholeLines(
  chunks: AsyncIterable<Buffer>,
  maxLineBytes: number,
  leastBytes = 0,
): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let heldBytes = 0;
  for await (const chunk of chunks) {
    heldBytes += chunk.length;
    const cut = heldBytes < leastBytes ? 0 : chunk.lastIndexOf(NEWLINE) + 1;
    if (cut > 0) {
      yield Buffer.concat([...held, chunk.subarray(0, cut)]);
      held = [];
      heldBytes = chunk.length - cut;
    }
    held.push(chunk.subarray(cut));
    if (heldBytes > leastBytes + maxLineBytes) throw lineTooLong(maxLineBytes);
  }
  if (heldBytes > 0) yield Buffer.concat(held);
}

export function countNewlines(bytes: Buffer): number {
  let count = 0;
  for (let found = bytes.indexOf(NEWLINE); found >= 0; found = bytes.indexOf(NEWLINE, found + 1)) count++;
  return count;
}

export function* linesIn(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length;) {
    const found = bytes.indexOf(NEWLINE, start);
    const end = found < 0 ? bytes.length : found;
    yield bytes.subarray(start, end);
    start = end + 1;
  }
}

let spareRoom: Buffer | undefined;

/** The lines that start in [start, end) of a file, with their offsets. Each is valid until the next is asked for. */
export function* linesStartingIn(path: string, start: number, end: number): Generator<[line: Buffer, offset: number]> {
  const descriptor = at({ path }, () => openSync(path, 'r'));
  let room = spareRoom ?? Buffer.allocUnsafeSlow(8 * READ_BYTES);
  spareRoom = undefined;
  // The byte before the range tells whether a line starts with it.
  let offset = Math.max(0, start - 1);
  let lineStart = 0;
  let searched = 0;
  let filled = 0;
  try {
    while (offset < end) {
      const found = room.subarray(0, filled).indexOf(NEWLINE, searched);
      if (found >= 0) {
        if (offset >= start) yield [room.subarray(lineStart, found), offset];
        offset += found + 1 - lineStart;
        lineStart = searched = found + 1;
        continue;
      }
      if (lineStart > 0) room.copyWithin(0, lineStart, filled);
      searched = filled -= lineStart;
      lineStart = 0;
      if (offset < start && offset + filled >= end) return;
      if (filled > MAX_LINE_BYTES) throw lineTooLong();
      if (filled + READ_BYTES > room.length) room = Buffer.concat([room], room.length * 2);
      const got = readSync(descriptor, room, filled, READ_BYTES, offset + filled);
      filled += got;
      if (got > 0) continue;
      if (filled > 0 && offset >= start) yield [room.subarray(0, filled), offset];
      return;
    }
  } finally {
    spareRoom = room;
    closeSync(descriptor);
  }
}
