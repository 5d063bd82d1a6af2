// Bytes become text here, and nowhere else. encoding-japanese names the encoding unless --encoding does, and iconv-lite
// decodes. Ours are only the checks that refuse what they would garble.
import { isAscii, isUtf8 } from 'node:buffer';
import type * as Detector from 'encoding-japanese';
import type Iconv from 'iconv-lite';
import { BoxwoodError } from '../../base/errors.ts';
import { lazyPackage } from '../../base/lazy-package.ts';

const iconvLite = lazyPackage<typeof Iconv>('iconv-lite');
const detector = lazyPackage<typeof Detector>('encoding-japanese');

const NAME_THE_ENCODING = 'Save it as UTF-8, or name its encoding with --encoding.';
/** Other code pages are too alike to be told apart in a few captions. */
const CODE_PAGE = 'Windows-1252';
/** A well-formed UTF-8 sequence, in bytes read as Latin-1. */
const UTF8_SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/;

export interface TextReading {
  /** What `--encoding` says. Without it a file is UTF-8, UTF-16, UTF-32 or Windows-1252. */
  encoding?: string;
  warn?: (message: string) => void;
}

/** Boxwood works in UTF-8, so such bytes need neither library. */
export function needsNoDecoding(bytes: Buffer, isStart: boolean): boolean {
  return isUtf8(bytes) && !(isStart && bytes.subarray(0, 4).includes(0));
}

/** The detector sees only the first characters, since a zero byte further on would outweigh a byte order mark. */
function encodingOf(start: Buffer): string {
  const { detect } = detector();
  return detect(start.subarray(0, 8), 'UTF32') || detect(start.subarray(0, 2), ['UTF16LE', 'UTF16BE']) || CODE_PAGE;
}

/** A whole file or its start, without a byte order mark. Bytes that are not valid become U+FFFD. */
export function decodeText(bytes: Buffer, encoding?: string): string {
  if (!encoding && needsNoDecoding(bytes, true)) return new TextDecoder().decode(bytes);
  return iconvFor(encoding).decode(bytes, encoding ?? encodingOf(bytes));
}

/** Chunks of valid UTF-8 without a byte order mark. They pass through until one is not UTF-8. */
export async function* asUtf8(
  chunks: AsyncIterable<Buffer>,
  path: string,
  { encoding, warn }: TextReading,
): AsyncGenerator<Buffer> {
  let name = encoding;
  let decode = name ? decoderFor(name) : undefined;
  let start: Buffer | undefined;
  let hadUtf8 = false;
  for await (const chunk of wholeCharacters(chunks)) {
    const isStart = !start;
    start ??= Buffer.from(chunk.subarray(0, 8));
    if (!decode && needsNoDecoding(chunk, isStart)) {
      hadUtf8 ||= !isAscii(chunk);
      yield isStart ? Buffer.from(decodeText(chunk)) : chunk;
      continue;
    }
    name ??= encodingOf(start);
    if (!encoding && name === CODE_PAGE) {
      refuseGarbling(chunk, hadUtf8);
      if (!decode) warn?.(`${path} is not UTF-8, and was read as ${name}`);
    }
    yield Buffer.from((decode ??= decoderFor(name))(chunk));
  }
  if (decode) yield Buffer.from(decode());
}

/** A stray control character in a text is not enough. */
export function looksBinary(bytes: Buffer): boolean {
  const start = bytes.subarray(0, 4096);
  return start.filter((byte) => byte < 9 || (byte > 13 && byte < 32)).length > Math.max(4, start.length / 50);
}

/** Any bytes are valid Windows-1252, so the decoder would refuse neither binary data nor a mix with UTF-8. */
function refuseGarbling(chunk: Buffer, hadUtf8: boolean): void {
  if (looksBinary(chunk)) throw new BoxwoodError('unknown-format', 'this is binary data, not text');
  if (!hadUtf8 && !UTF8_SEQUENCE.test(chunk.toString('latin1'))) return;
  const reason = 'the file mixes UTF-8 with another encoding, or is in one such as Shift JIS or GBK';
  throw new BoxwoodError('ambiguous', reason, {}, { hint: NAME_THE_ENCODING });
}

/** Holds back a chunk's last character where it may continue in the next. */
async function* wholeCharacters(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  for await (const next of chunks) {
    const chunk = held.length > 0 ? Buffer.concat([held, next]) : next;
    let last = chunk.length - 1;
    while (last > 0 && last > chunk.length - 4 && chunk[last] >> 6 === 0b10) last--;
    const end = chunk[last] >= 0xc0 && !isUtf8(chunk.subarray(last)) ? last : chunk.length;
    held = chunk.subarray(end);
    yield chunk.subarray(0, end);
  }
  if (held.length > 0) yield held;
}

/** Takes the chunks of a file in turn, and then nothing. Bytes that are not valid in the encoding are an error. */
function decoderFor(encoding: string): (chunk?: Buffer) => string {
  const iconv = iconvFor(encoding);
  const decoder = iconv.getDecoder(encoding);
  const unitBytes = iconv.encode('a', encoding, { addBOM: false }).length;
  let size = 0;
  let held = '';
  return (chunk) => {
    const decoded = held + ((chunk ? decoder.write(chunk) : decoder.end()) ?? '');
    // A chunk may end between the two halves of a surrogate pair.
    held = chunk && /[\ud800-\udbff]/.test(decoded.slice(-1)) ? decoded.slice(-1) : '';
    const text = held ? decoded.slice(0, -1) : decoded;
    // UTF-32 that is read as UTF-16 has a zero for every other character.
    const isMisread = !text.isWellFormed() || (size === 0 && text.slice(0, 2).includes('\0'));
    size += chunk?.length ?? 0;
    if (!chunk && size % unitBytes > 0)
      throw new BoxwoodError('truncated', `read as ${encoding}, it ends inside a character`);
    // A Unicode file may hold the replacement character itself.
    const isUnicode = unitBytes > 1 || (/^utf-?8/i.test(encoding) && chunk && isUtf8(chunk));
    if (!isMisread && (isUnicode || !text.includes('\ufffd'))) return text;
    throw new BoxwoodError('corrupt', `it is not text in ${encoding}`, {}, { hint: NAME_THE_ENCODING });
  };
}

function iconvFor(encoding = 'utf-8'): typeof Iconv {
  const iconv = iconvLite();
  if (iconv.encodingExists(encoding) && !/^(base64|hex|binary)$/i.test(encoding)) return iconv;
  throw new BoxwoodError('usage', '--encoding takes a name such as utf-8, utf-16le, gbk or windows-1251');
}
