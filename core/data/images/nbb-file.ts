// The nbb file beside a threshold variant: each image's key and how many of its boxes count.
import { writeFileSync } from 'node:fs';
import { at, BoxwoodError } from '../../base/errors.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { JsonMembers } from '../../formats/json/json-members.ts';
import { stringifyPythonJson } from '../../formats/json/python-json.ts';
import { changeStamp } from '../../storage/open-cache.ts';

const LARGEST_COUNT = 1_000_000;

export function writeNbbFile(path: string, counts: Map<string, number>): void {
  writeFileSync(path, stringifyPythonJson(counts));
}

export function readNbbFile(path: string): Map<string, number> {
  const members = withFile(path, (file) => new JsonMembers(file.read(0, file.size)));
  const counts = new Map<string, number>();
  members.wholeNumbers().forEach((count, index) => {
    const key = members.nameAt(index);
    if (count <= LARGEST_COUNT) return void counts.set(key, count);
    const value = at({ path, key }, () => members.valueAt(index));
    // LightningDOT's counter writes null for an input that it could not read.
    if (value === null) return;
    throw new BoxwoodError('bad-value', `${stringifyPythonJson(value)} is not a box count`, { path, key });
  });
  return counts;
}

let lastRead: { stamp: string; counts: Map<string, number> } | undefined;

/** Shared, so not to be changed. The window describes a DB twice and then pages it, each time through a new reader. */
export function sharedNbbFile(path: string): Map<string, number> {
  const stamp = `${path} ${changeStamp(path)}`;
  if (lastRead?.stamp !== stamp) lastRead = { stamp, counts: readNbbFile(path) };
  return lastRead.counts;
}
