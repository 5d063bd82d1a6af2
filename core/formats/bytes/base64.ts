import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';

/** Padded base64. Node's decoder passes over damage, which shows in the length, and takes `-` and `_` for digits. */
export function decodeBase64(text: string): Buffer {
  const bytes = Buffer.from(text, 'base64');
  const digits = text.length - (text.endsWith('==') ? 2 : Number(text.endsWith('=')));
  const isWhole = text.length % 4 === 0 && bytes.length === Math.floor((digits * 3) / 4);
  if (isWhole && !text.includes('-') && !text.includes('_')) return bytes;
  const bad = text.slice(0, digits).search(/[^A-Za-z\d+/]/);
  if (bad < 0)
    throw new BoxwoodError('truncated', `bad base64: it is cut off after ${formatCount(text.length)} characters`);
  throw new BoxwoodError('corrupt', `bad base64: character ${formatCount(bad + 1)} is ${JSON.stringify(text[bad])}`);
}
