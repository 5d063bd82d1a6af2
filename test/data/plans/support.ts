import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LOADER_SOURCE } from '../../../core/data/plans/loader-file.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { packageRoot } from '../../../core/setup/places.js';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

export const jsonAt = (path) => JSON.parse(readFileSync(path, 'utf8'));

/** The plan's path. */
export async function planOf(text, options) {
  const out = join(tempFolder(), 'plan.json');
  return (await runOperation('buckets', { text: [text].flat(), maxTokens: 120, multiple: 2, out, ...options })).path;
}

/** Each epoch's members, as they lie in the file. */
export function epochsIn(plan) {
  const { laterEpochs = [], ...first } = jsonAt(plan);
  return [first, ...laterEpochs];
}

/** Saves every batch as `folder/EPOCH-NUMBER.npz`, and gives the files of each epoch. */
export async function saveBatches(plan, options = {}, folder = tempFolder()) {
  const files = epochsIn(plan).map(({ batches }, epoch) =>
    batches.map((_, number) => join(folder, `${epoch}-${number}.npz`)),
  );
  for (const [epoch, ofEpoch] of files.entries()) {
    for (const [number, out] of ofEpoch.entries())
      await runOperation('batch', { plan, epoch, number, out, ...options });
  }
  return files;
}

/** As `python`, with the loader and the checks imported. */
export function pythonWithLoader(context, environment = 'loader') {
  const run = python(context, environment);
  const start = `
    sys.path.insert(0, ${JSON.stringify(dirname(join(packageRoot, LOADER_SOURCE)))})
    import warnings
    from boxwood_loader import *
    from loader_checks import *`;
  return (code, args) => run(start + code, args);
}
