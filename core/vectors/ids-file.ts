// The file that `--ids` names: an npy array of integers or text, a JSON list, or one id a line.
import { at, BoxwoodError } from '../base/errors.ts';
import { formatArrayType, formatBytes } from '../base/wording.ts';
import { valuesOf } from '../formats/array-values.ts';
import type { ByteSource } from '../formats/byte-source.ts';
import { elementCount, isFloat } from '../formats/ndarray.ts';
import { decodeNpy, isNpy, readNpyHeader } from '../formats/npy.ts';
import { parsePythonJson } from '../formats/python-json.ts';
import { readWholeText } from '../formats/text-input.ts';
import { readHead, withFile } from '../storage/files.ts';
import type { Ids } from './sources/source.ts';

const MAX_BYTES = 500 << 20;
/** Not `[PAD]`, with which a vocabulary starts. */
const JSON_LIST_START = /^\s*\[\s*("|-?\d+\s*[,\].]|\]\s*$)/;

export async function readIdsFile(path: string): Promise<Ids> {
  if (isNpy(readHead(path))) return withFile(path, idsOfNpy);
  const text = await readWholeText(path, MAX_BYTES);
  return at({ path }, () => (JSON_LIST_START.test(text) ? idsOfJson(text) : idsOfLines(text)));
}

function idsOfNpy(source: ByteSource): Ids {
  if (source.size > MAX_BYTES) throw new BoxwoodError('limit-exceeded', `it is larger than ${formatBytes(MAX_BYTES)}`);
  const { descr, shape, dataOffset } = readNpyHeader(source);
  const characters = Number(/^<U(\d+)$/.exec(descr)?.[1]);
  if (characters > 0) return utf32Strings(source.read(dataOffset, elementCount(shape) * characters * 4), characters);
  const array = decodeNpy(source.read(0, source.size));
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
  for (const [index, id] of lines.entries()) {
    const problem = problemWith(id);
    if (problem) throw new BoxwoodError('bad-value', problem, { line: index + 1 });
  }
  return lines;
}

function problemWith(line: string): string | undefined {
  if (line === '') return 'the line is empty, where an id is expected';
  if (line.startsWith('["')) return 'a JSON list starts here; remove the lines before it';
  return /[^\t\P{Cc}]/u.test(line) ? `the id ${JSON.stringify(line)} holds a control character` : undefined;
}
