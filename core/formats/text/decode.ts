// Bytes become text here, and nowhere else. Libraries do the decoding; this file only names the encoding for them.
import { isAscii, isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { BoxwoodError } from '../../base/errors.ts';

const NAME_IT = 'Save it as UTF-8, or name its encoding with --encoding.';

/** By the byte order mark, or by the zeros in the first two characters. */
const WIDE_STARTS: [encoding: string, start: RegExp][] = [
  ['UTF-32LE', /^(\xff\xfe\0\0|([^\0]\0\0\0){2})/],
  ['UTF-32BE', /^(\0\0\xfe\xff|(\0\0\0[^\0]){2})/],
  ['UTF-16LE', /^(\xff\xfe|([^\0]\0){2})/],
  ['UTF-16BE', /^(\xfe\xff|(\0[^\0]){2})/],
];
/** A well-formed UTF-8 sequence, in bytes read as Latin-1. */
const UTF8_SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/;

/** Takes the chunks of a file in turn, and then nothing. It drops a byte order mark. */
type Decoder = (chunk?: Buffer) => string;

export function wideEncodingOf(head: Buffer): string | undefined {
  return WIDE_STARTS.find(([, start]) => start.test(head.toString('latin1', 0, 8)))?.[0];
}

/** Undefined for ASCII, which settles nothing. `earlier` is the encoding of the file's earlier chunks. */
export function narrowEncodingOf(chunk: Buffer, earlier?: string): string | undefined {
  if (isAscii(chunk)) return earlier;
  if (earlier !== 'Windows-1252' && isUtf8(chunk)) return 'UTF-8';
  if (earlier !== 'UTF-8' && !UTF8_SEQUENCE.test(chunk.toString('latin1'))) return 'Windows-1252';
  const reason = 'the file mixes UTF-8 with another encoding, or is in one such as Shift JIS or GBK';
  throw new BoxwoodError('ambiguous', reason, {}, { hint: NAME_IT });
}

/** A whole file, or its start, in UTF-8, UTF-16 or UTF-32. Bytes that are not valid become U+FFFD. */
export function decodeUnicode(bytes: Buffer): string {
  return iconv.decode(bytes, wideEncodingOf(bytes) ?? 'UTF-8');
}

/** Bytes that are not valid in the encoding are an error. */
export function decoderFor(encoding: string): Decoder {
  const decode = libraryDecoder(encoding);
  return (chunk) => {
    try {
      return decode(chunk);
    } catch (cause) {
      if (!chunk) throw new BoxwoodError('truncated', `read as ${encoding}, it ends inside a character`);
      throw new BoxwoodError('corrupt', `it is not valid as ${encoding}`, {}, { cause, hint: NAME_IT });
    }
  };
}

/** `TextDecoder` is strict, and has the encodings of the web. iconv-lite has the rest, such as UTF-32. */
function libraryDecoder(encoding: string): Decoder {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    return (chunk) => decoder.decode(chunk, { stream: chunk !== undefined });
  } catch {
    if (!iconv.encodingExists(encoding)) {
      throw new BoxwoodError('usage', `--encoding takes a name such as utf-8, utf-16le, gbk or windows-1251`);
    }
    const decoder = iconv.getDecoder(encoding);
    return (chunk) => {
      const text = (chunk ? decoder.write(chunk) : decoder.end()) ?? '';
      if (text.includes('\ufffd')) throw new RangeError('iconv-lite replaced a character');
      return text;
    };
  }
}
