import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that is removed when the test ends. */
export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'boxwood-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Every path under a folder, hidden ones too, with a hash of each file: equal snapshots mean nothing changed. */
export function snapshot(folder) {
  const hashOf = (path) =>
    statSync(path).isFile() ? createHash('sha1').update(readFileSync(path)).digest('hex') : '/';
  const names = readdirSync(folder, { recursive: true }).sort();
  return Object.fromEntries(names.map((name) => [name, hashOf(join(folder, name))]));
}
