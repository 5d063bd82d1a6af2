// A large plan, as `writePlan` lays it out. Parsing 20M ids at once would take seconds and a gigabyte.
import { isUtf8 } from 'node:buffer';
import { Column } from '../../base/columns.ts';
import { at } from '../../base/errors.ts';
import { NEWLINE } from '../../formats/bytes/lines.ts';
import { parsePlainJson, parsePythonJson } from '../../formats/json/python-json.ts';

export interface List<Item> {
  readonly length: number;
  at(index: number): Item | undefined;
}

const LIST_NAMES = ['batches', 'batchDatasets'];
const LIST_START = '": [\n[';
const [OPENING, CLOSING, COMMA] = Buffer.from('[],');

/** The plan, with a `List` that parses a line on demand in place of each list of batches. Undefined for another layout. */
export function parseLinedPlan(bytes: Buffer, path: string): unknown {
  if (!isUtf8(bytes)) return undefined;
  const lists: List<unknown>[] = [];
  let [outline, done, lines] = ['', 0, 0];
  for (let found; (found = bytes.indexOf(LIST_START, done)) >= 0;) {
    const before = bytes.toString('utf8', done, found);
    if (!LIST_NAMES.some((name) => before.endsWith(`\n"${name}`))) return undefined;
    const starts = new Column();
    let start = found + LIST_START.length - 1;
    for (let isLast = false; !isLast;) {
      starts.push(start);
      const end = bytes.indexOf(NEWLINE, start);
      isLast = bytes[end - 1] !== COMMA;
      if (bytes[start] !== OPENING || bytes[end - (isLast ? 1 : 2)] !== CLOSING) return undefined;
      start = end + 1;
    }
    if (bytes[start] !== CLOSING) return undefined;
    // As if the last line had a comma too.
    starts.push(start + 1);
    lines += before.split('\n').length;
    lists.push(linedList(bytes, starts, path, lines + 1));
    lines += starts.length - 1;
    outline += `${before}": "${lists.length - 1}"`;
    done = start + 1;
  }
  if (lists.length === 0) return undefined;
  try {
    return JSON.parse(outline + bytes.toString('utf8', done), (name, value: unknown) =>
      LIST_NAMES.includes(name) && typeof value === 'string' ? lists[Number(value)] : value,
    );
  } catch {
    return undefined;
  }
}

function linedList(bytes: Buffer, starts: Column, path: string, firstLine: number): List<unknown> {
  const length = starts.length - 1;
  return {
    length,
    at(index: number): unknown {
      if (!(index >= 0 && index < length)) return undefined;
      const text = bytes.toString('utf8', starts.get(index), starts.get(index + 1) - ',\n'.length);
      try {
        return JSON.parse(text);
      } catch {
        return at({ path }, () => (parsePythonJson(text, firstLine + index), parsePlainJson(text)));
      }
    },
  };
}
