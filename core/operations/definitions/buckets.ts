import * as z from 'zod';
import { formatFacts } from '../../base/wording.ts';
import { PLANNERS, type PlannerName } from '../../batching/plan-buckets.ts';
import { statsFacts, type PlanStats } from '../../batching/plan-stats.ts';
import { common, field, flag, path, paths, positiveInteger, skippedResult } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { variantFields } from '../variant-fields.ts';

const buckets = defineOperation({
  name: 'buckets',
  title: 'Plan batches',
  summary: 'Plan batches under a token budget, and report padding and budget use',
  examples: [
    'boxwood buckets --text txt_db/coco_val.db --images img_db/coco_val2014 --max-tokens 10240 --out plan.json',
    'boxwood buckets --text txt_db/vqa_train.db --num-bb 36 --max-tokens 5120 --drop-last',
  ],
  mode: 'job',
  input: z.object({
    text: field(paths, 'Text DBs, which are chained', {
      role: 'input',
      pick: 'folder',
      label: 'Text DBs',
      accepts: ['text-db'],
    }),
    images: field(z.array(path).optional(), 'Image DBs that give the box counts (default: those of the text builds)', {
      role: 'input',
      pick: 'folder',
      label: 'Image DBs',
      accepts: ['image-db'],
    }),
    maxTokens: field(positiveInteger, "A batch's budget of tokens and boxes: the config's batch size", {
      label: 'Token budget',
    }),
    ...variantFields(true),
    numBb: field(
      positiveInteger.max(100_000).optional(),
      'A fixed number of boxes for each image; no image DB is then needed',
      {
        label: 'Fixed box count',
      },
    ),
    planner: field(z.enum(Object.keys(PLANNERS) as PlannerName[]).default('uniter'), 'How items are grouped'),
    maxTxtLen: field(z.int().min(-1, 'must be -1 or more').default(60), 'Leave out longer texts; -1 keeps all', {
      label: 'Longest text',
    }),
    multiple: field(positiveInteger.default(8), 'Batch sizes are multiples of this', { advanced: true }),
    bucketSize: field(positiveInteger.default(8192), 'How many items are sorted together', { advanced: true }),
    dropLast: flag("Drop each bucket's last batch, as training does", { advanced: true }),
    out: field(path.optional(), 'Write the plan, with its batches of text ids', {
      role: 'output',
      pick: 'file',
      label: 'Output file',
    }),
    seed: common.seed,
    skipBad: common.skipBad,
    force: common.force,
  }),
  result: z.object({
    path: z.string().optional(),
    stats: z.custom<PlanStats>(),
    images: z.array(z.string()),
    skipped: skippedResult,
  }),
  async run(input, context) {
    const { makePlan } = await import('../../batching/make-plan.ts');
    return makePlan(input, context);
  },
  present: (result) => formatFacts([['Plan', result.path], ...statsFacts(result.stats)]),
  next: ({ images }) =>
    images.length > 0 ? [{ label: 'Build an index', operation: 'index build', input: { sources: images } }] : [],
});

export const bucketOperations = [buckets] as const;
