// Plans from lengths that were read once, so that the window can follow a slider. Pure.
import { longestThatFits, PLANNERS, type Batches, type PlannerName } from './plan-buckets.ts';
import { planEpoch, plannedLength, type EpochRule } from './plan-epoch.ts';
import { planStats, type PlanStats } from './plan-stats.ts';

/** Every text of some datasets, chained. */
export interface ItemSizes {
  /** The text's own tokens, to which --max-txt-len applies. */
  tokens: Uint32Array;
  /** What counts against the budget: tokens and boxes. */
  lengths: Uint32Array;
  /** The same as UNITER's loader counts them, with boxes that may not exist. */
  claimed?: Uint32Array;
}

export interface PreviewRule extends EpochRule {
  maxTxtLen: number;
}

export interface Preview {
  stats: PlanStats;
  batches: Batches;
  /** The items that were planned for, which `batches.order` counts. */
  items: ItemSizes;
  /** Each of them as a position among all the items. */
  positions: Uint32Array;
  /** Items left out because the smallest batch of them passes the budget. `buckets` needs --skip-bad for these. */
  overBudget: number;
}

/** One row of a batch, in positions, padded to the batch's longest. */
export interface BatchRow {
  text: number;
  boxes: number;
  padding: number;
}

/** The same batches as `buckets` makes with these flags. */
function previewPlan({ tokens, lengths, claimed = lengths }: ItemSizes, rule: PreviewRule): Preview {
  const [maxTxtLen, limit] = [rule.maxTxtLen < 0 ? Infinity : rule.maxTxtLen, longestThatFits(rule)];
  const kept = { tokens: new Uint32Array(tokens.length), lengths: new Uint32Array(tokens.length) };
  const positions = new Uint32Array(tokens.length);
  const [planned, keptPlanned] = [plannedLength(rule, lengths, claimed), new Uint32Array(tokens.length)];
  let count = 0;
  let tooLong = 0;
  for (let item = 0; item < tokens.length; item++) {
    if (tokens[item] > maxTxtLen) tooLong++;
    else if (planned[item] <= limit) {
      keptPlanned[count] = planned[item];
      positions[count] = item;
      kept.tokens[count] = tokens[item];
      kept.lengths[count++] = lengths[item];
    }
  }
  const items = { tokens: kept.tokens.subarray(0, count), lengths: kept.lengths.subarray(0, count) };
  const batches = planEpoch(keptPlanned.subarray(0, count), rule);
  const stats = planStats(items.lengths, batches, rule.maxTokens, tooLong);
  return { stats, batches, items, positions, overBudget: tokens.length - tooLong - count };
}

export function comparePlanners(sizes: ItemSizes, rule: Omit<PreviewRule, 'planner'>): Record<PlannerName, Preview> {
  const names = Object.keys(PLANNERS) as PlannerName[];
  const previews = names.map((planner) => [planner, previewPlan(sizes, { ...rule, planner })]);
  return Object.fromEntries(previews) as Record<PlannerName, Preview>;
}

/** A batch as the planner counts it: a row for each item, without CLS and SEP. */
export function previewRows({ batches: { order, starts, ends }, items }: Preview, number: number): BatchRow[] {
  return paddedRows(
    Array.from(order.subarray(starts[number], ends[number]), (item) => ({
      text: items.tokens[item],
      boxes: items.lengths[item] - items.tokens[item],
    })),
  );
}

export function paddedRows<Row extends Omit<BatchRow, 'padding'>>(rows: Row[]): (Row & BatchRow)[] {
  const width = rows.reduce((widest, { text, boxes }) => Math.max(widest, text + boxes), 0);
  return rows.map((row) => ({ ...row, padding: width - row.text - row.boxes }));
}
