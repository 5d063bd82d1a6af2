// Random choices among groups of rows, which are never cut.
import { inSteps, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { shuffledGroups } from '../../data/datasets/split-groups.ts';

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
export async function drawGroups(
  sizes: Uint32Array,
  count: number,
  seed: number,
  context: Context,
): Promise<Uint32Array> {
  const groups = await shuffledGroups(sizes.length, seed, context);
  let [remaining, drawn] = [count, 0];
  await inSteps(groups.length, context, (from, to) => {
    for (let turn = from; turn < to && remaining > 0; turn++) {
      if (sizes[groups[turn]] > remaining) continue;
      remaining -= sizes[groups[turn]];
      groups[drawn++] = groups[turn];
    }
  });
  return groups.subarray(0, Math.max(1, drawn));
}
