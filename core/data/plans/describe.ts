// What `inspect` says about a plan.
import type { Context } from '../../base/context.ts';
import { at } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import type { LinkTarget } from '../../storage/links.ts';
import { FACT, type Description, type InspectOptions, type KindReader } from '../kind.ts';
import { batchOf, databasesOf, epochRange, epochsOf, isPlanFile, readPlan, type PlanHeader } from './plan-file.ts';
import { followPlanLinks } from './plan-links.ts';
import { epochFacts, statsFacts } from './plan-stats.ts';

export interface PlanDescription extends Description, PlanHeader {
  kind: 'plan';
  /** Whether each DB is found, changed or missing. */
  linked: LinkTarget[];
}

export const planKind: KindReader = {
  matches: isPlanFile,

  describe(path: string, _options: InspectOptions, context: Context): PlanDescription {
    const plan = readPlan(path);
    const { datasets, options, stats, batches, links } = plan;
    const linked = followPlanLinks(path, links, databasesOf({ datasets }));
    for (const { path: db, state } of linked) {
      if (state === 'missing') context.warn(`${db}, for which the plan was made, is gone`);
      if (state === 'changed') context.warn(`${db} has changed; "boxwood check" tells whether the plan still fits`);
    }
    const facts: [string, string][] = [
      [FACT.textDbs, datasets.map(({ text }) => text).join('\n')],
      [
        'Planner',
        `${options.planner}, ${formatCount(options.maxTokens)} tokens a batch${options.worstCase ? ' in the worst case' : ''}, seed ${options.seed}, ${epochRange(plan)}`,
      ],
      ['Ranks', String(options.world ?? 1)],
      ...epochFacts(epochsOf(plan).map((epoch) => epoch.batches.length)),
      ...statsFacts(stats),
    ];
    return { kind: 'plan', title: 'Batch plan', count: batches.length, datasets, options, stats, linked, facts };
  },

  /** The key is a batch's number. */
  record(path: string, key: string): { ids: string[]; datasets?: number[] } {
    return at({ path, key }, () => batchOf(readPlan(path), /^\d+$/.test(key) ? Number(key) : Infinity));
  },
};
