// A text file as people save it, gzipped or not and in any common encoding, as a stream of UTF-8.
import { isAscii, isUtf8 } from 'node:buffer';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { noteConsulted } from '../../base/consulted.ts';
import { at, BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import { startsWith } from '../bytes/byte-source.ts';
import { isGzip } from '../bytes/gzip.ts';
import { wideDecoderFor, type WideDecoder } from './wide-text.ts';

const CHUNK_BYTES = 1 << 20;
/** V8 ends the process when a text is split into about twice as many. */
const MAX_LINES = 2 ** 26;
/** Just under the longest string. */
export const MAX_WHOLE_TEXT_BYTES = 500 << 20;
const UTF8_BOM = Uint8Array.of(0xef, 0xbb, 0xbf);
/** A well-formed UTF-8 sequence, in bytes read as Latin-1. */
const UTF8_SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/;

/** Chunks of valid UTF-8 without a byte order mark. No character is split between two of them. */
export async function* readTextChunks(path: string, warn?: (message: string) => void): AsyncGenerator<Buffer> {
  try {
    const [head, chunks] = await peek(await unzipped(path));
    const decode = wideDecoderFor(head);
    yield* decode ? transcoded(chunks, decode) : checkedUtf8(chunks, path, warn);
  } catch (error) {
    throw toBoxwoodError(gzipFailure(error) ?? error, { path });
  }
}

/** The first chunk, for telling a format by its content. */
export async function readTextHead(path: string): Promise<string> {
  for await (const chunk of readTextChunks(path)) return chunk.toString();
  return '';
}

/** For files that are small by nature, such as vocabularies. */
export async function readWholeText(path: string, maxBytes: number, maxLines = MAX_LINES): Promise<string> {
  requireSize(at({ path }, () => statSync(path)).size, maxBytes, path);
  const chunks: Buffer[] = [];
  let [size, lines] = [0, 0];
  for await (const chunk of readTextChunks(path)) {
    chunks.push(chunk);
    requireSize((size += chunk.length), maxBytes, path);
    if ((lines += countLineEnds(chunk)) > maxLines) {
      throw new BoxwoodError('limit-exceeded', `it has more than ${formatCount(maxLines)} lines`, { path });
    }
  }
  return Buffer.concat(chunks).toString();
}

/** For JSON and YAML, which are always Unicode. */
export function readUnicodeFile(path: string, maxBytes = MAX_WHOLE_TEXT_BYTES): string {
  noteConsulted(path);
  return at({ path }, () => {
    requireSize(statSync(path).size, maxBytes, path);
    const bytes = readFileSync(path);
    const decode = wideDecoderFor(bytes);
    return decode ? decode(bytes) + decode() : bytes.toString('utf8', startsWith(bytes, UTF8_BOM) ? 3 : 0);
  });
}

function requireSize(size: number, maxBytes: number, path: string): void {
  if (size > maxBytes) throw new BoxwoodError('limit-exceeded', `it is larger than ${maxBytes >> 20} MiB`, { path });
}

function countLineEnds(bytes: Buffer): number {
  if (!bytes.includes(10) && !bytes.includes(13)) return 0;
  let count = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === 10 || (bytes[at] === 13 && bytes[at + 1] !== 10)) count++;
  return count;
}

export function countNewlines(bytes: Buffer): number {
  let count = 0;
  for (let found = bytes.indexOf(10); found >= 0; found = bytes.indexOf(10, found + 1)) count++;
  return count;
}

async function unzipped(path: string): Promise<AsyncIterable<Buffer>> {
  noteConsulted(path);
  const [head, chunks] = await peek(createReadStream(path, { highWaterMark: CHUNK_BYTES }));
  if (!isGzip(head)) return chunks;
  // Errors reach the consumer through the stream.
  return pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
}

async function peek(stream: AsyncIterable<Buffer>): Promise<[Buffer, AsyncIterable<Buffer>]> {
  const iterator = stream[Symbol.asyncIterator]();
  const first = await iterator.next();
  async function* whole(): AsyncGenerator<Buffer> {
    try {
      for (let next = first; !next.done; next = await iterator.next()) yield next.value;
    } finally {
      await iterator.return?.();
    }
  }
  return [first.done ? Buffer.alloc(0) : first.value, whole()];
}

export function gzipFailure(error: unknown): BoxwoodError | undefined {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'Z_BUF_ERROR') return new BoxwoodError('truncated', 'the gzip stream is cut short');
  return code?.startsWith('Z_') ? new BoxwoodError('corrupt', `the gzip stream is damaged: ${message}`) : undefined;
}

async function* transcoded(chunks: AsyncIterable<Buffer>, decode: WideDecoder): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield Buffer.from(decode(chunk));
  decode();
}

/** A file with no UTF-8 sequence in it is taken for Windows-1252. One that mixes the two is refused. */
async function* checkedUtf8(
  chunks: AsyncIterable<Buffer>,
  path: string,
  warn?: (message: string) => void,
): AsyncGenerator<Buffer> {
  let seen: 'ascii' | 'utf-8' | 'windows-1252' = 'ascii';
  let offset = 0;
  for await (const chunk of wholeCharacters(chunks)) {
    if (isAscii(chunk)) {
      yield chunk;
    } else if (seen !== 'windows-1252' && isUtf8(chunk)) {
      seen = 'utf-8';
      yield offset === 0 && startsWith(chunk, UTF8_BOM) ? chunk.subarray(UTF8_BOM.length) : chunk;
    } else if (seen === 'utf-8' || UTF8_SEQUENCE.test(chunk.toString('latin1'))) {
      const line = (await newlinesBefore(path, offset)) + firstInvalidLine(chunk);
      const reason =
        'the file mixes UTF-8 with another encoding, or is in one such as Shift JIS or GBK; save it as UTF-8';
      throw new BoxwoodError('ambiguous', reason, { line });
    } else {
      if (seen === 'ascii') warn?.(`${path} is not UTF-8, and was read as Windows-1252`);
      seen = 'windows-1252';
      // Without `stream`, some versions of Node decode this as Latin-1.
      yield Buffer.from(new TextDecoder(seen).decode(chunk, { stream: true }));
    }
    offset += chunk.length;
  }
}

/** Holds back a chunk's last character where it may continue in the next. */
async function* wholeCharacters(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  for await (const next of chunks) {
    const chunk = held.length > 0 ? Buffer.concat([held, next]) : next;
    let last = chunk.length - 1;
    while (last > 0 && last > chunk.length - 4 && chunk[last] >> 6 === 0b10) last--;
    const end = chunk[last] >= 0xc0 ? last : chunk.length;
    held = chunk.subarray(end);
    yield chunk.subarray(0, end);
  }
  if (held.length > 0) yield held;
}

function firstInvalidLine(chunk: Buffer): number {
  const lines = chunk.toString('latin1').split('\n');
  return (
    1 +
    Math.max(
      0,
      lines.findIndex((line) => !isUtf8(Buffer.from(line, 'latin1'))),
    )
  );
}

async function newlinesBefore(path: string, offset: number): Promise<number> {
  let count = 0;
  for await (const chunk of await unzipped(path)) {
    count += countNewlines(chunk.subarray(0, offset));
    if ((offset -= chunk.length) <= 0) break;
  }
  return count;
}
