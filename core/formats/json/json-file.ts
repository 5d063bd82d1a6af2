import { at } from '../../base/errors.ts';
import { readUnicodeFile } from '../text/text-input.ts';
import { parsePlainJson, parsePythonJson, type PyValue } from './python-json.ts';

export function readJsonFile(path: string): PyValue {
  return at({ path }, () => parsePythonJson(readUnicodeFile(path)));
}

/** For our own files, where Python's number types and key order do not matter. */
export function readPlainJsonFile(path: string): unknown {
  return at({ path }, () => parsePlainJson(readUnicodeFile(path)));
}
