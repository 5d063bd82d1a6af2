import * as z from 'zod';
import type { Context } from '../../base/context.ts';
import { counted, formatTable } from '../../base/wording.ts';
import { slurmFields } from '../cluster-fields.ts';
import { common, field, flag, outputFolder, path, positiveInteger } from '../fields.ts';
import { defineOperation } from '../operation.ts';

const sample = defineOperation({
  name: 'sample',
  title: 'Write the sample',
  summary: 'Write a synthetic sample, and the recipe that builds it',
  examples: ['boxwood sample --out sample'],
  mode: 'job',
  input: z.object({
    out: outputFolder('Where the sample goes'),
    count: field(positiveInteger.default(200), 'How many scenes to draw', { label: 'Scenes' }),
    seed: common.seed,
    force: common.force,
    threads: common.threads,
  }),
  result: z.object({ folder: z.string(), recipe: z.string(), count: z.number() }),
  run: async (input, context) => (await import('../../sample/write-sample.ts')).writeSample(input, context),
  present: ({ folder, count }) => `Drew ${counted(count, 'synthetic scene')}, with features and captions, in ${folder}`,
  next: ({ recipe }) => [{ label: 'Build the sample', operation: 'run', input: { recipe } }],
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

const run = defineOperation({
  name: 'run',
  title: 'Run recipe',
  summary: 'Replay a recipe, skipping steps whose inputs and options are unchanged',
  examples: ['boxwood run sample/recipe.json', 'boxwood run recipe.json --slurm --sbatch=--cpus-per-task=16'],
  mode: 'job',
  positionals: ['recipe'],
  input: z.object({
    recipe: field(path, 'A JSON list of steps', { role: 'input', pick: 'file', valueName: 'RECIPE' }),
    force: flag('Run every step, and replace outputs that this recipe did not make', { advanced: true }),
    ...slurmFields,
    threads: common.threads,
  }),
  result: runResult,
  // The return type is spelled out because replaying refers back to the table that holds this operation.
  run: async (input, context: Context): Promise<z.input<typeof runResult>> =>
    (await import('../recipes/replay.ts')).replayRecipe(input, context),
  present: ({ steps }) =>
    formatTable([
      ['Step', 'Status', 'Output'],
      ...steps.map((step) => [step.operation, step.status === 'skipped' ? 'unchanged' : step.status, step.path ?? '']),
    ]),
  failed: ({ steps }) => steps.some(({ status }) => status === 'failed'),
});

export const recipeOperations = [sample, run] as const;
