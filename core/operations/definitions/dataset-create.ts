import * as z from 'zod';
import { formatPassedOver } from '../../base/passed-over.ts';
import { counted, formatFacts, someOf } from '../../base/wording.ts';
import { common, field, outputFolder, path, paths } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { sourceFields } from '../source-fields.ts';

const create = defineOperation({
  name: 'dataset create',
  title: 'Create dataset',
  summary: 'Make a dataset of photos, annotations, shards, Parquet files or DBs, without copying them',
  examples: [
    'boxwood dataset create photos --out pets',
    'boxwood dataset create "cc12m/{00000..00099}.tar" --out cc12m.dataset',
    'boxwood dataset create captions_val2017.json instances_val2017.json --photos val2017 --out coco',
  ],
  mode: 'job',
  positionals: ['sources'],
  input: z.object({
    sources: field(paths, 'Folders or zips of photos, annotations, conversations, shards, Parquet files or DBs', {
      role: 'input',
      label: 'Sources',
      valueName: 'SOURCE',
      accepts: ['samples', 'annotations', 'image-db', 'text-db'],
    }),
    out: outputFolder('The dataset', 'datasets/{input}'),
    photos: field(path.optional(), 'The folder or zip with the photos that annotations, conversations or DBs name', {
      role: 'input',
      pick: 'folder',
      label: 'Photo folder',
    }),
    ...sourceFields,
    split: field(
      z.string().min(1).optional(),
      'The splits to take from a file that has several, such as train,restval',
      {
        advanced: true,
      },
    ),
    skipBad: common.skipBad,
    force: common.force,
    threads: common.threads,
  }),
  run: async (input, context) => (await import('../../tools/importing/create.ts')).createDataset(input, context),
  present: ({ path, count, readAs, photoCount, textCount, fields, photoFolders, passedOver }) =>
    formatFacts([
      ['Dataset', path],
      ['Read as', readAs.join(', ')],
      ['Holds', `${counted(count, 'sample')}, with ${counted(photoCount, 'photo')} and ${counted(textCount, 'text')}`],
      ['Photos in', someOf(photoFolders) || undefined],
      ['Fields', someOf(fields, 20) || undefined],
      ['Passed over', formatPassedOver(passedOver)],
    ]),
  next: ({ path }) => [
    { label: 'Find broken photos and duplicates', operation: 'dataset scan', input: { dataset: path } },
    { label: 'List the samples', operation: 'dataset list', input: { dataset: path } },
  ],
});

export const datasetCreateOperations = [create] as const;
