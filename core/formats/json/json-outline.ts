// Streams JSON files whose bulk is in lists at the top. One quick pass finds where the items lie, without parsing them;
// batches of items can then be parsed on any thread.
import { statSync } from 'node:fs';
import { checkpoint, type Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { asBuffer } from '../bytes/byte-source.ts';
import { readFileRange } from '../bytes/file-source.ts';
import { countNewlines, NEWLINE } from '../bytes/lines.ts';
import { readTextChunks } from '../text/text-input.ts';
import { JsonScanner, SPACE, type BatchSpan } from './json-scanner.ts';
import { parsePythonJson, stringifyPythonJson, type PyDict, type PyValue } from './python-json.ts';

const ITEMS_PER_BATCH = 1024;

export interface JsonList {
  path: string;
  encoding?: string;
  count: number;
  first?: PyValue;
  spans: BatchSpan[];
  /** Whether the file is neither zipped nor transcoded, so that the spans are places in it. */
  isVerbatim: boolean;
  /** In place of spans, for a document that is in memory. */
  items?: PyValue[];
}

export interface JsonOutline {
  /** The members of the top object, with each list cut to its first item. */
  header: PyDict;
  /** By member name. A file that is one list has it under the empty name. */
  lists: Map<string, JsonList>;
}

/** Consecutive items of a list, unparsed. */
export interface JsonBatch {
  path: string;
  line: number;
  /** Set where the file has no lines. Each item then stands on one, and `line` is the first one's row. */
  unit?: 'row';
  bytes: Uint8Array;
  /** Where each item ends. The next starts one byte, its comma, further on. */
  ends: Uint32Array;
}

export interface ItemPlaces {
  path: string;
  unit: 'line' | 'row';
  numbers: Uint32Array;
}

/** Undefined for a file that does not start like JSON, and for JSON Lines. */
export async function outlineJson(path: string, context: Context): Promise<JsonOutline | undefined> {
  const { encoding } = context;
  const scanner = new JsonScanner();
  let start: Buffer | undefined;
  for await (const chunk of readTextChunks(path, context)) {
    await checkpoint(context);
    start ??= chunk.subarray(0, 4);
    at({ path }, () => scanner.scan(chunk));
    context.progress({ stage: 'Reading', done: scanner.offset, unit: 'bytes' });
    if (scanner.verdict) break;
  }
  if (scanner.verdict === 'not-json' || !scanner.hasStarted) return undefined;
  const isVerbatim =
    !encoding && statSync(path).size === scanner.offset && Boolean(start?.equals(readFileRange(path, 0, start.length)));
  const lists = scanner
    .finish()
    .map((spans) => ({ path, encoding, spans, isVerbatim, count: spans.reduce((n, { ends }) => n + ends.length, 0) }));
  let top: PyValue;
  try {
    top = parsePythonJson(scanner.skeleton(false));
  } catch {
    // One wrong quote or bracket upsets all that follows, so look for the first fault.
    for (const list of lists)
      for await (const batch of readJsonBatches(list)) batch.ends.forEach((_, i) => parseItem(batch, i));
    top = at({ path }, () => parsePythonJson(scanner.skeleton(true)));
  }
  const header: PyDict = top instanceof Map ? top : new Map([['', top]]);
  const named = [...header].filter((member): member is [string, PyValue[]] => Array.isArray(member[1]));
  if (named.length !== lists.length) throw new BoxwoodError('bad-json', 'the top object repeats a name', { path });
  const complete = ([name, [first]]: [string, PyValue[]], index: number): [string, JsonList] => [
    name,
    { ...lists[index], first },
  ];
  return { header, lists: new Map(named.map(complete)) };
}

/** A list or dict in memory, such as a pickle's, as if it were a JSON file. */
export function outlineOf(path: string, document: PyValue): JsonOutline | undefined {
  if (!Array.isArray(document) && !(document instanceof Map)) return undefined;
  const outline: JsonOutline = { header: new Map(), lists: new Map() };
  for (const [name, items] of document instanceof Map ? document : new Map([['', document]])) {
    outline.header.set(name, Array.isArray(items) ? items.slice(0, 1) : items);
    if (!Array.isArray(items)) continue;
    outline.lists.set(name, { path, count: items.length, first: items[0], spans: [], isVerbatim: true, items });
  }
  return outline;
}

export async function* readJsonBatches({
  path,
  encoding,
  spans,
  isVerbatim,
  items = [],
}: JsonList): AsyncGenerator<JsonBatch> {
  for (let line = 0; line < items.length; line += ITEMS_PER_BATCH) {
    // These texts are ASCII, so their lengths count bytes.
    const texts = items.slice(line, line + ITEMS_PER_BATCH).map((item) => `${stringifyPythonJson(item)}\n`);
    let end = -1;
    const ends = Uint32Array.from(texts, ({ length }) => (end += length + 1));
    yield { path, line, unit: 'row', bytes: new TextEncoder().encode(texts.join()), ends };
  }
  if (isVerbatim) {
    for (const { start, line, ends } of spans) {
      yield {
        path,
        line,
        bytes: readFileRange(path, start, ends[ends.length - 1]),
        ends: ends.slice(),
      };
    }
    return;
  }
  let next = 0;
  let offset = 0;
  let parts: Buffer[] = [];
  for await (const chunk of readTextChunks(path, { encoding })) {
    for (; next < spans.length && spans[next].start <= offset + chunk.length; next++) {
      const { start, line, ends } = spans[next];
      const end = start + ends[ends.length - 1] - offset;
      parts.push(chunk.subarray(Math.max(0, start - offset), end));
      if (end > chunk.length) break;
      yield { path, line, bytes: Buffer.concat(parts), ends: ends.slice() };
      parts = [];
    }
    if (next === spans.length) return;
    offset += chunk.length;
  }
  throw new BoxwoodError('truncated', 'the file shrank while it was being read', { path });
}

export function itemStart({ ends }: Pick<JsonBatch, 'ends'>, index: number): number {
  return index === 0 ? 0 : ends[index - 1] + 1;
}

export function parseItem(batch: JsonBatch, index: number): PyValue {
  const bytes = (batch.bytes = asBuffer(batch.bytes));
  const start = itemStart(batch, index);
  const text = bytes.toString('utf8', start, batch.ends[index]);
  try {
    return parsePythonJson(text);
  } catch {
    // Lines are counted only when an error needs them.
    return at({ path: batch.path }, () => parsePythonJson(text, batch.line + countNewlines(bytes.subarray(0, start))));
  }
}

/** The line on which each item starts. */
export function itemPlaces(batch: JsonBatch): ItemPlaces {
  const bytes = asBuffer(batch.bytes);
  const lines = new Uint32Array(batch.ends.length);
  for (let index = 0, line = batch.line, next = bytes.indexOf(NEWLINE); index < lines.length; index++) {
    let start = itemStart(batch, index);
    while (next >= 0 && bytes[start] <= SPACE) start++;
    for (; next >= 0 && next < start; line++) next = bytes.indexOf(NEWLINE, next + 1);
    lines[index] = line;
  }
  return { path: batch.path, unit: batch.unit ?? 'line', numbers: lines };
}

/** Some members of each item, quicker than parsing the items one by one. A float that is whole comes as an integer. */
export function pickMembers(batch: JsonBatch, names: readonly string[]): (PyValue | undefined)[][] {
  const exactly = (name: string, index: number): PyValue | undefined => {
    const item = parseItem(batch, index);
    return item instanceof Map ? item.get(name) : undefined;
  };
  let items: (Record<string, unknown> | null)[] = [];
  try {
    items = JSON.parse(`[${asBuffer(batch.bytes).toString()}]`) as typeof items;
  } catch {
    // Python's parser accepts more, and says where the fault is.
  }
  return names.map((name) =>
    Array.from(batch.ends, (_, index) => {
      const value = items[index]?.[name];
      return typeof value === 'string' || Number.isSafeInteger(value) ? (value as PyValue) : exactly(name, index);
    }),
  );
}
