import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { plainFields } from '../../../core/data/datasets/field-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { created, samplesOf } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { jsonLines, outline, sourceFolder, sourceZip } from '../../support/sample-sources.ts';

const PHOTOS = { 'a.jpg': true, 'b.jpg': true };

/** Of the first of the files. */
function createdFrom(files, flags) {
  return created([join(sourceFolder(files), Object.keys(files)[0])], flags);
}

async function textsOf({ out }, row = 0) {
  return (await samplesOf(out))[row].texts.map(({ id, fields }) => [id, plainFields(fields ?? new Map())]);
}

test('rows that name one photo are one sample, and a column that varies is a list', async () => {
  const table =
    'caption_id,image,caption,rating,year\n7,a.jpg,one,5,2001\n8,b.jpg,two,4,2002\n9,./a.jpg, three ,,2001\n';
  const made = await createdFrom({ 'c.csv': table, ...PHOTOS });
  expect(outline(made)).toEqual(['a.jpg | a.jpg | one | three', 'b.jpg | b.jpg | two']);
  expect(made.samples.map(({ fields: { rating, year } }) => [rating, year])).toEqual([
    [[5, null], 2001],
    [[4], 2002],
  ]);
  expect(await textsOf(made)).toMatchObject([
    ['7', { rating: 5 }],
    ['9', { rating: null }],
  ]);
});

test('a table with an id for each row has a sample for each', async () => {
  const files = { 'c.csv': 'id,image,caption\nx,a.jpg,one\ny,a.jpg,two\n', ...PHOTOS };
  expect(outline(await createdFrom(files))).toEqual(['x | a.jpg | one', 'y | a.jpg | two']);
  expect(outline(await createdFrom(files, { idField: '#' }))).toEqual(['0 | a.jpg | one', '1 | a.jpg | two']);
  const repeated = { 'c.csv': 'id,image,caption\nx,a.jpg,one\nx,a.jpg,two\n', ...PHOTOS };
  expect(outline(await createdFrom(repeated))).toEqual(['x | a.jpg | one | two']);
});

test("Flickr's token files, Karpathy's splits and nested texts keep each text's id", async () => {
  const tokens = await createdFrom({ 'f.token': 'a.jpg#0\tA dog runs .\na.jpg#1\tA dog sits .\n', ...PHOTOS });
  expect(outline(tokens)).toEqual(['a.jpg | a.jpg | A dog runs . | A dog sits .']);
  expect((await textsOf(tokens)).map(([id]) => id)).toEqual(['a.jpg#0', 'a.jpg#1']);
  const image = (filename, split, sentid) => ({
    filename,
    split,
    sentences: [{ raw: 'A dog', sentid, tokens: ['a'] }],
  });
  const files = { 'k.json': { images: [image('a.jpg', 'train', 1), image('b.jpg', 'test', 2)] }, ...PHOTOS };
  const karpathy = await createdFrom(files, { split: 'test' });
  expect(karpathy.samples).toMatchObject([
    { id: 'b.jpg', photos: ['b.jpg'], texts: ['A dog'], fields: { split: 'test' } },
  ]);
  expect(await textsOf(karpathy)).toEqual([['2', { sentid: 2, tokens: ['a'] }]]);
  const qas = [
    { qa_id: 1, question: 'Who is it?', answer: 'Me' },
    { qa_id: 2, question: 'Why so?', answer: 'So' },
  ];
  const nested = await createdFrom({
    'q.jsonl': jsonLines([
      { image: 'a.jpg', qas },
      { image: 'b.jpg', qas: [] },
    ]),
    ...PHOTOS,
  });
  expect(await textsOf(nested)).toMatchObject([
    ['1', { answer: 'Me' }],
    ['2', { answer: 'So' }],
  ]);
});

test('photos without texts, and texts with only addresses', async () => {
  const labels = await createdFrom({ 'l.csv': 'file,label\na.jpg,3\nb.jpg,4\n', ...PHOTOS });
  expect(labels.samples).toMatchObject([{ id: 'a.jpg', texts: [], fields: { label: 3 } }, { photos: ['b.jpg'] }]);
  const files = { 'u.tsv': 'a dog runs\thttp://a.test/a.jpg\na cat sits\thttp://a.test/b.jpg\n', ...PHOTOS };
  const remote = await createdFrom(files);
  expect(outline(remote)).toEqual(['0 | missing | a dog runs', '1 | missing | a cat sits']);
  expect((await samplesOf(remote.out))[0].photos).toEqual([{ name: 'http://a.test/a.jpg' }]);
  const photos = sourceFolder({ '00000/000000001.jpg': true });
  expect(outline(await createdFrom(files, { photos }))[1]).toBe('1 | 00000/000000001.jpg | a cat sits');
});

