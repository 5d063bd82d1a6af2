import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TextDb } from '../../../core/data/text/text-db.ts';
import { workspace } from '../../support/colour-dataset.ts';
import { makeDataset } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { jsonLines, sourceFolder } from '../../support/sample-sources.ts';
import { cocoCaptions, writeJson, writeVocabulary } from '../../support/texts.ts';

function recordsOf(path) {
  const db = new TextDb(path);
  const records = Object.fromEntries(db.ids.map((id) => [id, db.read(id)]));
  db.close();
  return records;
}

async function build(samples, options = {}) {
  const { folder, at, run, warnings } = workspace();
  const dataset = await makeDataset(samples, { out: at('set') });
  const images = options.images && (await makeImageDb(folder)).path;
  const input = { files: [dataset], tokenizer: writeVocabulary(at('vocab.txt')), out: at('db'), ...options, images };
  const result = await run('text build', input);
  return { result, records: recordsOf(at('db')), warnings, inspected: await run('inspect', { path: dataset }) };
}

const sample = (id, photo, ...texts) => ({ id, photos: [{ name: photo }], texts });

test("the chosen samples' texts get their text ids and their images' keys, and the DB is attached", async () => {
  const samples = [
    sample('a', 'train2014/COCO_train2014_000000000001.jpg', 'A dog', { id: '7', text: 'A cat' }),
    sample('b', 'train2017/000000000002.jpg', 'A bird'),
    sample('c', 'absent.jpg', 'A tree'),
    sample('d', 'silent.jpg'),
  ];
  const { result, records, warnings, inspected } = await build(samples, { where: "id != 'c'", images: true });
  expect(result).toMatchObject({ count: 3, matched: { name: 1, cocoSplit: 1 } });
  expect(records).toMatchObject({
    'a#0': { caption: 'A dog', toked_caption: ['A', 'dog'], img_fname: 'coco_train2014_000000000001.npz' },
    7: { caption: 'A cat' },
    b: { img_fname: 'coco_train2014_000000000002.npz' },
  });
  expect(warnings).toEqual([expect.stringMatching(/1 sample without a text/)]);
  expect(inspected.attachments).toMatchObject([{ kind: 'text-db', where: "id != 'c'", stale: undefined }]);
  expect(await failureOf(build(samples, { images: true }))).toMatchObject({ code: 'missing-image' });
});

test('without an image DB, different photos never share a key', async () => {
  const shard = (id, offset) => ({ id, photos: [{ name: 'x.jpg', offset }], texts: ['A'] });
  const samples = [sample('a', 'cats/001.jpg', 'A'), sample('b', 'dogs/001.jpg', 'A'), sample('c', '002.jpg', 'A')];
  const { result, records } = await build([...samples, shard('d', 1), shard('e', 2)], { skipBad: true });
  expect(Object.values(records).map(({ img_fname }) => img_fname)).toEqual(['cats~001.npz', 'dogs~001.npz', '002.npz']);
  expect(result.skipped.map(({ item }) => item)).toEqual(['d', 'e']);
});

test('questions get their targets from --answers', async () => {
  const { at } = workspace();
  const answers = writeJson(at('ans2label.json'), { blue: 0, red: 1 });
  const question = { id: '5', text: 'A dog?', fields: new Map([['answers', ['red', 'red', 'red', 'red']]]) };
  const { records } = await build([sample('a', 'dog.jpg', question)], { task: 'vqa', answers });
  expect(records[5]).toMatchObject({ question: 'A dog?', target: { labels: [1], scores: [1] }, img_fname: 'dog.npz' });
});

test('a conversation and the flags for files are refused', async () => {
  const talk = sample('a', 'dog.jpg', { role: 'human', text: 'A dog?' });
  expect((await failureOf(build([talk]))).message).toMatch(/conversation/);
  expect((await failureOf(build([talk], { textField: 'x' }))).message).toMatch(/--text-field does not apply/);
});

function coco2017() {
  const { images, annotations } = cocoCaptions();
  for (const image of images) image.file_name = image.file_name.replace('COCO_train2014_', '');
  return { images, annotations };
}

const question = (id, image) => ({ image_id: image, question: 'A dog?', question_id: id });
const answer = (id, image) => ({ question_id: id, image_id: image, answers: [{ answer: 'red' }, { answer: 'blue' }] });

test.each([
  ['coco_val2017_000000000001.npz', { 'captions_val2017.json': coco2017() }],
  [
    'coco_val2014_000000000009.npz',
    {
      'q.json': { questions: [question(1, 9), question(2, 8), question(3, 9)] },
      'a.json': { annotations: [answer(1, 9), answer(2, 8), answer(3, 9)] },
    },
  ],
  [
    'nlvr2_dev-8-0-img0.npz',
    { 'dev.json': jsonLines([{ identifier: 'dev-8-0-1', sentence: 'A dog', label: 'True' }]) },
  ],
  [
    'flickr30k_000000000012.npz',
    {
      've.jsonl': jsonLines(
        ['p', 'q'].map((pairID) => ({ pairID, Flickr30K_ID: '12', sentence2: 'A dog', gold_label: 'neutral' })),
      ),
    },
  ],
  [
    'gcc_val_000000000000.npz',
    {
      'Validation_GCC-1.1.0-Validation.tsv': 'a dog runs\thttp://a.example/x.jpg\na cat sits\thttp://b.example/x.jpg\n',
    },
  ],
])('a dataset of annotations, or of their DB, gives their records, with keys such as %s', async (key, contents) => {
  const { at, run } = workspace();
  const folder = sourceFolder(contents);
  const files = Object.keys(contents).map((name) => join(folder, name));
  const answers = contents['q.json'] && writeJson(at('ans2label.json'), { blue: 0, red: 1 });
  const options = { tokenizer: writeVocabulary(at('vocab.txt')), answers };
  await run('text build', { ...options, files, out: at('original') });
  await run('dataset create', { sources: files, out: at('set') });
  await run('text build', { ...options, files: [at('set')], out: at('db') });
  const records = recordsOf(at('db'));
  expect(records).toEqual(recordsOf(at('original')));
  expect(Object.values(records).flatMap(({ img_fname }) => img_fname)).toContain(key);
  await run('dataset create', { sources: [at('original')], out: at('set of the DB') });
  await run('text build', { tokenizer: options.tokenizer, files: [at('set of the DB')], out: at('again') });
  expect(recordsOf(at('again'))).toEqual(records);
});
