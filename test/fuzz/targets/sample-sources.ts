// The tables, conversations and annotations from which datasets are made.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runOperation } from '../../../core/operations/run.ts';
import { damagedFiles } from '../target.ts';
import { inspect, json, lines, samplesOf, scratchOutput } from './samples.ts';

const PHOTO = { type: 'image_url', image_url: { url: 'a.jpg' } };
const TURNS = [
  { from: 'human', value: '<image> Who?' },
  { from: 'gpt', value: 'A dog', weight: 1 },
];
const COCO = {
  images: [
    { id: 1, file_name: 'a.jpg', width: 4 },
    { id: 2, coco_url: 'http://a.test/b.jpg' },
  ],
  annotations: [{ id: 1, image_id: 1, bbox: [0, 1, 2, 3.5], category_id: 3, caption: 'a dog' }],
  categories: [{ id: 3, name: 'dog' }],
};
const FILES = {
  'imagefolder/metadata.csv': lines(['file_name,text,rating', 'a.jpg,a dog,5', 'b/c.jpg,"a, cat",']),
  'lists/metadata.jsonl': lines([
    json({ file_names: ['a.jpg', null], text: 'a' }),
    json({ file_names: [], text: null }),
  ]),
  'llava/rows.json': json([{ id: 1, image: 'a.jpg', conversations: TURNS }, { conversations: TURNS }], 1),
  'parts/rows.jsonl': lines(Array(2).fill(json({ messages: [{ role: 'user', content: [PHOTO, { text: 'Who?' }] }] }))),
  'coco/rows.json': json(COCO, 1),
  'grouped/rows.csv': lines([
    'caption_id,image,caption,rating',
    '1,a.jpg,a dog,5',
    '2,a.jpg,a pet,',
    '3,A.png,a cat,2',
  ]),
  'vqa/q.json': json({ questions: [1, 2].map((id) => ({ question_id: id, image_id: 4, question: 'Who?' })) }),
};

const create = (folder, source, flags) =>
  runOperation('dataset create', { sources: [source], ...flags, ...scratchOutput(folder) });

export const sampleSourceTargets = {
  'sample-tables': damagedFiles((folder) => {
    for (const name of Object.keys(FILES)) {
      mkdirSync(join(folder, dirname(name)));
      writeFileSync(join(folder, dirname(name), 'a.jpg'), 'photo');
    }
    const reads = [
      (path) => inspect(dirname(path)),
      (path) => create(folder, path),
      (path) => create(folder, path, { photos: dirname(path), skipBad: true }),
    ];
    return samplesOf(FILES, { reads });
  }),

  'photo-parquet': damagedFiles(async (folder) => {
    const [source, dataset, out] = ['coco', 'dataset', 'hub'].map((name) => join(folder, name));
    mkdirSync(source);
    for (const name of ['a.jpg', 'b.jpg']) writeFileSync(join(source, name), 'photo');
    writeFileSync(join(source, 'rows.json'), json(COCO));
    await runOperation('dataset create', { sources: [source], out: dataset });
    await runOperation('dataset export', { dataset, format: 'parquet', out });
    return [{ name: 'hub/train-00000-of-00001.parquet', reads: [() => inspect(out), (path) => create(folder, path)] }];
  }),
};
