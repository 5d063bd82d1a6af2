// A test that lacks a prerequisite skips and says why. Under BOXWOOD_NO_SKIPS, which .ci/run sets, it fails instead.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { packageRoot } from '../../core/setup/places.js';

export function need(context, present, reason) {
  if (present) return;
  if (process.env.BOXWOOD_NO_SKIPS) throw new Error(`A prerequisite is missing: ${reason}`);
  context.skip(reason);
}

export const realDataFolder = resolve(process.env.BOXWOOD_REAL_DATA ?? join(packageRoot, '../shared/data'));

/** A path in the folder of real public files. They are not ours to ship, so no script can supply them: this only skips. */
export function realData(context, ...parts) {
  const path = join(realDataFolder, ...parts);
  if (!existsSync(path)) context.skip(`real data is absent: ${parts.join('/')} (set BOXWOOD_REAL_DATA)`);
  return path;
}
