import * as z from 'zod';
import { presentCheck, presentDiff } from '../../tools/checking/present.ts';
import { TASK_NAMES } from '../../tools/checking/tasks.ts';
import { sampleChoiceFields } from '../dataset-fields.ts';
import { ANY_DB, common, field, flag, path, paths } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { variantFields } from '../variant-fields.ts';

const check = defineOperation({
  name: 'check',
  title: 'Check datasets',
  summary: 'Check datasets and databases, alone and against each other, and say how to fix what is wrong',
  examples: [
    'boxwood check pets --where "problem IS NULL"',
    'boxwood check img_db/coco_val2014 txt_db/coco_val.db',
    'boxwood check img_db/coco_train2014 txt_db/vqa_train.db --for vqa',
    'boxwood check txt_db/vqa_train.db --repair',
  ],
  mode: 'job',
  positionals: ['paths'],
  input: z.object({
    paths: field(paths, 'Datasets, image DBs, text DBs or folders of them; also indexes, plans and packages', {
      role: 'input',
      label: 'Datasets',
      accepts: ['dataset', 'image-db', 'text-db', 'index', 'plan', 'package'],
    }),
    ...sampleChoiceFields,
    for: field(z.enum(TASK_NAMES).optional(), "Also say whether this task of UNITER's can train on the DBs", {
      label: 'Training task',
    }),
    repair: flag('Rebuild wrong side files from the records, and keep the old ones', { label: 'Repair side files' }),
    tokenizer: field(z.string().min(1).optional(), 'With --repair: the tokenizer from which to rebuild meta.json', {
      role: 'input-or-name',
      valueName: 'NAME',
      advanced: true,
    }),
    threads: common.threads,
  }),
  run: async (input, context) => (await import('../../tools/checking/check.ts')).checkPaths(input, context),
  present: presentCheck,
  next({ problems }, { repair }) {
    const paths = [...new Set(problems.filter(({ repairable }) => repairable).map((problem) => problem.path))];
    if (repair || paths.length === 0) return [];
    return [{ label: 'Repair the side files', operation: 'check', input: { paths, repair: true } }];
  },
  failed: ({ ok }) => !ok,
});

const diff = defineOperation({
  name: 'diff',
  title: 'Compare DBs',
  summary: 'Compare two databases by their decoded records',
  examples: ['boxwood diff txt_db/vqa_old.db txt_db/vqa_new.db', 'boxwood diff theirs/coco ours/coco --num-bb 36'],
  mode: 'job',
  positionals: ['a', 'b'],
  input: z.object({
    a: field(path, 'An image DB or a text DB', { ...ANY_DB, label: 'First DB', valueName: 'A' }),
    b: field(path, 'Another of the same kind; what only this one holds counts as added', {
      ...ANY_DB,
      label: 'Second DB',
      valueName: 'B',
    }),
    ...variantFields(true),
    threads: common.threads,
  }),
  run: async (input, context) => (await import('../../tools/checking/diff.ts')).diffDatabases(input, context),
  present: presentDiff,
  failed: ({ equal }) => !equal,
});

export const healthOperations = [check, diff] as const;
