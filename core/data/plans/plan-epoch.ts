// One epoch's batches for all ranks. Pure.
import { BoxwoodError } from '../../base/errors.ts';
import { Random } from '../../base/random.ts';
import { counted } from '../../base/wording.ts';
import { PLANNERS, type Batches, type PlannerName, type PlanRule } from './plan-buckets.ts';

export interface EpochRule extends PlanRule {
  planner: PlannerName;
  seed: number;
  epoch?: number;
  /** Rank r takes the batches r, r + world, r + 2 × world, … */
  world?: number;
  /** Every image is claimed to have as many boxes as the fullest, since ITM may swap that one in. */
  worstCase?: boolean;
}

/** UNITER's sampler goes by the boxes that its loader assumes, so only those give the batches of a real run. */
export function plannedLength<Length>(
  { planner, worstCase }: Pick<EpochRule, 'planner' | 'worstCase'>,
  present: Length,
  claimed: Length,
): Length {
  return planner === 'uniter' || worstCase ? claimed : present;
}

export function planEpoch(lengths: Uint32Array, rule: EpochRule): Batches {
  const { planner, seed, epoch = 0, world = 1, dropLast } = rule;
  const batches = PLANNERS[planner](lengths, rule, new Random(seed, epoch));
  const { order, starts, ends } = batches;
  const surplus = starts.length % world;
  if (surplus === 0) return batches;
  // A rank with one batch fewer would leave the others waiting for its gradients.
  if (dropLast) return { order, starts: starts.slice(0, -surplus), ends: ends.slice(0, -surplus) };
  return withMoreBatches(batches, world - surplus, rule.multiple, world);
}

/** Halves the largest batches. */
function withMoreBatches(batches: Batches, extra: number, multiple: number, world: number): Batches {
  const [starts, ends] = [[...batches.starts], [...batches.ends]];
  const goal = starts.length + extra;
  const sizeOf = (batch: number): number => ends[batch] - starts[batch];
  while (starts.length < goal) {
    const divisible = [...starts.keys()].filter((batch) => sizeOf(batch) > 1);
    if (divisible.length === 0) {
      const reason = `${counted(batches.order.length, 'item')} cannot make the ${goal} batches that ${world} ranks need`;
      throw new BoxwoodError(
        'empty-input',
        reason,
        {},
        { hint: 'Lower --world, raise --max-tokens, or give --drop-last.' },
      );
    }
    for (const batch of divisible.sort((a, b) => sizeOf(b) - sizeOf(a)).slice(0, goal - starts.length)) {
      const step = sizeOf(batch) > multiple ? multiple : 1;
      const middle = starts[batch] + step * Math.round(sizeOf(batch) / step / 2);
      starts.push(middle);
      ends.push(ends[batch]);
      ends[batch] = middle;
    }
  }
  return { order: batches.order, starts: Uint32Array.from(starts), ends: Uint32Array.from(ends) };
}
