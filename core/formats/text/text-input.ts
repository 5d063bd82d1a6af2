// A text file as people save it, gzipped or not and in any common encoding, as a stream of UTF-8.
import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { noteConsulted } from '../../base/consulted.ts';
import { at, BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import type { ByteSource } from '../bytes/byte-source.ts';
import { countNewlines, linesIn, MAX_LINE_BYTES, NEWLINE, wholeLines } from '../bytes/lines.ts';
import { openBytes, withBytes, withHead } from '../bytes/open.ts';
import { whatItIs } from '../bytes/why-unknown.ts';
import { asUtf8, decodeText, needsNoDecoding, type TextReading } from './decode.ts';

export type { TextReading };

/** V8 ends the process when a text is split into about twice as many. */
const MAX_LINES = 2 ** 26;
/** Just under the longest string. */
export const MAX_WHOLE_TEXT_BYTES = 500 << 20;
const MAX_TEXT_LINE_BYTES = 64 << 20;
const RETURN = 0x0d;

/** Chunks of valid UTF-8 without a byte order mark. No character is split between two of them. */
export async function* readTextChunks(path: string, reading: TextReading = {}): AsyncGenerator<Buffer> {
  try {
    const [head, chunks] = await withHead(openBytes(path), 512);
    const other = whatItIs(head);
    if (other) throw new BoxwoodError('unknown-format', other);
    yield* asUtf8(chunks, path, reading);
  } catch (thrown) {
    const error = toBoxwoodError(thrown, { path });
    throw error.code === 'ambiguous' ? toBoxwoodError(error, { line: await firstLineNotUtf8(path) }) : error;
  }
}

/** Turns CRLF and a bare CR into LF. */
export async function* withUnixLineEnds(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Buffer> {
  let endedInReturn = false;
  for await (const chunk of chunks) {
    const rest = chunk.subarray(Number(endedInReturn && chunk[0] === NEWLINE));
    if (chunk.length > 0) endedInReturn = chunk.at(-1) === RETURN;
    yield rest.includes(RETURN) ? Buffer.from(rest.toString('latin1').replace(/\r\n?/g, '\n'), 'latin1') : rest;
  }
}

/** Blocks of whole lines in UTF-8, for `linesIn`. Each line ends in LF, except perhaps the file's last. */
export function readLineBlocks(path: string, reading?: TextReading): AsyncGenerator<Buffer> {
  return wholeLines(withUnixLineEnds(readTextChunks(path, reading)), MAX_TEXT_LINE_BYTES);
}

/** The first chunk, with LF for line ends, for telling a format by its content. */
export async function readTextHead(path: string, encoding?: string): Promise<string> {
  for await (const chunk of withUnixLineEnds(readTextChunks(path, { encoding }))) {
    if (chunk.length > 0) return chunk.toString();
  }
  return '';
}

/** For files that are small by nature, such as vocabularies. Lines end in LF. */
export async function readWholeText(
  path: string,
  maxBytes: number,
  { maxLines = MAX_LINES, ...reading }: TextReading & { maxLines?: number } = {},
): Promise<string> {
  requireSize(at({ path }, () => statSync(path)).size, maxBytes, path);
  const chunks: Buffer[] = [];
  let size = 0;
  let lines = 0;
  for await (const chunk of withUnixLineEnds(readTextChunks(path, reading))) {
    chunks.push(chunk);
    requireSize((size += chunk.length), maxBytes, path);
    if ((lines += countNewlines(chunk)) > maxLines) {
      throw new BoxwoodError('limit-exceeded', `it has more than ${formatCount(maxLines)} lines`, { path });
    }
  }
  return Buffer.concat(chunks).toString();
}

/** A vocabulary or a table of answers. Published ones are UTF-8, whatever `--encoding` says of the texts. */
export function readSideText(path: string, maxBytes: number, given: TextReading, maxLines?: number): Promise<string> {
  const isPlain = (source: ByteSource): boolean =>
    source.size <= maxBytes && needsNoDecoding(source.read(0, source.size), true);
  const encoding = given.encoding && !withBytes(path, maxBytes, isPlain) ? given.encoding : undefined;
  return readWholeText(path, maxBytes, { encoding, maxLines });
}

/** For JSON and YAML, which are always Unicode. */
export function readUnicodeFile(path: string, maxBytes = MAX_WHOLE_TEXT_BYTES): string {
  noteConsulted(path);
  return at({ path }, () => {
    requireSize(statSync(path).size, maxBytes, path);
    return decodeText(readFileSync(path));
  });
}

function requireSize(size: number, maxBytes: number, path: string): void {
  if (size > maxBytes) throw new BoxwoodError('limit-exceeded', `it is larger than ${maxBytes >> 20} MiB`, { path });
}

async function firstLineNotUtf8(path: string): Promise<number | undefined> {
  let line = 1;
  for await (const block of wholeLines(openBytes(path), MAX_LINE_BYTES)) {
    if (!isUtf8(block)) return line + [...linesIn(block)].findIndex((each) => !isUtf8(each));
    line += countNewlines(block);
  }
  return undefined;
}
