// Random choices among groups of rows, which are never cut.
import { Random } from '../../base/random.ts';
import { dealGroups } from '../../data/datasets/split-groups.ts';

/** As near to `count` rows as whole groups allow, without passing it; but one group at least. */
export function drawRows(groups: number[][], count: number, seed: number): number[] {
  const shuffled = new Random(seed).shuffle([...groups]);
  let remaining = count;
  const drawn = shuffled.filter(({ length }) => length <= remaining && (remaining -= length) >= 0);
  return (drawn.length > 0 ? drawn : shuffled.slice(0, 1)).flat();
}

/** Deals all groups into parts whose sizes follow `weights`. With groups enough, no part is empty. */
export function dealRows(groups: number[][], weights: number[], seed: number): number[][] {
  const sizes = Uint32Array.from(groups, ({ length }) => length);
  return dealGroups(sizes, weights, seed).map((part) => Array.from(part, (group) => groups[group]).flat());
}
