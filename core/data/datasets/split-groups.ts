// Random splits that leak nothing: a group of samples is never cut.
import { eachRow } from '../../base/columns.ts';
import { checkpoint, inSteps, type Context } from '../../base/context.ts';
import { DisjointSets } from '../../base/disjoint-sets.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { Random } from '../../base/random.ts';
import { rowRange } from '../../formats/text/key-table.ts';
import type { Dataset } from './dataset.ts';

/** Rows of two samples that hold the same file. */
const SHARED_PHOTOS = `
  SELECT sample, min(sample) OVER (PARTITION BY name, container, field, offset, item) FROM photos
  WHERE name IN (SELECT name FROM photos GROUP BY name HAVING count(*) > 1)`;
const GROUPS_PER_STEP = 1 << 16;
const FOUND_LINKS = 'SELECT sample, kept FROM sample_links';

/**
 * For each row, the first row of its group. Duplicates and samples that share a photo form a group, also by way of
 * samples that a filter leaves out.
 */
export async function sampleGroups(dataset: Dataset, context: Context): Promise<Uint32Array> {
  const groups = new DisjointSets(dataset.count);
  const isRow = (row: number): boolean => Number.isInteger(row) && row >= 0 && row < dataset.count;
  let done = 0;
  for (const sql of [SHARED_PHOTOS, FOUND_LINKS]) {
    for (const [one, other] of dataset.db.prepare<[], [number, number]>(sql).raw().iterate()) {
      if (isRow(one) && isRow(other)) groups.join(one, other);
      if (++done % 4096 > 0) continue;
      context.progress({ stage: 'Grouping samples', done, unit: 'pairs' });
      await checkpoint(context);
    }
  }
  return new Uint32Array(dataset.count).map((_, row) => groups.find(row));
}

/** Deals `rows` into parts whose sizes follow `weights`. Each part keeps the order of `rows`, and none is empty. */
export async function splitRows(
  dataset: Dataset,
  rows: Uint32Array,
  { weights, seed }: { weights: readonly number[]; seed: number },
  context: Context,
): Promise<Uint32Array[]> {
  const groups = await sampleGroups(dataset, context);
  const sizes = new Uint32Array(dataset.count);
  for (const row of rows) sizes[groups[row]]++;
  const present = sizes.map((_, group) => group).filter((group) => sizes[group] > 0);
  if (present.length < weights.length) {
    const reason = `${weights.length} parts need as many separate photos, and the samples have ${present.length}`;
    throw new BoxwoodError('empty-input', reason, { path: dataset.folder });
  }
  const partOfGroup = new Uint16Array(dataset.count);
  const presentSizes = present.map((group) => sizes[group]);
  for (const [part, dealt] of (await dealGroups(presentSizes, weights, seed, context)).entries()) {
    for (const index of dealt) partOfGroup[present[index]] = part;
  }
  return weights.map((_, part) => rows.filter((row) => partOfGroup[groups[row]] === part));
}

export async function shuffledGroups(count: number, seed: number, context: Context): Promise<Uint32Array> {
  const [random, groups] = [new Random(seed), rowRange(0, count)];
  await inSteps(count, context, (from, to) => random.shuffle(groups, from, to));
  return groups;
}

/** The groups of each part, as positions in `sizes`. With groups enough, no part is empty. */
export async function dealGroups(
  sizes: Uint32Array,
  weights: readonly number[],
  seed: number,
  context: Context,
): Promise<Uint32Array[]> {
  const shuffled = await shuffledGroups(sizes.length, seed, context);
  let [rows, next, dealt, target] = [0, 0, 0, 0];
  await eachRow(sizes.length, context, (group) => (rows += sizes[group]));
  const rowsPerWeight = rows / weights.reduce((a, b) => a + b);
  const parts: Uint32Array[] = [];
  for (const [part, weight] of weights.entries()) {
    target += weight * rowsPerWeight;
    const [first, laterParts] = [next, weights.length - 1 - part];
    const belongsHere = (): boolean =>
      next === first || laterParts === 0 || dealt + sizes[shuffled[next]] / 2 <= target;
    while (next < shuffled.length - laterParts && belongsHere()) {
      dealt += sizes[shuffled[next++]];
      if (next % GROUPS_PER_STEP === 0) await checkpoint(context);
    }
    parts.push(shuffled.subarray(first, next));
  }
  return parts;
}

/** `--fractions`: fractions or percentages. */
export function checkedFractions(fractions: number[]): number[] {
  const sum = fractions.reduce((a, b) => a + b);
  if ([1, 100].some((whole) => Math.abs(sum / whole - 1) < 0.011)) return fractions;
  throw new BoxwoodError('usage', `--fractions must add up to 1 or to 100 (got ${Number(sum.toPrecision(6))})`);
}
