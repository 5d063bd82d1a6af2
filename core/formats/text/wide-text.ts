// UTF-16 and UTF-32, told by their byte order mark or by the zeros in their first two characters.
import { BoxwoodError } from '../../base/errors.ts';

/** Takes the chunks of a file in turn, and then nothing. The byte order mark is dropped. */
export type WideDecoder = (chunk?: Buffer) => string;

const STARTS: [encoding: string, start: RegExp][] = [
  ['UTF-32LE', /^(\xff\xfe\0\0|([^\0]\0\0\0){2})/],
  ['UTF-32BE', /^(\0\0\xfe\xff|(\0\0\0[^\0]){2})/],
  ['UTF-16LE', /^(\xff\xfe|([^\0]\0){2})/],
  ['UTF-16BE', /^(\xfe\xff|(\0[^\0]){2})/],
];

/** Undefined for a file in neither. */
export function wideDecoderFor(head: Buffer): WideDecoder | undefined {
  const encoding = STARTS.find(([, start]) => start.test(head.toString('latin1', 0, 8)))?.[0];
  if (!encoding) return undefined;
  const decode = encoding.includes('32') ? utf32Decoder(encoding.endsWith('BE')) : utf16Decoder(encoding);
  return (chunk) => {
    try {
      return decode(chunk);
    } catch (cause) {
      const reason = `it starts as ${encoding} text, but ${chunk ? 'is not valid as that' : 'ends inside a character'}`;
      throw new BoxwoodError(chunk ? 'corrupt' : 'truncated', reason, {}, { cause });
    }
  };
}

function utf16Decoder(encoding: string): WideDecoder {
  const decoder = new TextDecoder(encoding, { fatal: true });
  return (chunk) => decoder.decode(chunk, { stream: chunk !== undefined });
}

/** `TextDecoder` has no UTF-32. */
function utf32Decoder(isBigEndian: boolean): WideDecoder {
  let held: Buffer | undefined;
  return (chunk) => {
    if (!chunk && held?.length) throw new RangeError('a partial character');
    const bytes = Buffer.concat([held, chunk].filter((part) => part !== undefined));
    const characters = Array.from({ length: bytes.length >> 2 }, (_, index) =>
      String.fromCodePoint(isBigEndian ? bytes.readUInt32BE(4 * index) : bytes.readUInt32LE(4 * index)),
    );
    if (!held && characters[0] === '\ufeff') characters.shift();
    held = bytes.subarray(bytes.length & ~3);
    return characters.join('');
  };
}
