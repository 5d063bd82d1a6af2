import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { ImageResolver } from '../../../core/data/text/image-resolver.ts';
import { Spool } from '../../../core/data/text/spool.ts';
import { TextDb } from '../../../core/data/text/text-db.ts';
import { normalizeAnswer } from '../../../core/data/text/vqa-answers.ts';
import { execute, runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { cocoCaptions, makeTextDb, textBuildInput } from '../../support/texts.ts';

test('records and side files are byte for byte what Python makes of the same captions', async (context) => {
  const input = textBuildInput(tempFolder());
  const annotations = [
    '{"id": 30, "image_id": 7, "caption": " A dogs.\\n", "weight": 1.0, "2": [1e3, 1099511627776], "1": null}',
    `{"caption": "A cat é ${'tree '.repeat(200)}", "image_id": 5, "id": 4}`,
    '{"id": "é\\"", "image_id": 7, "caption": "bird"}',
  ];
  writeFileSync(input.files[0], `{"annotations": [${annotations}]}`);
  await runOperation('text build', { ...input, split: 'val' });
  const { records, expected, sideFiles, meta } = python(context)(
    `
    import bert_tokenizer, lmdb, lz4.frame, msgpack
    tokenizer, pieces = bert_tokenizer.load(args["tokenizer"]), open(args["tokenizer"]).read().split()
    expected, id2len, txt2img, img2txts = {}, {}, {}, {}
    for item in json.load(open(args["files"][0]))["annotations"]:
        key, image = str(item["id"]), f"coco_val2014_{item['image_id']:012}.npz"
        words = [tokenizer.encode(word, add_special_tokens=False).ids for word in item["caption"].split()]
        item["toked_caption"] = ["@@" * (place > 0) + pieces[id] for word in words for place, id in enumerate(word)]
        item.update(input_ids=sum(words, []), img_fname=image)
        expected[key], id2len[key], txt2img[key] = msgpack.dumps(item).hex(), len(item["input_ids"]), image
        img2txts.setdefault(image, []).append(key)
    with lmdb.open(args["out"], readonly=True, lock=False).begin() as txn:
        records = {key.decode(): lz4.frame.decompress(value).hex() for key, value in txn.cursor()}
    side_files = dict(id2len=json.dumps(id2len), txt2img=json.dumps(txt2img), img2txts=json.dumps(img2txts))
    result = dict(records=records, expected=expected, sideFiles=side_files, meta=json.load(open(args["out"] + "/meta.json")))`,
    input,
  );
  expect(records).toEqual(expected);
  for (const [name, text] of Object.entries(sideFiles))
    expect(readFileSync(join(input.out, `${name}.json`), 'utf8')).toBe(text);
  expect(meta).toMatchObject({ UNK: 1, CLS: 2, SEP: 3, MASK: 4, v_range: [5, 94] });
});

test('the output does not depend on the thread count', async () => {
  const input = textBuildInput(tempFolder(), cocoCaptions({ images: 2000, perImage: 5 }));
  await runOperation('text build', input);
  const alone = snapshot(input.out);
  expect(await runOperation('text build', { ...input, threads: 2, force: true })).toMatchObject({ count: 10_000 });
  expect(snapshot(input.out)).toEqual(alone);
});

describe('real annotations', () => {
  async function build(context, files, options = {}) {
    const warnings = [];
    const tokenizer = realData(context, 'bert-vocab/bert-base-cased-vocab.txt');
    const input = {
      files: files.map((file) => realData(context, file)),
      out: join(tempFolder(), 'text.db'),
      tokenizer,
      threads: 1,
    };
    const result = await runOperation(
      'text build',
      { ...input, ...options },
      { ...silentContext(), warn: (text) => warnings.push(text) },
    );
    const db = new TextDb(result.path);
    context.onTestFinished(() => db.close());
    return { ...result, db, warnings: warnings.join('\n') };
  }
  const answers = (context) => realData(context, 'label-vocabs/vqa_ans2label.json');

  test('VQA answers become soft targets with float scores, whichever file comes first', async (context) => {
    const files = ['vqa-v2/tiny_annotations.json', 'vqa-v2/tiny_questions.json'];
    const { db, warnings } = await build(context, files, { answers: answers(context) });
    expect(db.read('458752000').img_fname).toBe('coco_train2014_000000458752.npz');
    expect(Object.keys(db.read('458752000')).join()).toMatch(
      /^image_id,question,question_id,toked_question,input_ids,img_fname,.*answers.*,target$/,
    );
    expect(db.meta).toMatchObject({ UNK: 100, CLS: 101, SEP: 102, MASK: 103, v_range: [106, 28996] });
    expect(warnings).toBe('');
    const code =
      'import lz4.frame, msgpack\nresult = repr(msgpack.loads(lz4.frame.decompress(bytes.fromhex(args)))["target"])';
    expect(python(context)(code, db.lmdb.get('458752000').toString('hex'))).toBe(
      "{'labels': [0, 1, 2], 'scores': [1.0, 0.3, 0.3]}",
    );
  });

  test('189 of the 8,977 gzipped questions have no known answer, and their split is a guess', async (context) => {
    const files = ['vqa-v2/subset_questions.json.gz', 'vqa-v2/subset_annotations.json.gz'];
    const { db, count, warnings } = await build(context, files, { answers: answers(context) });
    expect([count, db.ids.filter((id) => db.read(id).target.labels.length === 0).length]).toEqual([8977, 189]);
    expect(warnings).toContain('does not say which split');
  });

  test('half of the matched questions have images, and without a table none has a target', async (context) => {
    const images = realData(context, 'reference-imgdb/img_db/coco_train2014');
    const files = ['vqa-v2/matched_questions.json', 'vqa-v2/matched_annotations.json'];
    const { db, count, skipped, warnings } = await build(context, files, { images, skipBad: true });
    expect([count, ...skipped.map(({ code }) => code)]).toEqual([6, ...Array(6).fill('missing-image')]);
    expect(db.read(db.ids[0])).not.toHaveProperty('target');
    expect(warnings).toContain('--answers');
  });

  test('questions and annotations that do not belong together are refused', async (context) => {
    const error = await failureOf(build(context, ['vqa-v2/matched_questions.json', 'vqa-v2/tiny_annotations.json']));
    expect(error.message).toContain('key "494628003": no annotation has this question_id');
    expect((await failureOf(build(context, ['vqa-v2/tiny_annotations.json']))).message).toContain('holds only answers');
  });

  test('COCO 2017 captions take their split from the URLs, or from --prefix', async (context) => {
    const files = ['coco-val2017-tiny/captions_val2017.json'];
    expect((await build(context, files)).db.imagesOf('370509')).toEqual(['coco_val2017_000000397133.npz']);
    expect((await build(context, files, { prefix: 'vg' })).db.textsOf('vg_000000397133.npz')).toHaveLength(5);
  });
});

test.each([
  ['a t-shirt', 't shirt'],
  ['1,000', '1000'],
  ['3.5', '3.5'],
  ['The two dogs.', '2 dogs'],
  ['dont know', "don't know"],
  ['red, white,blue', 'red whiteblue'],
])('the answer %j is normalised to %j', (answer, normal) => expect(normalizeAnswer(answer)).toBe(normal));

test('an image is found by its key, else by its name or id, and two candidates are an error', () => {
  const keys = [
    'coco_train2014_000000000001.npz',
    'coco_val2014_000000000002.npz',
    'vg_000000000002.npz',
    'Dog.jpg.npz',
  ];
  const resolver = new ImageResolver({ imageDb: { path: 'db', keys } });
  expect(resolver.resolve({ id: '1', prefix: 'coco_val2017' })).toBe(keys[0]);
  expect(resolver.resolve({ id: '2', prefix: 'vg' })).toBe(keys[2]);
  expect(resolver.resolve({ id: '1', fileName: 'photos/dog.png', prefix: 'vg' })).toBe(keys[3]);
  expect(resolver.resolve({ id: '2', prefix: 'coco_val2017' })).toBe(keys[1]);
  expect(() => resolver.resolve({ id: '2', prefix: '' })).toThrow(`could be ${keys[1]}, ${keys[2]}`);
  expect(() => resolver.resolve({ id: '1', fileName: 'cat.jpg', prefix: 'vg' })).toThrow('cat.jpg, is not in db');
});

test('a build against an image DB leads to a plan and an index', async () => {
  const folder = tempFolder();
  const images = await makeImageDb(folder);
  const { next } = await execute('text build', { ...textBuildInput(folder), images: images.root }, silentContext());
  expect(next[1]).toMatchObject({ operation: 'index build', input: { sources: [images.path] } });
  expect((await runOperation(next[0].operation, next[0].input)).stats.items).toBe(10);
});

describe('bad input', () => {
  test.each([
    ['an unlisted image', { image_id: 99 }, 'missing-image', 'line 35, key "3": its image, 99, is not among'],
    ['no image', { image_id: undefined }, 'missing-image', 'has no "image_id"'],
    ['a duplicate id', { id: 1 }, 'duplicate-key', 'key "1": duplicate id'],
    ['a long id', { id: 'x'.repeat(512) }, 'bad-key', '512 bytes'],
    ['an empty caption', { caption: ' \n' }, 'bad-value', 'the text is empty'],
    ['a caption that is a list', { caption: ['a'] }, 'bad-value', 'is not text'],
  ])('%s names the file and leaves the old DB, or is skipped', async (_, change, code, words) => {
    const folder = tempFolder();
    await makeTextDb(folder);
    const captions = cocoCaptions();
    Object.assign(captions.annotations[2], change);
    const input = { ...textBuildInput(folder, captions), force: true };
    const before = snapshot(folder);
    const error = await failureOf(runOperation('text build', input));
    expect(error).toMatchObject({ code, place: { path: input.files[0] }, message: expect.stringContaining(words) });
    expect(snapshot(folder)).toEqual(before);
    expect(await runOperation('text build', { ...input, skipBad: true })).toMatchObject({
      count: 9,
      skipped: [{ code }],
    });
    using db = new TextDb(input.out);
    expect(db.ids.map((id) => db.read(id).id)).toEqual([1, 2, 4, 5, 6, 7, 8, 9, 10]);
  });

  test.each([
    ['{"annotations": [{"id": 1, "image_id": 1, "caption": "a"}, {"id" 2}]}', 'bad-json'],
    ['{"annotations": [{"id": 1, "bbox": []}]}', 'unknown-format'],
    ['{"a": 1}\n{"a": 2}\n', 'missing-field'],
    ['{"annotations": [{"id": 1, "image_id": 1}]}', 'empty-input'],
    ['{"annotations": []}', 'empty-input'],
    ['', 'empty-input'],
  ])('%j is refused even with --skip-bad, and nothing is left', async (text, code) => {
    const folder = tempFolder();
    const input = { ...textBuildInput(folder), skipBad: true };
    writeFileSync(input.files[0], text);
    expect(await failureOf(runOperation('text build', input))).toMatchObject({ code, place: { path: input.files[0] } });
    expect(Object.keys(snapshot(folder))).toEqual(['captions.json', 'vocab.txt']);
  });

  test('a cancelled build leaves nothing', async () => {
    const [folder, controller] = [tempFolder(), new AbortController()];
    const progress = ({ stage }) => stage === 'Writing' && controller.abort();
    const build = runOperation('text build', textBuildInput(folder), {
      ...silentContext(),
      signal: controller.signal,
      progress,
    });
    expect(await failureOf(build)).toMatchObject({ code: 'cancelled' });
    expect(Object.keys(snapshot(folder))).toEqual(['captions.json', 'vocab.txt']);
  });
});

test('a spool gives back what it moved to its file', () => {
  const spool = new Spool(join(tempFolder(), 'spool'), 6);
  const parts = ['first', 'second', 'third'].map((text) => spool.add(Buffer.from(text)));
  expect(parts.map((part) => spool.read(part, 1, 4).toString())).toEqual(['irs', 'eco', 'hir']);
  spool.close();
});
