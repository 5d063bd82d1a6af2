// What a recipe has built, kept beside it. Without this file a rerun skips nothing, and replaces nothing unasked.
import { createHash } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Context } from '../../base/context.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { visibleEntries } from '../../storage/files.ts';
import { expandGlob } from '../../storage/globs.ts';
import { LMDB_LOCK_FILE } from '../../storage/lmdb-reader.ts';

const historySchema = z.object({
  formatVersion: z.literal(1),
  outputs: z.array(z.object({ path: z.string(), stepPrint: z.string(), outputPrint: z.string(), result: z.unknown() })),
});

export type BuiltOutput = z.infer<typeof historySchema>['outputs'][number];

function historyPath(recipe: string): string {
  return join(dirname(recipe), `.${basename(recipe)}.state`);
}

/** By output path. */
export function readHistory(recipe: string): Map<string, BuiltOutput> {
  try {
    const { outputs } = historySchema.parse(JSON.parse(readFileSync(historyPath(recipe), 'utf8')));
    return new Map(outputs.map((output) => [output.path, output]));
  } catch {
    return new Map();
  }
}

export async function writeHistory(recipe: string, history: Map<string, BuiltOutput>, context: Context): Promise<void> {
  const text = JSON.stringify({ formatVersion: 1, outputs: [...history.values()] });
  try {
    // A step that has finished is recorded even if the run is being cancelled.
    const never = { signal: new AbortController().signal };
    await writeOutput({ path: historyPath(recipe), force: true }, never, ({ path }) => writeFileSync(path, text));
  } catch (error) {
    context.warn(`The next run cannot skip finished steps: ${(error as Error).message}`);
  }
}

/** Changes with `options`, and with the name, size or date of any file under `paths`. Contents are not read. */
export function fingerprint(options: unknown, paths: string[]): string {
  const hash = createHash('sha256').update(JSON.stringify(options));
  const add = (path: string): void => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) hash.update(`${path}\0${stats?.size}\0${stats?.mtimeMs}\0`);
    else for (const name of visibleEntries(path)) if (name !== LMDB_LOCK_FILE) add(join(path, name));
  };
  paths.flatMap(expandGlob).forEach(add);
  return hash.digest('hex');
}
