// Bytes become text here, and nowhere else. jschardet names the encoding unless --encoding does, and iconv-lite decodes.
import { isUtf8 } from 'node:buffer';
import type Iconv from 'iconv-lite';
import type * as Detector from 'jschardet';
import { BoxwoodError } from '../../base/errors.ts';
import { lazyPackage } from '../../base/lazy-package.ts';

const iconvLite = lazyPackage<typeof Iconv>('iconv-lite');
const jschardet = lazyPackage<typeof Detector>('jschardet');

export const NAME_THE_ENCODING = 'Save it as UTF-8, or name its encoding with --encoding.';
/** Other code pages are too alike to be told apart in a few captions. */
const CANDIDATES = 'utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be windows-1252'.split(' ');
/** By a byte order mark, or the zeros of ASCII. jschardet misreads such a file if it is short or has little ASCII. */
const WIDE_STARTS = {
  'utf-32le': /^(\xff\xfe|[^\0]\0)\0\0/,
  'utf-32be': /^\0\0(\xfe\xff|\0[^\0])/,
  'utf-16le': /^(\xff\xfe|([^\0]\0){2})/,
  'utf-16be': /^(\xfe\xff|(\0[^\0]){2})/,
};

/** Boxwood works in UTF-8, so such bytes need neither library, which take a tenth of a second to load. */
export function needsNoDecoding(bytes: Buffer, isStart: boolean): boolean {
  return isUtf8(bytes) && !(isStart && bytes.subarray(0, 4).includes(0));
}

export function encodingOf(bytes: Buffer): string {
  const wide = Object.entries(WIDE_STARTS).find(([, start]) => start.test(bytes.toString('latin1', 0, 4)));
  if (wide) return wide[0];
  // The detector reads only the start of what it is given, and ASCII tells it nothing.
  const telling = bytes.findIndex((byte) => byte === 0 || byte > 0x7f);
  const sample = bytes.subarray(Math.max(0, telling - 64));
  const { encoding } = jschardet().detect(sample, { detectEncodings: CANDIDATES });
  return (encoding ?? 'utf-8').replace(/-sig$/i, '');
}

/** A whole file or its start, without a byte order mark. Bytes that are not valid become U+FFFD. */
export function decodeText(bytes: Buffer, encoding?: string): string {
  if (!encoding && needsNoDecoding(bytes, true)) return new TextDecoder().decode(bytes);
  return iconvFor(encoding).decode(bytes, encoding ?? encodingOf(bytes));
}

/** Takes the chunks of a file in turn, and then nothing. Bytes that are not valid in the encoding are an error. */
export function decoderFor(encoding: string): (chunk?: Buffer) => string {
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
    size += chunk?.length ?? 0;
    if (!chunk && size % unitBytes > 0)
      throw new BoxwoodError('truncated', `read as ${encoding}, it ends inside a character`);
    // A Unicode file may hold the replacement character itself.
    if (!text.includes('\ufffd') || unitBytes > 1 || (/^utf-?8/i.test(encoding) && chunk && isUtf8(chunk))) return text;
    throw new BoxwoodError('corrupt', `it is not text in ${encoding}`, {}, { hint: NAME_THE_ENCODING });
  };
}

function iconvFor(encoding = 'utf-8'): typeof Iconv {
  const iconv = iconvLite();
  if (iconv.encodingExists(encoding) && !/^(base64|hex|binary)$/i.test(encoding)) return iconv;
  throw new BoxwoodError('usage', '--encoding takes a name such as utf-8, utf-16le, gbk or windows-1251');
}
