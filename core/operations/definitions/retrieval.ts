import * as z from 'zod';
import { datasetAmong, datasetVectorFields, modalityIn } from '../dataset-vector-fields.ts';
import { owningDatasetField, refuseForDataset } from '../dataset-vector-fields.ts';
import { counted, formatFacts, formatTable } from '../../base/wording.ts';
import { duplicateFacts, evaluationFacts, negativeFacts } from '../../tools/retrieval/wording.ts';
import { ADVANCED, buildFields, common, field, optionalOutput, outputFolder, path } from '../fields.ts';
import { positiveInteger, TEXT_DB } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { deviceField, idsField, layoutFields, metricChoice, mixModelsField, nameField } from '../vector-fields.ts';

const PAIRS_SHOWN = 20;
const METRIC_HELP = 'Inner product, cosine, or squared distance';

const splitFields = {
  text: field(path, 'The text DB that pairs texts with images', TEXT_DB),
  textVectors: field(path, "A vector for each text: by id, or in the text DB's order", {
    role: 'input',
    accepts: ['vectors'],
  }),
  imageVectors: field(path, 'A vector for each image: by key, or in the order in which texts first name them', {
    role: 'input',
    accepts: ['vectors', 'image-db'],
  }),
  metric: field(metricChoice.default('ip'), METRIC_HELP),
  textIds: idsField('text vector'),
  imageIds: idsField('image vector'),
  encoding: common.encoding,
  textColumn: nameField('The array with the text vectors, where a file has several'),
  imageColumn: nameField('The array with the image vectors, where a file has several'),
  mixModels: mixModelsField,
  device: deviceField,
  force: common.force,
  threads: common.threads,
};

const evaluate = defineOperation({
  name: 'retrieval eval',
  title: 'Score retrieval',
  summary: 'Measure R@1, 5 and 10 from texts to images and from images to texts',
  examples: [
    'boxwood retrieval eval --text txt_db/val.db --text-vectors captions.npy --image-vectors images.npy --out scores',
  ],
  mode: 'job',
  input: z.object({
    ...splitFields,
    out: optionalOutput('folder', "Keeps each query's rank and best hits, for browsing", 'scores'),
  }),
  run: async (input, context) => (await import('../../tools/retrieval/evaluate.ts')).evaluateRetrieval(input, context),
  present: (result) => formatFacts([...evaluationFacts(result), ['Saved', result.path]]),
  next: (_, { text, textVectors, imageVectors, metric, textIds, imageIds, textColumn, imageColumn, mixModels }) => [
    {
      label: 'Mine hard negatives',
      operation: 'retrieval mine',
      input: { text, textVectors, imageVectors, metric, textIds, imageIds, textColumn, imageColumn, mixModels },
    },
  ],
});

const mine = defineOperation({
  name: 'retrieval mine',
  title: 'Mine hard negatives',
  summary: 'Find the closest wrong images for each text, and the closest wrong texts for each image',
  examples: [
    'boxwood retrieval mine --text txt_db/train.db --text-vectors captions --image-vectors images --out results_train',
  ],
  mode: 'job',
  input: z.object({
    ...splitFields,
    out: outputFolder('The folder for txt2hardimgs_rank0.json and img2hardtxts.json', 'results_train'),
    negatives: field(positiveInteger.max(1000).default(20), 'Negatives for each text and each image'),
    pick: field(
      z.enum(['hardest', 'sample']).default('hardest'),
      'The closest, or a random draw among the closest, as in LightningDOT',
    ),
    seed: common.seed,
  }),
  run: async (input, context) => (await import('../../tools/retrieval/mine.ts')).mineNegatives(input, context),
  present: (result) => formatFacts([['Negatives', result.path], ...negativeFacts(result)]),
  next: (result) => [{ label: 'Export', operation: 'export', input: { paths: [result.path] } }],
});

const duplicates = defineOperation({
  name: 'retrieval duplicates',
  title: 'Find duplicates',
  summary: 'Find near duplicates within a set of vectors, or leaks from one set into another',
  examples: [
    'boxwood retrieval duplicates img_db/train --threshold 0.98 --out duplicates',
    'boxwood retrieval duplicates pets --of photos',
    'boxwood retrieval duplicates val.npy train.npy',
  ],
  mode: 'job',
  datasetUse: 'changes',
  positionals: ['source', 'against'],
  input: z.object({
    source: field(path, 'A vector file, a store, an image DB, or a dataset with vectors', {
      role: 'input',
      valueName: 'SOURCE',
      label: 'Vectors',
      accepts: ['vectors', 'image-db', 'dataset'],
    }),
    against: field(path.optional(), 'A second set, to find leaks', {
      role: 'input',
      valueName: 'OTHER',
      label: 'Compare with',
      accepts: ['vectors', 'image-db', 'dataset'],
    }),
    threshold: field(z.number().optional(), 'The least score of a pair, or for l2 the most (default for cosine: 0.95)'),
    metric: field(metricChoice.default('cosine'), METRIC_HELP),
    out: optionalOutput('folder', 'Keeps the pairs, the groups and the ids to leave out', 'duplicates'),
    method: field(
      z.enum(['auto', 'exact', 'clusters']).default('auto'),
      'Compare all pairs, or only those in near clusters; auto is exact up to 100,000 vectors',
      ADVANCED,
    ),
    recall: field(z.number().gt(0).max(1).optional(), 'Use clusters, and aim to find this share of the pairs', {
      ...ADVANCED,
      defaultText: '0.99',
    }),
    sample: field(positiveInteger.optional(), 'Use clusters, and measure the recall on this many vectors', {
      ...ADVANCED,
      defaultText: '4000',
    }),
    seed: common.seed,
    ids: idsField('vector'),
    ...datasetVectorFields,
    dataset: owningDatasetField,
    againstIds: idsField('vector of the second set'),
    ...layoutFields,
    mixModels: mixModelsField,
    device: deviceField,
    ...buildFields,
  }),
  async run(input, context) {
    const { source, against } = input;
    if (await datasetAmong([source], input)) refuseForDataset(input, ['ids', 'column', 'idColumn'], source);
    if (against && (await datasetAmong([against], {}))) refuseForDataset(input, ['againstIds'], against);
    const { findSampleDuplicates } = await import('../../tools/attachments/duplicates.ts');
    return findSampleDuplicates({ ...input, modality: modalityIn(input) }, context);
  },
  next: ({ dataset, leaks }) => {
    const where = `${leaks === undefined ? 'duplicate_of' : 'leak'} IS NOT NULL`;
    return dataset ? [{ label: 'List the samples', operation: 'dataset list', input: { dataset, where } }] : [];
  },
  present(result) {
    const { dataset, duplicates = 0, leaks } = result;
    const set = `${leaks === undefined ? 'duplicate_of' : 'leak'} is set for ${counted(leaks ?? duplicates, 'sample')}`;
    const facts = formatFacts([
      ...duplicateFacts(result),
      ['Dataset', dataset && `${dataset}: ${set}`],
      ['Saved', result.path],
    ]);
    const rows = result.pairs.slice(0, PAIRS_SHOWN).map(({ a, b, score }) => [score.toFixed(4), a, b]);
    const more = result.count > PAIRS_SHOWN ? `\nThe closest ${PAIRS_SHOWN} are shown; --out keeps more.` : '';
    return rows.length > 0 ? `${facts}\n\n${formatTable([['Score', 'Id', 'Match'], ...rows])}${more}` : facts;
  },
});

export const retrievalOperations = [evaluate, mine, duplicates] as const;
