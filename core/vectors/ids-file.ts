// The file that `--ids` names: an npy array of integers or text, a JSON list, or one id a line.
import { gunzipSync } from 'node:zlib';
import { BoxwoodError } from '../base/errors.ts';
import { formatArrayType, formatBytes } from '../base/wording.ts';
import { valuesOf } from '../formats/array-values.ts';
import { memorySource } from '../formats/byte-source.ts';
import { elementCount, isFloat } from '../formats/ndarray.ts';
import { decodeNpy, isNpy, readNpyHeader } from '../formats/npy.ts';
import { parsePythonJson } from '../formats/python-json.ts';
import { withFile } from '../storage/files.ts';
import type { Ids } from './sources/source.ts';

const MAX_BYTES = 500 << 20;

export function readIdsFile(path: string): Ids {
  return withFile(path, (file) => {
    if (file.size > MAX_BYTES) throw tooLarge();
    const bytes = inflated(file.read(0, file.size));
    if (isNpy(bytes)) return idsOfNpy(bytes);
    const text = decodeText(bytes);
    return /^\s*\[\s*("|-?\d[^\n]*[,\]]|-?\d+\s*\]|\]\s*$)/.test(text) ? idsOfJson(text) : idsOfLines(text);
  });
}

function tooLarge(): BoxwoodError {
  return new BoxwoodError('limit-exceeded', `a file of ids may have up to ${formatBytes(MAX_BYTES)}`);
}

function inflated(bytes: Buffer): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_BYTES });
  } catch (cause) {
    throw cause instanceof RangeError ? tooLarge() : new BoxwoodError('corrupt', 'damaged gzip data', {}, { cause });
  }
}

function decodeText(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new BoxwoodError('unknown-format', `not valid ${encoding.toUpperCase()} text`, {}, { cause });
  }
}

function idsOfNpy(bytes: Buffer): Ids {
  const source = memorySource(bytes);
  const { descr, shape, dataOffset } = readNpyHeader(source);
  const characters = Number(/^<U(\d+)$/.exec(descr)?.[1]);
  if (characters > 0) return utf32Strings(source.read(dataOffset, elementCount(shape) * characters * 4), characters);
  const array = decodeNpy(bytes);
  if (isFloat(array.dtype) || shape.filter((length) => length !== 1).length > 1) {
    throw new BoxwoodError('bad-value', `ids must be a list of integers or text, not ${formatArrayType(array)}`);
  }
  const values = valuesOf(array);
  return values instanceof BigInt64Array ? values : Array.from(values as ArrayLike<number | bigint>, String);
}

/** NumPy's text arrays: fixed-width UTF-32, padded with zeros. */
function utf32Strings(bytes: Buffer, characters: number): string[] {
  return Array.from({ length: bytes.length / (characters * 4) }, (_, row) => {
    let text = '';
    for (let column = 0; column < characters; column++) {
      const point = bytes.readUInt32LE((row * characters + column) * 4);
      if (point > 0x10ffff) throw new BoxwoodError('corrupt', 'this is not Unicode text', { row });
      if (point !== 0) text += String.fromCodePoint(point);
    }
    return text;
  });
}

function idsOfJson(text: string): string[] {
  return (parsePythonJson(text) as unknown[]).map((id, row) => {
    if (typeof id === 'string' || typeof id === 'bigint' || Number.isSafeInteger(id)) return String(id);
    throw new BoxwoodError('bad-value', 'an id must be an integer or text', { row });
  });
}

function idsOfLines(text: string): string[] {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  while (lines.at(-1) === '') lines.pop();
  const blank = lines.indexOf('');
  if (blank < 0) return lines;
  throw new BoxwoodError('bad-value', 'the line is empty, where an id is expected', { line: blank + 1 });
}
