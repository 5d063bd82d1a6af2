// Random choices among groups of rows, which are never cut.
import { Random } from '../../base/random.ts';

/** As near to `count` rows as whole groups allow, without passing it; but one group at least. */
export function drawRows(groups: number[][], count: number, seed: number): number[] {
  const shuffled = new Random(seed).shuffle([...groups]);
  let remaining = count;
  const drawn = shuffled.filter(({ length }) => length <= remaining && (remaining -= length) >= 0);
  return (drawn.length > 0 ? drawn : shuffled.slice(0, 1)).flat();
}

/** Deals all groups into parts whose sizes follow `weights`. With groups enough, no part is empty. */
export function dealRows(groups: number[][], weights: number[], seed: number): number[][] {
  const shuffled = new Random(seed).shuffle([...groups]);
  const rowsPerWeight = groups.reduce((sum, { length }) => sum + length, 0) / weights.reduce((a, b) => a + b);
  let [next, dealt, target] = [0, 0, 0];
  return weights.map((weight, part) => {
    target += weight * rowsPerWeight;
    const [first, laterParts] = [next, weights.length - 1 - part];
    const belongsHere = (): boolean =>
      next === first || laterParts === 0 || dealt + shuffled[next].length / 2 <= target;
    while (next < shuffled.length - laterParts && belongsHere()) dealt += shuffled[next++].length;
    return shuffled.slice(first, next).flat();
  });
}
