// Confidence tables on the disk: files in the cache folder, never beside the source.
import { createHash } from 'node:crypto';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { SkippedItem } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { visibleEntries } from '../../base/files.ts';
import { CHUNK_BYTES } from '../../formats/bytes/gzip.ts';
import { cacheFolder } from '../../setup/places.js';
import { writeOutput } from '../../storage/atomic-output.ts';
import type { ConfidenceTable } from './confidence-table.ts';

/** Raise it when the file changes, and when a source comes to be read differently. */
const FORMAT_VERSION = 2;
const FILES_KEPT = 32;

export interface CachedPass {
  table: ConfidenceTable;
  skipped: SkippedItem[];
}

/** Changes when any of these is rewritten, replaced or removed. */
export async function stampOf(paths: string[], context: Pick<Context, 'signal'>): Promise<string> {
  const hash = createHash('sha256');
  for (const [index, path] of paths.entries()) {
    if (index % 256 === 255) await checkpoint(context);
    const stats = statSync(path, { throwIfNoEntry: false });
    hash.update(`${path} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}\n`);
  }
  return hash.digest('hex');
}

export function cachePathOf(name: string): string {
  return join(cacheFolder(), 'confidences', `${createHash('sha256').update(name).digest('hex').slice(0, 24)}.gz`);
}

/** Undefined where the file is absent, damaged, of another version or out of date: a pass then replaces it. */
export function loadPass(name: string, stamp: string): CachedPass | undefined {
  try {
    const stored = deserialize(gunzipSync(readFileSync(cachePathOf(name)), { chunkSize: CHUNK_BYTES })) as {
      version: number;
      stamp: string;
      pass: CachedPass;
    };
    return stored.version === FORMAT_VERSION && stored.stamp === stamp ? stored.pass : undefined;
  } catch {
    return undefined;
  }
}

export async function savePass(name: string, stamp: string, pass: CachedPass, context: Context): Promise<void> {
  const path = cachePathOf(name);
  try {
    // Confidences hardly compress. The gzip is for its checksum.
    const bytes = gzipSync(serialize({ version: FORMAT_VERSION, stamp, pass }), { level: 0, chunkSize: CHUNK_BYTES });
    await writeOutput({ path, force: true }, context, (staged) => writeFileSync(staged.path, bytes));
    removeOldest(dirname(path));
  } catch (error) {
    context.signal.throwIfAborted();
    context.warn(`The confidences could not be cached: ${(error as Error).message}`);
  }
}

function removeOldest(folder: string): void {
  const files = visibleEntries(folder).map((name) => ({
    path: join(folder, name),
    written: statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
  }));
  for (const { path } of files.sort((a, b) => b.written - a.written).slice(FILES_KEPT)) rmSync(path, { force: true });
}
