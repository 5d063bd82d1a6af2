// Hard negatives, in the files that UNITER and LightningDOT train from.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { Random } from '../../base/random.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import { counted } from '../../base/wording.ts';
import { stringifyPythonJson } from '../../formats/json/python-json.ts';
import { writeOutput, type OutputChoice } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { visitNeighbours } from './neighbours.ts';
import { HARD_IMAGES_FILE, HARD_TEXTS_FILE, type Negatives } from './results.ts';
import { loadSplit, sourcePaths, type SplitOptions, type Task } from './split.ts';

export interface MineOptions extends SplitOptions, Pick<Negatives, 'negatives' | 'pick'>, OutputChoice {
  seed: number;
}

export function mineNegatives(
  options: MineOptions,
  context: Context,
): Promise<Negatives & { path: string; device: string }> {
  const { text, textVectors, imageVectors, textIds, imageIds, metric, negatives, pick, out, force } = options;
  const sources = sourcePaths(options);
  return writeOutput({ path: out, force, sources, folder: LAYOUTS.negatives }, context, async ({ path }) => {
    const { textToImage, imageToText } = await loadSplit(options, context);
    const device = await mineInto(join(path, HARD_IMAGES_FILE), textToImage, 'image', options, context);
    await mineInto(join(path, HARD_TEXTS_FILE), imageToText, 'text', options, context);
    const counts = { texts: textToImage.targets.length, images: imageToText.targets.length };
    const summary = { ...counts, negatives, pick, metric, text, textVectors, imageVectors, textIds, imageIds };
    writeProvenance<Negatives>(path, { kind: 'negatives', sources, options: summary });
    return { ...summary, path: out, device };
  });
}

async function mineInto(
  path: string,
  { queries, candidates, targets }: Task,
  noun: 'image' | 'text',
  options: MineOptions,
  context: Context,
): Promise<string> {
  const { negatives, pick, seed } = options;
  const crowded = targets.findIndex((own) => candidates.ids.length - own.length < negatives);
  if (crowded >= 0) {
    const others = counted(candidates.ids.length - targets[crowded].length, `other ${noun}`);
    const place = { path: options.text, key: queries.ids[crowded] };
    throw new BoxwoodError('bad-value', `${negatives} negatives are asked for, but it has ${others}`, place, {
      hint: 'Lower --negatives.',
    });
  }
  const chosen = new Int32Array(targets.length * negatives);
  // LightningDOT's pool.
  const k = pick === 'sample' ? Math.min(Math.max(2 * negatives + 10, 50), 1000) : negatives + 8;

  function visit(query: number, rows: Int32Array): boolean {
    const pool = rows.filter((row) => !targets[query].includes(row));
    if (pool.length < negatives) return false;
    if (pick === 'sample') new Random(seed, 2 * query + Number(noun === 'text')).shuffle(pool);
    chosen.set(pool.subarray(0, negatives), query * negatives);
    return true;
  }

  const device = await visitNeighbours(
    queries,
    candidates,
    { ...options, stage: `Mining ${noun}s`, k, visit },
    context,
  );
  const entry = (query: number): string => {
    const ids = Array.from(chosen.subarray(query * negatives, (query + 1) * negatives), (row) => candidates.ids[row]);
    return `${query === 0 ? '{' : ', '}${stringifyPythonJson(queries.ids[query])}: ${stringifyPythonJson(ids)}`;
  };
  for (const batch of batchesOf(targets.keys(), 4096)) appendFileSync(path, batch.map(entry).join(''));
  appendFileSync(path, '}');
  return device;
}
