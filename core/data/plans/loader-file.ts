// The Python file that feeds PyTorch from a plan.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { packageRoot } from '../../setup/places.js';
import { writeOutput, type OutputChoice } from '../../storage/atomic-output.ts';
import { LOADER_FILE } from '../../storage/layouts.ts';

/** From the package's root. The app carries it too. */
export const LOADER_SOURCE = `core/data/plans/${LOADER_FILE}`;

export function loaderCode(): Buffer {
  return readFileSync(join(packageRoot, LOADER_SOURCE));
}

export async function writeLoader({ out, force }: OutputChoice, context: Context): Promise<{ path: string }> {
  await writeOutput({ path: out, force, sources: [] }, context, ({ path }) => writeFileSync(path, loaderCode()));
  return { path: out };
}
