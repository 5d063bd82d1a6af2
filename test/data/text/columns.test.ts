// Which column is the image or the target, and flags that a source cannot obey.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { buildFrom } from '../../support/text-sources.ts';
import { cocoCaptions, writeJson } from '../../support/texts.ts';

const json = JSON.stringify;
const lines = (...rows) => rows.map((row) => `${json(row)}\n`).join('');
const imagesOf = async (content, options) => (await buildFrom([content], options)).records.map((row) => row.img_fname);
const keys = (prefix, ...ids) => ids.map((id) => `${prefix}_${String(id).padStart(12, '0')}.npz`);

describe('the image', () => {
  const rows = (idOf) =>
    [41, 42].map((n, id) => ({
      id,
      caption: 'A dog',
      image: `val/COCO_val2014_0000000000${n}.jpg`,
      image_id: idOf(id),
    }));
  test.each([
    ['a counter', json(rows((id) => id))],
    ['a prefixed id', json(rows((id) => `coco_4${id + 1}`))],
    ["a counter among COCO's annotations", json({ annotations: rows((id) => id) })],
  ])('is the file name, and not %s', async (_, content) => {
    expect(await imagesOf(content)).toEqual(keys('coco_val2014', 41, 42));
  });

  test('is the id where that is asked for, or the other column holds addresses', async () => {
    expect(await imagesOf(json(rows((id) => id)), { imageField: 'image_id' })).toEqual(keys('coco_val2014', 0, 1));
    expect(await imagesOf('image_id,image,text\n7,http://localhost/a.jpg,A dog\n')).toEqual(keys('coco_val2014', 7));
  });

  test('may be a video', async () => {
    expect(await imagesOf('key,video_id,sentence\nr0,video7,A dog\n')).toEqual(['video7.npz']);
  });

  test.each(['key', 'id', 'SAMPLE_ID', 'image_no', 'index', '', undefined])(
    "is a column %j that numbers it, and not the row's number",
    async (name) => {
      const header = name === undefined ? '' : `${name}\tcaption\turl\n`;
      const content = `${header}12\tA dog\thttp://localhost/a\n5\tA cat\thttp://localhost/b\n`;
      expect(await imagesOf(content, { prefix: 'cc' })).toEqual(keys('cc', 12, 5));
    },
  );

  test("is the row's number if other numbers say nothing about it", async () => {
    const content = 'width\tcaption\turl\n12\tA dog\thttp://localhost/a\n50\tA cat\thttp://localhost/b\n';
    expect(await imagesOf(content, { split: 'val' })).toEqual(keys('gcc_val', 0, 1));
  });
});

describe('a pair of images', () => {
  const row = { id: 'xx-0', caption: 'A dog', label: true };
  test.each([
    [{ right_img: '0-2.jpg', left_img: '0-1.jpg' }, undefined],
    [{ one: '0-1.jpg', two: '0-2.jpg' }, undefined],
    [{ images: ['0-1.jpg', '0-2.jpg'] }, undefined],
    [{ b: '0-2', a: '0-1' }, 'a,b'],
  ])('comes from %j', async (cells, imageField) => {
    expect(await imagesOf(lines({ ...row, ...cells }), { task: 'nlvr2', imageField })).toEqual([
      ['0-1.npz', '0-2.npz'],
    ]);
  });

  test("has UNITER's names if its files have NLVR2's", async () => {
    const images = ['dev/dev-8-0-img0.png', 'dev/dev-8-0-img1.png'];
    expect(await imagesOf(lines({ ...row, images }), { task: 'nlvr2' })).toEqual([
      ['nlvr2_dev-8-0-img0.npz', 'nlvr2_dev-8-0-img1.npz'],
    ]);
  });

  test('is not made up from any id', async () => {
    expect((await failureOf(buildFrom([lines(row)], { task: 'nlvr2' }))).message).toContain('does not name a pair');
  });
});

describe('with an answer table', () => {
  const build = (label, options) => {
    const answers = writeJson(join(tempFolder(), 'answers.json'), { no: 0, yes: 1, red: 2, blue: 3 });
    return buildFrom([lines({ image: 'a.jpg', text: 'A dog?', label })], { task: 'vqa', answers, ...options });
  };
  test.each([
    ['yes', { labels: [1], scores: [1] }],
    [
      { red: 1, green: 0.6, blue: 0.3 },
      { labels: [2, 3], scores: [1, 0.3] },
    ],
  ])('the label %j gives a target', async (label, target) => {
    expect((await build(label)).records[0].target).toEqual(target);
  });

  test.each([
    [undefined, {}, 'no column holds the target'],
    [1, {}, 'no column holds the target'],
    [{ red: 7 }, {}, 'no score from 0 to 1'],
    ['yes', { task: undefined }, '--answers does not apply to captions'],
  ])('the label %j with %j is refused', async (label, options, words) => {
    expect((await failureOf(build(label, options))).message).toContain(words);
  });
});

describe('flags', () => {
  const QUESTIONS = json({ questions: [{ question_id: 1, image_id: 9, question: 'A dog?' }] });
  const STATEMENT = { identifier: 'dev-8-0-0', sentence: 'A dog' };
  test.each([
    [QUESTIONS, { textField: 'title' }, '--text-field does not apply to VQA questions'],
    [QUESTIONS, { targetField: 'label' }, '--target-field does not apply'],
    [json(cocoCaptions()), { targetField: 'id' }, '--target-field does not apply to COCO captions'],
    ['image,text\na.jpg,A dog\n', { targetField: '#' }, '--target-field needs a column'],
    ['image,text\na.jpg,A dog\n', { task: 're' }, 'but --task is re'],
  ])('case %# is refused by a build, and is the problem of a preview', async (content, options, words) => {
    expect((await failureOf(buildFrom([content], options))).message).toContain(words);
    const file = join(tempFolder(), 'texts');
    writeFileSync(file, content);
    expect((await runOperation('text preview', { file, ...options })).problem.message).toContain(words);
  });

  test('a field that the layout uses anyway may be named', async () => {
    expect((await buildFrom([QUESTIONS], { textField: 'question' })).count).toBe(1);
  });

  test.each([
    [[lines(STATEMENT)]],
    [['A dog\thttp://localhost/a\n']],
    [['image,text\na.jpg,A dog\n', 'image,text,split\nb.jpg,A cat,test\n']],
  ])('--split is refused where it can neither choose nor name, as in %j', async (contents) => {
    expect((await failureOf(buildFrom(contents, { split: 'test' }))).message).toContain('nothing to choose from');
  });

  test('--split chooses among statements', async () => {
    const rows = lines({ ...STATEMENT, split: 'dev' }, { ...STATEMENT, identifier: 'test1-1-0-0', split: 'test' });
    expect(await buildFrom([rows], { split: 'test' })).toMatchObject({
      records: [{ identifier: 'test1-1-0-0' }],
      passedOver: [{ cause: 'of the split "dev"', ranges: [[1, 1]] }],
    });
  });
});
