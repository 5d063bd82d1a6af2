// ids.json: `{"formatVersion": 1, "ids": [...]}`. FAISS holds only integers, so a text id's label is its index here.
import { appendFileSync, readFileSync } from 'node:fs';
import type { Context } from '../base/context.ts';
import { at, BoxwoodError } from '../base/errors.ts';
import { sizeOnDisk } from '../base/files.ts';
import { atOnce, type Steps } from '../base/steps.ts';
import { formatBytes } from '../base/wording.ts';
import { NEWLINE } from '../formats/bytes/lines.ts';
import { readJsonFile } from '../formats/json/json-file.ts';
import { stringifyPythonJson } from '../formats/json/python-json.ts';
import type { Ids } from './ids.ts';
import { requireKnownVersion } from './provenance.ts';
import { RowFinder } from './row-finder.ts';

export const ID_TABLE_FILE = 'ids.json';
const FORMAT_VERSION = 1;
// One id a line, so that millions can be searched as bytes, without being parsed.
const OPENING = `{"formatVersion": ${FORMAT_VERSION}, "ids": [\n`;
const CLOSING = '\n]}\n';
/** The most that Node reads at once. */
const MAX_BYTES = 2 ** 31 - 1;
const BYTES_PER_STEP = 4 << 20;

export interface IdTable {
  count: number;
  idAt(label: number): string;
  /** The first from `start` on, in a table that may repeat an id. */
  labelOf(id: string, start?: number): number | undefined;
  /** Before many calls of `labelOf`. */
  prepare(context: Pick<Context, 'signal'>): Promise<void>;
  /** As `idLines` gives them. */
  lines(start: number, end: number): Buffer;
}

/** ASCII, so that `json.load(open(path))` works in any locale. */
function quoted(id: string): string {
  return /^[ !#-[\]-~]*$/.test(id) ? `"${id}"` : stringifyPythonJson(id);
}

export function idLines(ids: Ids): Buffer {
  return Buffer.from(Array.from(ids as ArrayLike<string | bigint>, (id) => quoted(String(id))).join(',\n'), 'latin1');
}

export class IdTableWriter {
  readonly #path: string;
  #separator = OPENING;

  constructor(path: string) {
    this.#path = path;
  }

  /** Ids, or what `idLines` made of them. */
  add(piece: Ids | Buffer): void {
    if (piece.length === 0) return;
    appendFileSync(this.#path, this.#separator);
    appendFileSync(this.#path, Buffer.isBuffer(piece) ? piece : idLines(piece));
    this.#separator = ',\n';
  }

  finish(): void {
    const path = this.#path;
    appendFileSync(path, CLOSING);
    if (sizeOnDisk(path) <= MAX_BYTES) return;
    throw new BoxwoodError('limit-exceeded', `its text ids take more than ${formatBytes(MAX_BYTES)}`, { path });
  }
}

/** There must be at least one id. */
export function writeIdTable(path: string, pieces: readonly (Ids | Buffer)[]): void {
  const writer = new IdTableWriter(path);
  for (const piece of pieces) writer.add(piece);
  writer.finish();
}

export function readIdTable(path: string): IdTable {
  return atOnce(readingIdTable(path));
}

export function* readingIdTable(path: string): Steps<IdTable> {
  const bytes = at({ path }, () => readFileSync(path));
  const end = bytes.length - CLOSING.length;
  const isLined = bytes.toString('latin1', 0, OPENING.length) === OPENING && bytes.toString('latin1', end) === CLOSING;
  const lines = isLined ? bytes.subarray(OPENING.length - 1, end) : at({ path }, () => parsedLines(path));
  return yield* tableOfLines(path, lines);
}

/** `bytes` has a line feed before each id, and a comma after each but the last. */
function* tableOfLines(path: string, bytes: Buffer): Steps<IdTable> {
  let starts = new Uint32Array(1024);
  let count = 0;
  function noteLines(from: number, to: number): void {
    for (let at = from; at < to; at++) {
      if (bytes[at] !== NEWLINE) continue;
      if (count + 1 === starts.length) starts = doubled(starts);
      starts[count++] = at + 1;
    }
  }
  for (let from = 0; from < bytes.length; from += BYTES_PER_STEP)
    yield noteLines(from, Math.min(bytes.length - 1, from + BYTES_PER_STEP));
  starts[count] = bytes.length + 2;
  const finder = new RowFinder<Buffer>({
    count,
    scan(line, first): number {
      const found = bytes.indexOf(Buffer.concat([Buffer.of(NEWLINE), line]), starts[first] - 1);
      return found < 0 ? -1 : starts.indexOf(found + 1);
    },
    hashOf: (line) => hashOf(line, 0, line.length),
    hashAt: (label) => hashOf(bytes, starts[label], starts[label + 1] - 2),
    isAt: (line, label) => line.compare(bytes, starts[label], starts[label + 1] - 2) === 0,
  });
  return {
    count,
    idAt(label: number): string {
      const line = bytes.toString('utf8', starts[label], starts[label + 1] - 2);
      try {
        return String(JSON.parse(line));
      } catch (cause) {
        throw new BoxwoodError('bad-json', 'this is not an id', { path, line: label + 2 }, { cause });
      }
    },
    labelOf: (id, start) => finder.find(Buffer.from(quoted(id), 'latin1'), start),
    prepare: (context) => finder.prepare(context),
    lines: (start, end) => bytes.subarray(starts[start], starts[end] - 2),
  };
}

function doubled(numbers: Uint32Array): Uint32Array<ArrayBuffer> {
  const longer = new Uint32Array(2 * numbers.length);
  longer.set(numbers);
  return longer;
}

/** FNV-1a. */
function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash;
}

/** For a table that another program wrote or reformatted. */
function parsedLines(path: string): Buffer {
  const table = readJsonFile(path);
  const field = (name: string): unknown => (table instanceof Map ? table.get(name) : undefined);
  requireKnownVersion(field('formatVersion'), FORMAT_VERSION);
  const ids = field('ids');
  if (!Array.isArray(ids) || !ids.every((id) => typeof id === 'string')) {
    throw new BoxwoodError('corrupt', '"ids" must be a list of strings');
  }
  return Buffer.concat([Buffer.of(NEWLINE), idLines(ids)]);
}
