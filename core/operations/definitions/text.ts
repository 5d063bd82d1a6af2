import * as z from 'zod';
import { formatRange } from '../../base/histogram.ts';
import { formatPassedOver } from '../../base/passed-over.ts';
import { counted, formatBytes, formatFacts } from '../../base/wording.ts';
import { sampleChoiceFields } from '../dataset-fields.ts';
import { datasetAmong } from '../dataset-vector-fields.ts';
import { formatMatchCounts, formatRenamed } from '../../data/images/match-ways.ts';
import { USUAL_BOX_COUNT, USUAL_TOKEN_BUDGET } from '../../data/plans/usual-limits.ts';
import { TEXT_NOUNS } from '../../data/text/tasks.ts';
import {
  ADVANCED,
  buildFields,
  common,
  field,
  IMAGE_DB,
  INPUT_FILE,
  outputFile,
  outputFolder,
  path,
  paths,
  TEXT_DB,
} from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { sourceFields } from '../source-fields.ts';
import { prefixField, variantFields } from '../variant-fields.ts';
import { preview } from './text-preview.ts';

const build = defineOperation({
  name: 'text build',
  title: 'Build text DB',
  summary: 'Build a text DB from captions, questions or other annotations',
  examples: [
    'boxwood text build captions_val2014.json --out txt_db/coco_val.db --images img_db/coco_val2014',
    'boxwood text build questions.json annotations.json --answers ans2label.json --out txt_db/vqa_train.db',
    'boxwood text build pets --where "problem IS NULL" --out txt_db/pets.db',
    'boxwood text build photos.csv --text-field description --image-field file --out txt_db/photos.db',
  ],
  mode: 'job',
  datasetUse: 'choice',
  positionals: ['files'],
  input: z.object({
    files: field(
      paths,
      'COCO, Karpathy, Flickr, Conceptual Captions, VQA, NLVR2, SNLI-VE or RefCOCO files, any table, or a dataset',
      {
        role: 'input',
        pick: 'file',
        label: 'Annotations',
        accepts: ['annotations', 'dataset'],
      },
    ),
    out: outputFolder('The text DB, by convention NAME.db', 'txt_db/{input}.db'),
    images: field(
      path.optional(),
      'The image DB in which to find each image; a text without one is a bad item',
      IMAGE_DB,
    ),
    tokenizer: field(path.default('bert-base-cased'), "A model's name, a vocab.txt or a tokenizer.json", {
      role: 'input-or-name',
      pick: 'file',
      valueName: 'NAME|FILE',
    }),
    answers: field(path.optional(), 'For VQA: the table from answer to label, with which each record gets a target', {
      ...INPUT_FILE,
      label: 'Answer table',
    }),
    ...sampleChoiceFields,
    ...sourceFields,
    split: field(
      z.string().min(1).optional(),
      'The splits to take from a file that has several, such as train,restval; else the COCO split of the images, such as val2014',
      ADVANCED,
    ),
    prefix: prefixField,
    ...variantFields(true),
    ...buildFields,
  }),
  async run(input, context) {
    await datasetAmong(input.files, input);
    const { buildTextDb } = await import('../../data/text/build.ts');
    return buildTextDb(input, context);
  },
  present: (result) =>
    formatFacts([
      ['Text DB', result.path],
      ['Holds', `${counted(result.count, TEXT_NOUNS[result.task])}, ${formatBytes(result.bytes)}`],
      ['Tokens', formatRange(result.tokens)],
      ['Images found', result.matched && formatMatchCounts(result.matched)],
      ['Longer keys', formatRenamed(result.renamed)],
      ['Passed over', formatPassedOver(result.passedOver)],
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

const exportTable = defineOperation({
  name: 'text export',
  title: 'Export texts as CSV',
  summary: "Write a text DB's ids, images, lengths and texts as a CSV file for a spreadsheet",
  examples: ['boxwood text export captions.db --out captions.csv'],
  mode: 'job',
  positionals: ['text'],
  input: z.object({
    text: field(path, 'The text DB', { ...TEXT_DB, valueName: 'DB' }),
    out: outputFile('The CSV file', 'captions.csv'),
    force: common.force,
  }),
  run: async (input, context) => (await import('../../data/text/export-table.ts')).exportTable(input, context),
  present: (result) =>
    formatFacts([
      ['Wrote', result.path],
      ['Holds', `${counted(result.count, 'text')}, ${formatBytes(result.bytes)}`],
    ]),
});

export const textOperations = [build, preview, exportTable] as const;
