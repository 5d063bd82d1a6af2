import * as z from 'zod';
import { counted, formatTable } from '../../base/wording.ts';
import { slurmFields } from '../cluster-fields.ts';
import { common, field, flag, outputFolder, path, positiveInteger } from '../fields.ts';
import { defineOperation, type FindOperation, type Operation } from '../operation.ts';

const sample = defineOperation({
  name: 'sample',
  title: 'Write the sample',
  summary: 'Write a synthetic sample, and the recipe that builds it',
  examples: ['boxwood sample --out sample'],
  mode: 'job',
  input: z.object({
    out: outputFolder('Where the sample goes', 'sample'),
    count: field(positiveInteger.default(200), 'How many scenes to draw', { label: 'Scenes' }),
    seed: common.seed,
    force: common.force,
    threads: common.threads,
  }),
  result: z.object({ folder: z.string(), recipe: z.string(), count: z.number() }),
  run: async (input, context) => (await import('../../tools/sample/write-sample.ts')).writeSample(input, context),
  present: ({ folder, count }) => `Drew ${counted(count, 'synthetic scene')}, with features and captions, in ${folder}`,
  next: ({ recipe }) => [{ label: 'Build the sample', operation: 'run', input: { recipe } }],
});

const runInput = z.object({
  recipe: field(path, 'A JSON list of steps', { role: 'input', pick: 'file', valueName: 'RECIPE' }),
  force: flag('Run every step, and replace outputs that this recipe did not make', { advanced: true }),
  ...slurmFields,
  threads: common.threads,
});

const runResult = z.object({
  steps: z.array(
    z.object({
      operation: z.string(),
      status: z.enum(['done', 'skipped', 'failed']),
      path: z.string().optional(),
      input: z.record(z.string(), z.unknown()),
      result: z.unknown(),
    }),
  ),
});

const defineRun = (find: FindOperation): Operation<'run', typeof runInput, typeof runResult> =>
  defineOperation({
    name: 'run',
    title: 'Run recipe',
    summary: 'Replay a recipe, skipping steps whose inputs and options are unchanged',
    examples: ['boxwood run sample/recipe.json', 'boxwood run recipe.json --slurm --sbatch=--cpus-per-task=16'],
    mode: 'job',
    positionals: ['recipe'],
    input: runInput,
    result: runResult,
    run: async (input, context) => (await import('../recipes/replay.ts')).replayRecipe(input, find, context),
    present: ({ steps }) =>
      formatTable([
        ['Step', 'Status', 'Output'],
        ...steps.map((step) => [
          step.operation,
          step.status === 'skipped' ? 'unchanged' : step.status,
          step.path ?? '',
        ]),
      ]),
    outputs: ({ steps }) => steps.flatMap(({ path }) => path ?? []),
    failed: ({ steps }) => steps.some(({ status }) => status === 'failed'),
  });

/** A recipe's steps are operations of the table that holds this one, so the table says how to find them. */
export function recipeOperations(find: FindOperation): readonly [typeof sample, ReturnType<typeof defineRun>] {
  return [sample, defineRun(find)];
}
