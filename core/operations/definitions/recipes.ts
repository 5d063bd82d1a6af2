import * as z from 'zod';
import { counted, formatTable } from '../../base/wording.ts';
import { slurmFields } from '../cluster-fields.ts';
import { ADVANCED, common, field, flag, INPUT_FILE, outputFolder, path, positiveInteger } from '../fields.ts';
import { defineOperation, operationNamed, type LoadOperations } from '../operation.ts';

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
  run: async (input, context) => (await import('../../tools/sample/write-sample.ts')).writeSample(input, context),
  present: ({ folder, count }) => `Drew ${counted(count, 'synthetic scene')}, with features and captions, in ${folder}`,
  next: ({ recipe }) => [{ label: 'Build the sample', operation: 'run', input: { recipe } }],
});

export const recipeOperations = (loadOperations: LoadOperations) =>
  [
    sample,
    defineOperation({
      name: 'run',
      title: 'Run recipe',
      summary: 'Replay a recipe, skipping steps whose inputs and options are unchanged',
      examples: ['boxwood run sample/recipe.json', 'boxwood run recipe.json --slurm --sbatch=--cpus-per-task=16'],
      mode: 'job',
      positionals: ['recipe'],
      input: z.object({
        recipe: field(path, 'A JSON list of steps', { ...INPUT_FILE, valueName: 'RECIPE' }),
        force: flag('Run every step, and replace outputs that this recipe did not make', ADVANCED),
        ...slurmFields,
        threads: common.threads,
      }),
      async run(input, context) {
        const operations = await loadOperations();
        const { replayRecipe } = await import('../recipes/replay.ts');
        return replayRecipe(input, (name) => operationNamed(name, operations), context);
      },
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
    }),
  ] as const;