test('the photo folder is given, among the sources, or near the file', async () => {
  const table = 'image,caption\n1.jpg,one\n2.jpg,two\n';
  const folder = sourceFolder({ 'ann/val.csv': table, 'ann/all.csv': table, 'train/1.jpg': true, 'val/1.jpg': true });
  const [val, all, train] = ['ann/val.csv', 'ann/all.csv', 'train'].map((name) => join(folder, name));
  expect(outline(await created([val]))[0]).toBe('1.jpg | val/1.jpg | one');
  const unsure = await created([all]);
  expect([unsure.result.photoFolders, unsure.warnings]).toEqual([[], [expect.stringMatching(/Give it with --photos/)]]);
  expect(outline(await created([val], { photos: sourceZip({ 'top/1.jpg': true }) }))[0]).toBe(
    'top/1.jpg | top/1.jpg | one',
  );
  const among = await created([train, val]);
  expect(outline(among)).toEqual(['1.jpg | train/1.jpg | one', '2.jpg | missing | two']);
  expect(among.result).toMatchObject({ readAs: ['Annotations'], photoFolders: [train], missingPhotos: 1 });
  writeFileSync(join(train, '2.jpg'), 'late');
  const [{ photos }] = await samplesOf(among.out, { where: "id = '2.jpg'" });
  expect(String(await withDataset(among.out, 'read', (dataset) => dataset.memberReader().read(photos[0])))).toBe(
    'late',
  );
  expect(outline(await created([val], { photos: folder }))[0]).toBe('1.jpg | missing | one');
});

test('two names never share a photo by a guess', async () => {
  const table = 'image,caption\nx/c.jpg,one\ny/c.jpg,two\na.png,three\na.jpg,four\nB.JPG,five\n';
  const made = await createdFrom({ 'c.csv': table }, { photos: sourceFolder({ ...PHOTOS, 'c.jpg': true }) });
  expect(made.samples.map(({ photos }) => photos[0])).toEqual([null, null, null, 'a.jpg', 'b.jpg']);
  expect(made.warnings.join()).toMatch(/Took no file for 3 photos.*1 in other letter case/);
});

test('a path that leaves the photo folder is never read, and an absolute one only without --photos', async () => {
  const folder = sourceFolder({ 'private/x.jpg': true, 'photos/a.jpg': true });
  const table = `image,caption\na.jpg,one\n../private/x.jpg,two\n${folder}/private/x.jpg,three\n`;
  const path = join(folder, 'photos/c.csv');
  writeFileSync(path, table);
  const confined = await created([path], { photos: join(folder, 'photos') });
  expect((await samplesOf(confined.out)).map(({ photos }) => photos[0].container)).toEqual([0, undefined, undefined]);
  expect(confined.warnings.join()).toMatch(/2 photos leaves the photo folder/);
  expect((await created([path])).samples.map(({ photos }) => photos[0])).toEqual([
    'photos/a.jpg',
    null,
    'private/x.jpg',
  ]);
});

test('a folder stands for its table only if that names its photos', async () => {
  const stray = await created([sourceFolder({ 'other.csv': 'image,caption\nz.jpg,one\n', ...PHOTOS })]);
  expect(stray.result).toMatchObject({ readAs: ['Photos'], count: 2 });
  const table = 'image,caption\na.jpg,one\n';
  const some = await created([sourceFolder({ 'c.csv': table, ...PHOTOS })]);
  expect([outline(some), some.warnings]).toEqual([['a.jpg | a.jpg | one'], [expect.stringMatching(/holds 2 photos/)]]);
  const cut = await created([sourceFolder({ 'c.json': '[{"image": "a.jpg", "caption": "on', ...PHOTOS })]);
  expect(cut.warnings[0]).toMatch(/A table is not read.*c\.json/);
  const two = sourceFolder({ 'old.csv': table, 'new.csv': table, ...PHOTOS });
  expect((await failureOf(created([two]))).code).toBe('ambiguous');
  const splits = await created([
    sourceFolder({ 'train.csv': table, 'test.csv': 'image,caption\nb.jpg,two\n', ...PHOTOS }),
  ]);
  expect(splits.samples.map(({ id, fields }) => [id, fields.split])).toEqual([
    ['b.jpg', 'test'],
    ['a.jpg', 'train'],
  ]);
});

test('a flag is obeyed or refused', async () => {
  const files = { 'c.csv': 'image,caption\na.jpg,one\n', ...PHOTOS };
  for (const flags of [
    { split: 'train' },
    { perImage: 2 },
    { textField: 'x' },
    { imageField: 'x' },
    { idField: 'x' },
    { task: 're' },
  ]) {
    const { code } = await failureOf(createdFrom(files, flags));
    expect(['usage', 'missing-field', 'bad-value']).toContain(code);
  }
  const numbered = await createdFrom(
    { 'c.csv': 'p,q,r\nb.jpg,a.jpg,one\n', ...PHOTOS },
    { imageField: '2', textField: '3' },
  );
  expect(outline(numbered)).toEqual(['a.jpg | a.jpg | one']);
  const lines = await createdFrom({ 'c.txt': 'a dog runs\na dog sits\na cat runs\na cat sits\n' }, { perImage: 2 });
  expect(outline(lines)).toEqual(['0 | missing | a dog runs | a dog sits', '1 | missing | a cat runs | a cat sits']);
});

