// What `inspect` says about a plan.
import { at } from '../base/errors.ts';
import { formatCount } from '../base/wording.ts';
import type { DatasetKind, Description } from '../inspection/kind.ts';
import { batchOf, isPlanFile, readPlan, type PlanHeader } from './plan-file.ts';
import { statsFacts } from './plan-stats.ts';

export interface PlanDescription extends Description, PlanHeader {
  kind: 'plan';
}

export const planKind: DatasetKind = {
  matches: isPlanFile,

  describe(path: string): PlanDescription {
    const { datasets, options, stats, batches } = readPlan(path);
    const facts: [string, string][] = [
      ['Text DBs', datasets.map(({ text }) => text).join('\n')],
      [
        'Planner',
        `${options.planner}, ${formatCount(options.maxTokens)} tokens a batch, seed ${options.seed}, epoch ${options.epoch ?? 0}`,
      ],
      ['Ranks', String(options.world ?? 1)],
      ...statsFacts(stats),
    ];
    return { kind: 'plan', title: 'Batch plan', count: batches.length, datasets, options, stats, facts };
  },

  /** The key is a batch's number. */
  record(path: string, key: string): { ids: string[]; datasets?: number[] } {
    return at({ path, key }, () => batchOf(readPlan(path), /^\d+$/.test(key) ? Number(key) : Infinity));
  },
};
