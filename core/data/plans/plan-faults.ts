// Whether a plan still fits its DBs.
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import { packKeys, type KeyTable } from '../../formats/text/key-table.ts';
import { lengthFunction, type Dataset, type Lengths } from './item-lengths.ts';
import { batchOf, epochsOf, type Plan } from './plan-file.ts';

export interface PlanFault {
  kind: 'missing-text' | 'missing-image' | 'lengths';
  /** Absent where only the sums show the fault. */
  id?: string;
  detail: string;
}

/** Measures every item of the plan again. */
export async function* planFaults(plan: Plan, datasets: Dataset[], context: Context): AsyncGenerator<PlanFault> {
  const lengthsAt = [];
  for (const dataset of datasets) {
    const { ids, lengths } = await dataset.text.readListing(context);
    lengthsAt.push({ ids, ...(await lengthFunction(dataset, lengths, plan.options, context)) });
    await ids.index(context);
  }
  for (const epoch of epochsOf(plan)) {
    let isSound = true;
    for await (const fault of epochFaults(epoch, datasets, lengthsAt, context)) {
      isSound = false;
      yield plan.laterEpochs ? { ...fault, detail: `in epoch ${epoch.options.epoch}, ${fault.detail}` } : fault;
    }
    // The other epochs would name the same items again.
    if (!isSound) return;
  }
}

async function* epochFaults(
  plan: Plan,
  datasets: Dataset[],
  lengthsAt: (Lengths & { ids: KeyTable })[],
  context: Context,
): AsyncGenerator<PlanFault> {
  const { stats, options, batches } = plan;
  const [present, claimed] = [0, 0].map(() => ({ tokens: 0, paddedTokens: 0 }));
  let items = 0;
  let isSound = true;

  for (let number = 0; number < batches.length; number++) {
    await checkpoint(context);
    const { ids, datasets: positions } = batchOf(plan, number);
    const packed = packKeys(ids);
    const rows = lengthsAt.map((own) => own.ids.findAll(packed));
    const longest = { present: 0, claimed: 0 };
    for (const [place, id] of ids.entries()) {
      const position = positions?.[place] ?? 0;
      const { text } = datasets[position];
      const row = rows[position][place];
      try {
        if (row < 0) throw new BoxwoodError('unknown-key', `${text.path} does not list it`);
        const [own, counted] = [lengthsAt[position].present(row), lengthsAt[position].claimed(row)];
        present.tokens += own;
        claimed.tokens += counted;
        longest.present = Math.max(longest.present, own);
        longest.claimed = Math.max(longest.claimed, counted);
      } catch (error) {
        if (!(error instanceof BoxwoodError) || !['unknown-key', 'missing-image'].includes(error.code)) throw error;
        isSound = false;
        yield { kind: row < 0 ? 'missing-text' : 'missing-image', id, detail: `in batch ${number}; ${error.message}` };
      }
    }
    items += ids.length;
    present.paddedTokens += longest.present * ids.length;
    claimed.paddedTokens += longest.claimed * ids.length;
    const excess = overBudget(
      number,
      ids.length,
      longest[options.worstCase ? 'claimed' : 'present'],
      options.maxTokens,
    );
    if (excess) yield { kind: 'lengths', detail: excess };
    isSound &&= !excess;
  }

  // The sums of a plan from which someone took batches say nothing. Those of older plans count absent boxes too.
  if (!isSound || items !== stats.items) return;
  const fits = (sums: typeof present): boolean =>
    sums.tokens === stats.tokens && sums.paddedTokens === stats.paddedTokens;
  if (fits(present) || fits(claimed)) return;
  const [then, now] = [stats, present].map(
    ({ tokens, paddedTokens }) => `${formatCount(tokens)} (${formatCount(paddedTokens)} padded)`,
  );
  yield { kind: 'lengths', detail: `its items had ${then} tokens and boxes, and now have ${now}` };
}

/** What to say of a batch that no longer fits. */
export function overBudget(number: number, items: number, longest: number, maxTokens: number): string | undefined {
  if (items * longest <= maxTokens) return undefined;
  return `batch ${number} now needs ${formatCount(items * longest)} tokens, and the budget is ${formatCount(maxTokens)}`;
}

export function stalePlan(path: string, { id, detail }: Omit<PlanFault, 'kind'>): BoxwoodError {
  const hint = 'Plan again with "boxwood buckets".';
  return new BoxwoodError('changed-source', `the plan no longer fits its DBs: ${detail}`, { path, key: id }, { hint });
}