const objects = (name, bbox, image = 0) => ({
  images: [{ id: 0, file_name: name }],
  annotations: [{ id: 1, image_id: image, bbox, category_id: 3 }],
  categories: [{ id: 3, name: `thing ${bbox[0]}` }],
});

test('COCO files that each count their images from 0 stay apart', async () => {
  const [train, valid] = [objects('a.jpg', [1, 2, 3, 4]), objects('a.jpg', [5, 6, 7, 8])];
  const files = {
    'train/_annotations.coco.json': train,
    'valid/_annotations.coco.json': valid,
    'train/a.jpg': true,
    'valid/a.jpg': true,
  };
  const made = await created([sourceFolder(files)]);
  expect(outline(made)).toEqual(['0 | train/a.jpg', '0~2 | valid/a.jpg']);
  expect(
    (await samplesOf(made.out)).map(({ boxes, fields }) => [boxes.map(({ label }) => label), fields.get('split')]),
  ).toEqual([
    [['thing 1'], 'train'],
    [['thing 5'], 'validation'],
  ]);
  expect((await failureOf(createdFrom({ 'i.json': objects('a.jpg', [1, 2, 3]) }))).message).toMatch(
    /is not x, y, width/,
  );
  expect((await failureOf(createdFrom({ 'i.json': objects('a.jpg', [1, 2, 3, 4], 9) }))).message).toMatch(
    /9, is not among/,
  );
  expect(outline(await createdFrom({ 'i.json': { images: train.images }, ...PHOTOS }))).toEqual(['0 | a.jpg']);
});

test("VQA's questions are grouped by photo with their answers, and RefCOCO keeps its splits", async () => {
  const questions = [1, 2].map((id) => ({ question_id: id, image_id: 42, question: `Q${id}?` }));
  const annotations = [1, 2].map((id) => ({ question_id: id, image_id: 42, answers: [{ answer: `A${id}` }] }));
  const photo = 'val2014/COCO_val2014_000000000042.jpg';
  const folder = sourceFolder({ 'q_val2014.json': { questions }, 'a_val2014.json': { annotations }, [photo]: true });
  const vqa = await created([folder]);
  expect([outline(vqa), vqa.warnings]).toEqual([[`42 | ${photo} | Q1? | Q2?`], []]);
  expect(await textsOf(vqa)).toEqual([
    ['1', { question_id: 1, image_id: 42, question: 'Q1?', answers: [{ answer: 'A1' }] }],
    ['2', { question_id: 2, image_id: 42, question: 'Q2?', answers: [{ answer: 'A2' }] }],
  ]);

  const refs = [{ ref_id: 0, ann_id: 1, image_id: 42, split: 'testA', sentences: [{ sent_id: 5, sent: 'left dog' }] }];
  const instances = { ...objects('x.jpg', [1, 2, 3, 4], 42), images: [{ id: 42, file_name: 'x.jpg' }] };
  const referring = await created([sourceFolder({ 'refs.json': refs, 'instances.json': instances })], {
    photos: folder,
  });
  expect(referring.samples).toMatchObject([
    { id: '42', photos: [photo], texts: ['left dog'], fields: { split: 'testA', bbox: [1, 2, 3, 4] } },
  ]);
});

test('the real COCO files have the images, captions and boxes that pycocotools gives', async (context) => {
  const folder = realData(context, 'coco-val2017-tiny');
  const expected = python(context)(
    `
    from pycocotools.coco import COCO
    captions, objects = COCO(), COCO(args['folder'] + '/instances_val2017.json')
    captions.dataset = json.load(open(args['folder'] + '/captions_val2017.json'))
    del captions.dataset['categories']  # With these, pycocotools expects each caption to have one.
    captions.createIndex()
    result = [dict(id=str(id), fields={k: v for k, v in image.items() if k != 'id'},
        texts=[[str(a['id']), a['caption']] for a in captions.imgToAnns[id]],
        boxes=[[objects.cats[a['category_id']]['name'], *a['bbox']] for a in objects.imgToAnns[id]])
        for id, image in captions.imgs.items()]`,
    { folder },
  );
  const made = await created([folder]);
  const found = (await samplesOf(made.out)).map(({ id, fields, texts, boxes }) => ({
    id,
    fields: plainFields(fields),
    texts: texts.map((text) => [text.id, text.text]),
    boxes: boxes.map(({ label, x, y, width, height }) => [label, x, y, width, height]),
  }));
  expect(found).toEqual(expected);
  const paths = expected.map(({ fields }) => join(folder, 'images', fields.file_name));
  expect(made.samples.map(({ photos }) => photos[0])).toEqual(
    paths.map((path) => (existsSync(path) ? readFileSync(path, 'latin1') : null)),
  );
  expect(await runOperation('inspect', { path: folder })).toMatchObject({ kind: 'samples', count: 50, textCount: 250 });
});

test.for([
  ['flickr30k-captions', { count: 1000, photoCount: 1000, textCount: 5000 }],
  ['nlvr2', { count: 6982, photoCount: 13964, textCount: 6982 }],
])('the real %s', async ([name, counts], context) => {
  expect((await created([realData(context, name)])).result).toMatchObject(counts);
});
