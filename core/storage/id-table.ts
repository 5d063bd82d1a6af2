// ids.json: `{"formatVersion": 1, "ids": [...]}`. FAISS holds only integers, so a text id's label is its index here.
import { appendFileSync, readFileSync } from 'node:fs';
import { at, BoxwoodError } from '../base/errors.ts';
import { sizeOnDisk } from '../base/files.ts';
import { formatBytes } from '../base/wording.ts';
import { NEWLINE } from '../formats/bytes/lines.ts';
import { readJsonFile } from '../formats/json/json-file.ts';
import { stringifyPythonJson } from '../formats/json/python-json.ts';
import type { Ids } from './ids.ts';
import { requireKnownVersion } from './provenance.ts';

export const ID_TABLE_FILE = 'ids.json';
const FORMAT_VERSION = 1;
// One id a line, so that millions can be searched as bytes, without being parsed.
const OPENING = `{"formatVersion": ${FORMAT_VERSION}, "ids": [\n`;
const CLOSING = '\n]}\n';
/** The most that Node reads at once. */
const MAX_BYTES = 2 ** 31 - 1;

export interface IdTable {
  count: number;
  idAt(label: number): string;
  labelOf(id: string): number | undefined;
}

/** No piece may be empty. It is ASCII, so that `json.load(open(path))` works in any locale. */
export function writeIdTable(path: string, pieces: readonly Ids[]): void {
  for (const [index, piece] of pieces.entries()) {
    const lines = Array.from(piece as ArrayLike<string | bigint>, (id) => stringifyPythonJson(String(id)));
    appendFileSync(path, (index === 0 ? OPENING : ',\n') + lines.join(',\n'));
  }
  appendFileSync(path, CLOSING);
  if (sizeOnDisk(path) <= MAX_BYTES) return;
  throw new BoxwoodError('limit-exceeded', `its text ids take more than ${formatBytes(MAX_BYTES)}`, { path });
}

export function readIdTable(path: string): IdTable {
  return at({ path }, () => linedTable(path, readFileSync(path)) ?? parsedTable(path));
}

/** Undefined unless the file is laid out as `writeIdTable` leaves it. */
function linedTable(path: string, bytes: Buffer): IdTable | undefined {
  const end = bytes.length - CLOSING.length;
  if (bytes.toString('latin1', 0, OPENING.length) !== OPENING || bytes.toString('latin1', end) !== CLOSING) {
    return undefined;
  }
  const starts: number[] = [];
  for (let start = OPENING.length; start < end; start = bytes.indexOf(NEWLINE, start) + 1) starts.push(start);
  return {
    count: starts.length,
    idAt(label: number): string {
      const line = bytes.toString('utf8', starts[label], label + 1 < starts.length ? starts[label + 1] - 2 : end);
      try {
        return String(JSON.parse(line));
      } catch (cause) {
        throw new BoxwoodError('bad-json', 'this is not an id', { path, line: label + 2 }, { cause });
      }
    },
    labelOf(id: string): number | undefined {
      const found = bytes.indexOf(`\n${stringifyPythonJson(id)}`);
      return found < 0 ? undefined : starts.indexOf(found + 1);
    },
  };
}

/** For a table that another program wrote or reformatted. */
function parsedTable(path: string): IdTable {
  const table = readJsonFile(path);
  const field = (name: string): unknown => (table instanceof Map ? table.get(name) : undefined);
  requireKnownVersion(field('formatVersion'), FORMAT_VERSION);
  const ids = field('ids');
  if (!Array.isArray(ids) || !ids.every((id) => typeof id === 'string')) {
    throw new BoxwoodError('corrupt', '"ids" must be a list of strings');
  }
  return {
    count: ids.length,
    idAt: (label: number): string => ids[label],
    labelOf: (id: string): number | undefined => (ids.includes(id) ? ids.indexOf(id) : undefined),
  };
}
