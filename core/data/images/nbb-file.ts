// The nbb file beside a threshold variant: each image's key and how many of its boxes count.
import { appendFileSync, writeFileSync } from 'node:fs';
import { inSteps, type Context } from '../../base/context.ts';
import { at, BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { FileSource, withFile } from '../../formats/bytes/file-source.ts';
import { JsonMembers, readMemberPieces } from '../../formats/json/json-members.ts';
import { stringifyPythonJson } from '../../formats/json/python-json.ts';
import { keyAt, packKeys, type KeyTable, type PackedKeys } from '../../formats/text/key-table.ts';
import { changeStamp } from '../../storage/open-cache.ts';

const LARGEST_COUNT = 1_000_000;

/** A row without a count is left out. */
export async function writeNbbRows(
  path: string,
  keys: KeyTable,
  rows: Uint32Array,
  countAt: (row: number) => number | undefined,
  context: Pick<Context, 'signal'>,
): Promise<void> {
  let separator = '';
  writeFileSync(path, '{');
  await inSteps(rows.length, context, (from, to) => {
    const packed = keys.packRows(rows.subarray(from, to));
    let text = '';
    for (let index = 0; index < to - from; index++) {
      const count = countAt(rows[from + index]);
      if (count === undefined) continue;
      text += `${separator}${stringifyPythonJson(keyAt(packed, index))}: ${count}`;
      separator = ', ';
    }
    appendFileSync(path, text);
  });
  appendFileSync(path, '}');
}

export function readNbbFile(path: string): Map<string, number> {
  const members = withFile(path, (file) => new JsonMembers(file.read(0, file.size)));
  const counts = new Map<string, number>();
  members.wholeNumbers().forEach((count, index) => {
    if (count <= LARGEST_COUNT) counts.set(members.nameAt(index), count);
    else requireNull(members, index, path);
  });
  return counts;
}

export interface NbbPiece {
  keys: PackedKeys;
  counts: Uint32Array;
}

/** The same, in little memory. */
export async function* readNbbPieces(path: string, context: Pick<Context, 'signal'>): AsyncGenerator<NbbPiece> {
  const file = new FileSource(path);
  try {
    for await (const members of readMemberPieces(file, context)) yield countsIn(members, path);
  } catch (error) {
    throw toBoxwoodError(error, { path });
  } finally {
    file.close();
  }
}

function countsIn(members: JsonMembers, path: string): NbbPiece {
  const counts = members.wholeNumbers();
  if (counts.every((count) => count <= LARGEST_COUNT)) return { keys: members.names(), counts };
  const kept = [...counts.keys()].filter(
    (index) => counts[index] <= LARGEST_COUNT || requireNull(members, index, path),
  );
  return {
    keys: packKeys(kept.map((index) => members.nameAt(index))),
    counts: Uint32Array.from(kept, (index) => counts[index]),
  };
}

/** LightningDOT's counter writes null for an input that it could not read. */
function requireNull(members: JsonMembers, index: number, path: string): false {
  const key = members.nameAt(index);
  const value = at({ path, key }, () => members.valueAt(index));
  if (value === null) return false;
  throw new BoxwoodError('bad-value', `${stringifyPythonJson(value)} is not a box count`, { path, key });
}

let lastRead: { stamp: string; counts: Map<string, number> } | undefined;

/** Shared, so not to be changed. The window pages a DB, each time through a new reader. */
export function sharedNbbFile(path: string): Map<string, number> {
  const stamp = `${path} ${changeStamp(path)}`;
  if (lastRead?.stamp !== stamp) lastRead = { stamp, counts: readNbbFile(path) };
  return lastRead.counts;
}
