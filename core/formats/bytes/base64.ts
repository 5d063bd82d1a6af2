import { BoxwoodError } from '../../base/errors.ts';
import { allocate } from '../../base/scratch.ts';
import { formatCount } from '../../base/wording.ts';
import { kernels } from '../../native/kernels.ts';

const PADDING = 0x3d;

/** Padded base64, as bytes of text. Unlike Node's decoder, it refuses damage. The result is from `allocate`. */
export function decodeBase64(text: Uint8Array): Buffer {
  const length = text.length - (text.at(-1) !== PADDING ? 0 : text.at(-2) === PADDING ? 2 : 1);
  const bytes = allocate(Math.floor((length * 3) / 4));
  const bad = kernels().decodeBase64(text.subarray(0, length), bytes);
  if (bad >= 0) {
    const character = JSON.stringify(String.fromCharCode(text[bad]));
    throw new BoxwoodError('corrupt', `bad base64: character ${formatCount(bad + 1)} is ${character}`);
  }
  if (text.length % 4 === 0) return bytes;
  throw new BoxwoodError('truncated', `bad base64: it is cut off after ${formatCount(text.length)} characters`);
}
