// The nbb file beside a threshold variant: each image's key and how many of its boxes count.
import { readFileSync, writeFileSync } from 'node:fs';
import { BoxwoodError } from '../../base/errors.ts';
import { readJsonFile } from '../../formats/json/json-file.ts';
import { JsonMembers } from '../../formats/json/json-members.ts';
import { stringifyPythonJson } from '../../formats/json/python-json.ts';
import { changeStamp } from '../../storage/open-cache.ts';

const LARGEST_COUNT = 1_000_000;

export function writeNbbFile(path: string, counts: Map<string, number>): void {
  writeFileSync(path, stringifyPythonJson(counts));
}

export function readNbbFile(path: string): Map<string, number> {
  const stored = readJsonFile(path);
  if (!(stored instanceof Map)) throw new BoxwoodError('corrupt', 'an nbb file must be a JSON object', { path });
  const counts = new Map<string, number>();
  for (const [key, count] of stored) {
    // LightningDOT's counter writes null for an input that it could not read.
    if (count === null) continue;
    if (typeof count !== 'number' || !Number.isInteger(count) || count < 0 || count > LARGEST_COUNT) {
      throw new BoxwoodError('bad-value', `${stringifyPythonJson(count)} is not a box count`, { path, key });
    }
    counts.set(key, count);
  }
  return counts;
}

let lastRead: { stamp: string; counts: Map<string, number> } | undefined;

/** Shared, so not to be changed. The window describes a DB twice and then pages it, each time through a new reader. */
export function sharedNbbFile(path: string): Map<string, number> {
  const stamp = `${path} ${changeStamp(path)}`;
  if (lastRead?.stamp !== stamp) lastRead = { stamp, counts: plainCounts(path) ?? readNbbFile(path) };
  return lastRead.counts;
}

/** The usual file, without the general parser. Undefined for any other, which `readNbbFile` reads or explains. */
function plainCounts(path: string): Map<string, number> | undefined {
  try {
    const members = new JsonMembers(readFileSync(path));
    const counts = new Map<string, number>();
    members.wholeNumbers().forEach((count, index) => counts.set(members.nameAt(index), count));
    return counts.values().every((count) => count <= LARGEST_COUNT) ? counts : undefined;
  } catch {
    return undefined;
  }
}
