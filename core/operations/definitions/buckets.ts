import * as z from 'zod';
import { formatArrayType, formatCount, formatFacts, someOf } from '../../base/wording.ts';
import { GATHER_NAMES } from '../../data/plans/gather-index.ts';
import { PLANNERS, type PlannerName } from '../../data/plans/plan-buckets.ts';
import { epochFacts, statsFacts } from '../../data/plans/plan-stats.ts';
import { TARGET_KINDS } from '../../data/plans/targets.ts';
import { presentRecord } from '../../data/present-record.ts';
import {
  ADVANCED,
  common,
  field,
  flag,
  IMAGE_DB,
  INPUT_FILE,
  optionalOutput,
  outputFile,
  path,
  paths,
  positiveInteger,
  TEXT_DB,
  wholeNumber,
} from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { variantFields } from '../variant-fields.ts';

const buckets = defineOperation({
  name: 'buckets',
  title: 'Plan batches',
  summary: 'Plan batches under a token budget, and report padding and budget use',
  examples: [
    'boxwood buckets --text txt_db/coco_val.db --images img_db/coco_val2014 --max-tokens 10240 --out plan.json',
    'boxwood buckets --text txt_db/vqa_train.db --num-bb 36 --max-tokens 5120 --planner tight --world 4 --epochs 10',
  ],
  mode: 'job',
  input: z.object({
    text: field(paths, 'Text DBs, which are chained', { ...TEXT_DB, label: 'Text DBs' }),
    images: field(z.array(path).optional(), 'Image DBs that give the box counts', {
      ...IMAGE_DB,
      label: 'Image DBs',
      defaultText: 'those of the text builds',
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
    planner: field(
      z.enum(Object.keys(PLANNERS) as PlannerName[]).default('uniter'),
      "uniter repeats UNITER's sampler; tight fills the budget",
    ),
    maxTxtLen: field(z.int().min(-1, 'must be -1 or more').default(60), 'Leave out longer texts; -1 keeps all', {
      label: 'Longest text',
    }),
    multiple: field(positiveInteger.default(8), 'Batch sizes are multiples of this', ADVANCED),
    bucketSize: field(positiveInteger.default(8192), 'How many items are sorted together', ADVANCED),
    dropLast: flag("Drop each bucket's last batch, as training does", ADVANCED),
    world: field(positiveInteger.max(100_000).default(1), 'Give this many ranks the same number of batches', {
      label: 'Ranks',
    }),
    epoch: field(wholeNumber.default(0), 'The first epoch to plan. Each has other batches', ADVANCED),
    // These two have no default value, which would make the steps of older recipes look changed.
    epochs: field(positiveInteger.max(10_000).optional(), 'How many epochs to plan', { defaultText: '1' }),
    worstCase: field(z.boolean().optional(), 'Stay within the budget whichever image ITM swaps in', ADVANCED),
    pairs: field(
      z.enum(['paired', 'triplet']).default('paired'),
      "NLVR2's two images: a row for each, or both in one",
      { label: 'Image pairs', advanced: true },
    ),
    out: optionalOutput('file', 'Write the plan, with its batches of text ids', 'plan.json'),
    seed: common.seed,
    skipBad: common.skipBad,
    force: common.force,
  }),
  run: async (input, context) => (await import('../../data/plans/make-plan.ts')).makePlan(input, context),
  present: ({ path, stats, batchesByEpoch }, { world }) =>
    formatFacts([
      ['Plan', path],
      ...epochFacts(batchesByEpoch),
      ...statsFacts(stats),
      ['Each rank', world > 1 ? `${formatCount(stats.batches / world)} of the batches` : undefined],
    ]),
  next: ({ images }) =>
    images.length > 0 ? [{ label: 'Build an index', operation: 'index build', input: { sources: images } }] : [],
});

const batch = defineOperation({
  name: 'batch',
  title: 'Collate a batch',
  summary: "Show or save one of a plan's batches as the trainer gets it",
  examples: [
    'boxwood batch plan.json --number 0',
    'boxwood batch plan.json --number 3 --gather identity --out batch.npz',
  ],
  mode: 'job',
  positionals: ['plan'],
  input: z.object({
    plan: field(path, 'A plan from "boxwood buckets --out"', { ...INPUT_FILE, valueName: 'PLAN', accepts: ['plan'] }),
    number: field(wholeNumber.default(0), 'Which batch, counted from 0', { label: 'Batch number' }),
    epoch: field(wholeNumber.optional(), 'Of which epoch', { defaultText: "the plan's first" }),
    gather: field(z.enum(GATHER_NAMES).default('uniter'), 'Which gather index to make', { label: 'Gather index' }),
    targets: field(z.enum(TARGET_KINDS).optional(), "Add the texts' targets, which are of this kind", ADVANCED),
    numAnswers: field(positiveInteger.max(1_000_000).optional(), 'The width of --targets answers, such as 3129', {
      label: 'Answers',
      advanced: true,
    }),
    images: field(paths.optional(), "Image DBs to read, in place of the plan's", {
      ...IMAGE_DB,
      label: 'Image DBs',
      advanced: true,
    }),
    out: optionalOutput('file', 'Save the tensors as .npz', 'batch.npz'),
    force: common.force,
  }),
  run: async (input, context) => (await import('../../data/plans/make-batch.ts')).makeBatch(input, context),
  present: ({ number, batches, ids, tensors, file }) =>
    formatFacts([
      ['Batch', `${number} of 0 to ${batches - 1}`],
      ['Texts', someOf(ids)],
      ...Object.entries(tensors).map(([name, tensor]): [string, string] => [
        name,
        tensor.data ? presentRecord(tensor) : formatArrayType(tensor),
      ]),
      ['Saved as', file],
    ]),
});

const loader = defineOperation({
  name: 'loader',
  title: 'Write the Python loader',
  summary: "Write the Python file that gives a plan's batches to PyTorch",
  examples: ['boxwood loader --out boxwood_loader.py'],
  mode: 'job',
  input: z.object({ out: outputFile('The Python file', 'boxwood_loader.py'), force: common.force }),
  run: async (input, context) => (await import('../../data/plans/loader-file.ts')).writeLoader(input, context),
  present: ({ path }) =>
    formatFacts([
      ['Loader', path],
      ['It needs', 'pip install numpy lmdb msgpack lz4 torch'],
      ['Start with', 'make_loader("plan.json", num_workers=4)'],
    ]),
});

export const bucketOperations = [buckets, batch, loader] as const;
