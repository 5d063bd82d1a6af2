import * as z from 'zod';
import { formatRange } from '../../base/histogram.ts';
import { counted, formatBytes, formatFacts } from '../../base/wording.ts';
import { TEXT_TASKS } from '../../text/tasks.ts';
import { common, field, histogramResult, outputFolder, path, paths, skippedResult } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { variantFields } from '../variant-fields.ts';

/** What UNITER's pre-training configs use, and the box count of its fixed mode. */
const [USUAL_TOKEN_BUDGET, USUAL_BOX_COUNT] = [10240, 36];

const build = defineOperation({
  name: 'text build',
  title: 'Build text DB',
  summary: 'Build a text DB from captions or questions',
  examples: [
    'boxwood text build captions_val2014.json --out txt_db/coco_val.db --images img_db/coco_val2014',
    'boxwood text build questions.json annotations.json --answers ans2label.json --out txt_db/vqa_train.db',
  ],
  mode: 'job',
  positionals: ['files'],
  input: z.object({
    files: field(paths, 'COCO captions, or VQA questions with or without their annotations', {
      role: 'input',
      pick: 'file',
      label: 'Annotations',
      accepts: ['annotations'],
    }),
    out: outputFolder('The text DB, by convention NAME.db'),
    images: field(path.optional(), 'The image DB in which to find each image; a text without one is a bad item', {
      role: 'input',
      pick: 'folder',
      label: 'Image DB',
      accepts: ['image-db'],
    }),
    tokenizer: field(path.default('bert-base-cased'), "A model's name, a vocab.txt or a tokenizer.json", {
      role: 'input-or-name',
      pick: 'file',
      valueName: 'NAME|FILE',
    }),
    answers: field(path.optional(), 'For VQA: the table from answer to label, with which each record gets a target', {
      role: 'input',
      pick: 'file',
      label: 'Answer table',
    }),
    task: field(z.enum(TEXT_TASKS).optional(), 'What the files must hold (default: told by their content)', {
      advanced: true,
    }),
    split: field(z.string().min(1).optional(), 'The COCO split of the images, such as val2014', { advanced: true }),
    prefix: field(z.string().min(1).optional(), 'Name each image PREFIX_<12-digit id>.npz, such as coco_train2014', {
      label: 'Key prefix',
      advanced: true,
    }),
    ...variantFields(true),
    skipBad: common.skipBad,
    force: common.force,
    threads: common.threads,
  }),
  result: z.object({
    path: z.string(),
    count: z.number(),
    task: z.enum(TEXT_TASKS),
    tokens: histogramResult,
    bytes: z.number(),
    images: z.string().optional(),
    skipped: skippedResult,
  }),
  async run(input, context) {
    const { buildTextDb } = await import('../../text/build.ts');
    return buildTextDb(input, context);
  },
  present: (result) =>
    formatFacts([
      ['Text DB', result.path],
      [
        'Holds',
        `${counted(result.count, result.task === 'vqa' ? 'question' : 'caption')}, ${formatBytes(result.bytes)}`,
      ],
      ['Tokens', formatRange(result.tokens)],
    ]),
  next: ({ path, images }) => [
    {
      label: 'Plan batches',
      operation: 'buckets',
      input: {
        text: [path],
        ...(images ? { images: [images] } : { numBb: USUAL_BOX_COUNT }),
        maxTokens: USUAL_TOKEN_BUDGET,
      },
    },
    ...(images ? [{ label: 'Build an index', operation: 'index build', input: { sources: [images] } }] : []),
  ],
});

export const textOperations = [build] as const;
