// The file that `--ids` names: an npy array of integers or text, a JSON list, or one id a line.
import { at, BoxwoodError } from '../../base/errors.ts';
import { formatArrayType, formatBytes } from '../../base/wording.ts';
import { valuesOf } from '../../formats/arrays/array-values.ts';
import { isFloat, type NdArray } from '../../formats/arrays/ndarray.ts';
import { isNpy } from '../../formats/arrays/npy.ts';
import { unwrapped } from '../../formats/bags/bag.ts';
import { npyValue } from '../../formats/bags/numpy.ts';
import type { ByteSource } from '../../formats/bytes/byte-source.ts';
import { readHead, withFile } from '../../formats/bytes/file-source.ts';
import { parsePythonJson } from '../../formats/json/python-json.ts';
import { isObjectArray } from '../../formats/python/pickle.ts';
import { MAX_WHOLE_TEXT_BYTES, readWholeText } from '../../formats/text/text-input.ts';
import type { Ids } from '../../storage/ids.ts';

export const MAX_IDS_BYTES = MAX_WHOLE_TEXT_BYTES;
/** Not `[PAD]`, with which a vocabulary starts. */
const JSON_LIST_START = /^\s*\[\s*("|-?\d+\s*[,\].]|\]\s*$)/;

export async function readIdsFile(path: string, encoding?: string): Promise<Ids> {
  if (isNpy(readHead(path))) return withFile(path, idsOfNpy);
  const text = await readWholeText(path, MAX_IDS_BYTES, { encoding });
  return at({ path }, () => (JSON_LIST_START.test(text) ? idsOfValue(parsePythonJson(text)) : idsOfLines(text)));
}

function idsOfNpy(source: ByteSource): Ids {
  if (source.size <= MAX_IDS_BYTES) return idsOfValue(unwrapped(npyValue(source)));
  throw new BoxwoodError('limit-exceeded', `it is larger than ${formatBytes(MAX_IDS_BYTES)}`);
}

/** From a list, or an array of integers or objects. */
export function idsOfValue(value: unknown): Ids {
  const items = isObjectArray(value) ? value.items : value;
  if (Array.isArray(items)) return items.map(idText);
  const array = value as NdArray | null;
  if (!array?.dtype || isFloat(array.dtype) || array.shape.filter((length) => length !== 1).length > 1) {
    const found = array?.dtype ? `, not ${formatArrayType(array)}` : '';
    throw new BoxwoodError('bad-value', `ids must be a list of integers or text${found}`);
  }
  const values = valuesOf(array);
  return values instanceof BigInt64Array ? values : Array.from(values as ArrayLike<number | bigint>, String);
}

export function idText(id: unknown, row?: number): string {
  if (typeof id === 'string' || typeof id === 'bigint' || Number.isSafeInteger(id)) return String(id);
  throw new BoxwoodError('bad-value', 'an id must be an integer or text', { row });
}

function idsOfLines(text: string): string[] {
  const lines = text.split('\n').map((line) => line.trim());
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
