// Confidence tables on the disk: .npz files in the cache folder, never beside the source.
import { createHash } from 'node:crypto';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SkippedItem } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { visibleEntries } from '../../base/files.ts';
import { valuesOf } from '../../formats/arrays/array-values.ts';
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import { decodeNpz, encodeNpz } from '../../formats/arrays/npz.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { cacheFolder } from '../../setup/places.js';
import { writeOutput } from '../../storage/atomic-output.ts';
import type { ConfidenceTable } from './confidence-table.ts';

/** Raise it when the file changes, and when a source comes to be read differently. */
const FORMAT_VERSION = 1;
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
  return join(cacheFolder(), 'confidences', `${createHash('sha256').update(name).digest('hex').slice(0, 24)}.npz`);
}

/** Undefined where the file is absent, damaged, of another version or out of date: a pass then replaces it. */
export function loadPass(name: string, stamp: string): CachedPass | undefined {
  try {
    const { facts, ...arrays } = Object.fromEntries(withFile(cachePathOf(name), decodeNpz));
    const stored = JSON.parse(Buffer.from(facts.bytes).toString()) as CachedPass & {
      formatVersion: number;
      stamp: string;
    };
    if (stored.formatVersion !== FORMAT_VERSION || stored.stamp !== stamp) return undefined;
    const columns = Object.fromEntries(Object.entries(arrays).map(([column, array]) => [column, valuesOf(array)]));
    return { table: { ...stored.table, ...columns }, skipped: stored.skipped };
  } catch {
    return undefined;
  }
}

export async function savePass(
  name: string,
  stamp: string,
  { table, skipped }: CachedPass,
  context: Context,
): Promise<void> {
  const { confidences, ends, precisions, rowBytes, storedCounts, ...rest } = table;
  const column = (dtype: NdArray['dtype'], values: NodeJS.TypedArray): NdArray =>
    ndarray(dtype, [values.length], values);
  const arrays = {
    facts: column('uint8', Buffer.from(JSON.stringify({ formatVersion: FORMAT_VERSION, stamp, table: rest, skipped }))),
    confidences: column(confidences instanceof Float32Array ? 'float32' : 'float64', confidences),
    ends: column('uint32', ends),
    precisions: column('uint8', precisions),
    rowBytes: column('uint32', rowBytes),
    storedCounts: column('int32', storedCounts),
  };
  const path = cachePathOf(name);
  try {
    await writeOutput({ path, force: true }, context, (staged) =>
      writeFileSync(staged.path, encodeNpz(Object.entries(arrays), false)),
    );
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
