// The commands that join a dataset with DBs, vectors and indexes.
import * as z from 'zod';
import { counted, formatCount, formatFacts } from '../../base/wording.ts';
import { ID_WAYS } from '../../data/datasets/id-ways.ts';
import type { SideRequest } from '../../tools/attachments/score-sides.ts';
import type { ScoredSide } from '../../tools/attachments/score.ts';
import { formatIdMatch } from '../../tools/attachments/wording.ts';
import { datasetField, sampleChoiceFields } from '../dataset-fields.ts';
import { modalityIn, ofField } from '../dataset-vector-fields.ts';
import { common, field, path, paths } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import type { NextStep } from '../spec.ts';
import { variantFields } from '../variant-fields.ts';
import { idsField, layoutFields, mixModelsField, modelDeviceField, nameField } from '../vector-fields.ts';

function idsAreField(whose: string): z.ZodOptional<z.ZodEnum<{ [Way in (typeof ID_WAYS)[number]]: Way }>> {
  return field(z.enum(ID_WAYS).optional(), `What ${whose} stand for (default: the one way that fits)`, {
    advanced: true,
  });
}

const attach = defineOperation({
  name: 'dataset attach',
  title: 'Attach to dataset',
  summary: "Link existing DBs, vectors, indexes, maps or plans to a dataset's samples",
  examples: [
    'boxwood dataset attach coco img_db/coco_val2014 txt_db/coco_val.db',
    'boxwood dataset attach pets stores/photos --of photos',
  ],
  mode: 'job',
  inPlace: true,
  positionals: ['dataset', 'paths'],
  input: z.object({
    dataset: datasetField,
    paths: field(paths, 'Image DBs, text DBs, vectors, indexes, maps or plans', {
      role: 'input',
      label: 'Attach',
      accepts: ['image-db', 'text-db', 'vectors', 'index', 'map', 'plan'],
    }),
    of: ofField('What the vectors were made from, where they do not say'),
    idsAre: idsAreField('the ids'),
    ...layoutFields,
    ...variantFields(true),
  }),
  run: async (input, context) =>
    (await import('../../tools/attachments/attach.ts')).attachPaths({ ...input, modality: modalityIn(input) }, context),
  present: ({ attached, total }) =>
    attached
      .map((one) =>
        formatFacts([
          ['Attached', `${one.path} (${one.kind})`],
          ['Matched', formatIdMatch(one)],
          ['Covers', `${formatCount(one.samples)} of ${counted(total, 'sample')}`],
        ]),
      )
      .join('\n\n'),
  next: ({ path, attached }) =>
    attached
      .slice(0, 1)
      .flatMap((one): NextStep[] =>
        one.kind === 'vectors'
          ? [{ label: 'Build index', operation: 'index build', input: { sources: [path], vectors: one.path } }]
          : [{ label: 'Inspect', operation: 'inspect', input: { path } }],
      ),
});

const detach = defineOperation({
  name: 'dataset detach',
  title: 'Detach from dataset',
  summary: 'Make a dataset forget what is attached; no file is deleted',
  examples: ['boxwood dataset detach pets stores/photos'],
  mode: 'query',
  inPlace: true,
  positionals: ['dataset', 'paths'],
  input: z.object({
    dataset: datasetField,
    paths: field(paths, 'What to detach, even if it is gone', { role: 'input', asGiven: true, label: 'Detach' }),
  }),
  run: async (input, context) => (await import('../../tools/attachments/attach.ts')).detachPaths(input, context),
  present: ({ detached }) => formatFacts([['Detached', detached.join('\n')]]),
});

function vectorsField(noun: string): z.ZodOptional<z.ZodString> {
  return field(path.optional(), `Vectors of the ${noun}, in any format (default: the attached ones)`, {
    role: 'input',
    accepts: ['vectors'],
  });
}

const score = defineOperation({
  name: 'dataset score',
  title: 'Score pairs',
  summary: 'Set the field "score": the cosine of each sample\'s text and photo, or the mean over its pairs',
  examples: [
    'boxwood dataset score pets --model Xenova/clip-vit-base-patch32',
    'boxwood dataset score pets --text-vectors stores/captions --image-vectors stores/photos',
  ],
  mode: 'job',
  inPlace: true,
  positionals: ['dataset'],
  input: z.object({
    dataset: datasetField,
    textVectors: vectorsField('texts'),
    imageVectors: vectorsField('photos'),
    model: field(path.optional(), 'In place of vectors: a model such as CLIP, on the Hugging Face hub or in a folder', {
      role: 'input-or-name',
      valueName: 'NAME',
    }),
    ...sampleChoiceFields,
    textIds: idsField('text vector'),
    imageIds: idsField('image vector'),
    textIdsAre: idsAreField("the text vectors' ids"),
    imageIdsAre: idsAreField("the image vectors' ids"),
    textColumn: nameField('The column or array of the text vectors, where a file has several'),
    imageColumn: nameField('The same for the image vectors'),
    idColumn: layoutFields.idColumn,
    encoding: common.encoding,
    mixModels: mixModelsField,
    device: modelDeviceField,
    skipBad: common.skipBad,
    threads: common.threads,
  }),
  async run(input, context) {
    const side = (modality: 'text' | 'image'): SideRequest => ({
      vectors: input[`${modality}Vectors`],
      ids: input[`${modality}Ids`],
      idsAre: input[`${modality}IdsAre`],
      column: input[`${modality}Column`],
      idColumn: input.idColumn,
    });
    const { scoreDataset } = await import('../../tools/attachments/score.ts');
    return scoreDataset({ ...input, text: side('text'), image: side('image') }, context);
  },
  present({ count, total, averaged, scores: { min, median, max }, textVectors, imageVectors, device }, { model }) {
    const side = (one: ScoredSide): string | undefined => one.path && `${one.path}\n${formatIdMatch(one)}`;
    return formatFacts([
      ['Scored', `${formatCount(count)} of ${counted(total, 'sample')}`],
      ['Cosine', `${min.toFixed(4)} to ${max.toFixed(4)}, median ${median.toFixed(4)}`],
      ['Mean of pairs', averaged > 0 ? `${counted(averaged, 'sample')} with several texts or photos` : undefined],
      ['Model', model],
      ['Device', device],
      ['Text vectors', side(textVectors)],
      ['Image vectors', side(imageVectors)],
    ]);
  },
  next: ({ path }) => [
    { label: 'See the worst pairs', operation: 'dataset list', input: { dataset: path, sort: 'score' } },
  ],
});

export const attachmentOperations = [score, attach, detach] as const;
