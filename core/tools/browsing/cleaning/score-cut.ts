// A score's distribution, and the samples just above and just below a cut.
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import type { Dataset } from '../../../data/datasets/dataset.ts';
import { isNumeric } from '../../../data/datasets/field-values.ts';
import { findField } from '../../../data/datasets/fields.ts';
import { quoteName } from '../../../data/datasets/schema.ts';
import { idsOfRows } from '../sample-sets.ts';
import { withSieve, type Sieve } from './sieve.ts';

const BARS = 60;
const SUGGESTED_SHARE = 0.1;

export interface ScoreRequest {
  path: string;
  field: string;
  /** Only the samples that these leave count. */
  rules: string[];
}

export interface ScoreSpread {
  /** Round numbers that enclose the scores, and a round step between them. */
  low: number;
  high: number;
  step: number;
  /** Of equal parts from `low` to `high`. */
  bars: number[];
  scored: number;
  unscored: number;
  /** A cut that removes about the lowest tenth. */
  suggested: number;
}

export interface AtCut {
  /** Ids, the nearest to the cut first. */
  kept: string[];
  removed: string[];
  below: number;
}

/** By row. NaN where there is none. */
function readScores(dataset: Dataset, name: string): Float64Array {
  const field = findField(dataset.fields, name);
  if (!field || !isNumeric(field.type)) throw new BoxwoodError('usage', `There is no field "${name}" of numbers`);
  const sql = `SELECT ${quoteName(field.name)} FROM ${field.storedIn} ORDER BY _row`;
  const cells = dataset.db.prepare<[], number | null>(sql).pluck().all();
  return new Float64Array(cells.length).map((_, row) => cells[row] ?? NaN);
}

function scoresOf(sieve: Sieve, field: string): Promise<Float64Array> {
  return sieve.remember(`scores ${field}`, () => readScores(sieve.dataset, field));
}

export function scoreSpread({ path, field, rules }: ScoreRequest, context: Context): Promise<ScoreSpread> {
  return withSieve(path, context, async (sieve) => {
    const [scores, gone] = [await scoresOf(sieve, field), await sieve.removedByAny(rules)];
    const left = scores.filter((_, row) => !gone[row]);
    const unscored = left.reduce((count, score) => count + Number(Number.isNaN(score)), 0);
    const sorted = left.filter(Number.isFinite).sort();
    const [least, most] = [sorted.at(0) ?? 0, sorted.at(-1) ?? 0];
    const step = Number(`1e${Math.floor(Math.log10(most - least || 1)) - 2}`);
    const roundDown = (value: number): number => Number((Math.floor(value / step) * step).toPrecision(12));
    const [low, high] = [roundDown(least), roundDown(most + step)];
    const bars = new Array<number>(BARS).fill(0);
    for (const score of sorted)
      bars[Math.max(0, Math.min(BARS - 1, Math.floor(((score - low) / (high - low)) * BARS)))]++;
    const suggested = roundDown(sorted.at(sorted.length * SUGGESTED_SHARE) ?? 0);
    return { low, high, step, bars, scored: left.length - unscored, unscored, suggested };
  });
}

/** A score equal to the cut is kept. */
export function samplesAtCut(request: ScoreRequest & { cut: number; limit: number }, context: Context): Promise<AtCut> {
  const { path, field, rules, cut, limit } = request;
  return withSieve(path, context, async (sieve) => {
    const [scores, gone] = [await scoresOf(sieve, field), await sieve.removedByAny(rules)];
    const [kept, removed]: number[][] = [[], []];
    const distance = (row: number): number => Math.abs(scores[row] - cut);
    let below = 0;
    for (let row = 0; row < scores.length; row++) {
      if (gone[row] || Number.isNaN(scores[row])) continue;
      const side = scores[row] >= cut ? kept : removed;
      if (side === removed) below++;
      if (side.length === limit && distance(row) >= distance(side[limit - 1])) continue;
      side.splice(side.findLastIndex((other) => distance(other) <= distance(row)) + 1, 0, row);
      side.length = Math.min(side.length, limit);
    }
    return { kept: idsOfRows(sieve.dataset, kept), removed: idsOfRows(sieve.dataset, removed), below };
  });
}
