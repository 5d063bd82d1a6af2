// Random choices among groups of rows, which are never cut.
import { BoxwoodError } from '../../base/errors.ts';
import { Random } from '../../base/random.ts';
import { dealGroups } from '../../data/datasets/split-groups.ts';

/** How many of `available` rows `--count` or `--fraction` asks for. Undefined for all. */
export function drawTarget(
  { count, fraction }: { count?: number; fraction?: number },
  available: number,
): number | undefined {
  if (count !== undefined && fraction !== undefined)
    throw new BoxwoodError('usage', 'Choose one of --count and --fraction');
  return fraction === undefined ? count : Math.max(1, Math.round(fraction * available));
}

/** As near to `count` rows as whole groups allow, without passing it; but one group at least. Gives places in `sizes`. */
export function drawGroups(sizes: Uint32Array, count: number, seed: number): Uint32Array {
  const shuffled = new Random(seed).shuffle(sizes.map((_, group) => group));
  let remaining = count;
  const drawn = shuffled.filter((group) => sizes[group] <= remaining && (remaining -= sizes[group]) >= 0);
  return drawn.length > 0 ? drawn : shuffled.subarray(0, 1);
}

export function drawRows(groups: number[][], count: number, seed: number): number[] {
  const sizes = Uint32Array.from(groups, ({ length }) => length);
  return Array.from(drawGroups(sizes, count, seed), (group) => groups[group]).flat();
}

/** Deals all groups into parts whose sizes follow `weights`. With groups enough, no part is empty. */
export function dealRows(groups: number[][], weights: number[], seed: number): number[][] {
  const sizes = Uint32Array.from(groups, ({ length }) => length);
  return dealGroups(sizes, weights, seed).map((part) => Array.from(part, (group) => groups[group]).flat());
}
