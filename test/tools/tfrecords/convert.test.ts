import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ImageDb } from '../../../core/data/images/image-db.ts';
import { TextDb } from '../../../core/data/text/text-db.ts';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { lineOf, readExamples } from '../../support/read-all.ts';
import { floats, ints, numbered, texts, writeRecords } from '../../support/records.ts';

const convert = (source, options) =>
  runOperation('records convert', { sources: [source], out: join(tempFolder(), 'out'), threads: 1, ...options });
const same = async (a, b) =>
  expect(await runOperation('diff', { a, b })).toMatchObject({ added: 0, removed: 0, changed: 0 });

function vocabulary() {
  const path = join(tempFolder(), 'vocab.txt');
  writeFileSync(path, ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]', '!', 'a', 'red', 'ring', 'two'].join('\n'));
  return path;
}
const captions = [
  { id: ints(7), txt: texts('a red ring'), image_id: ints(1) },
  { id: ints(8), txt: texts('two'), image_id: ints(2) },
];
const toText = { to: 'text-db', textField: 'txt', prefix: 'vg' };

test('both kinds of DB export to records that tf.io parses, and come back the same', async (context) => {
  const [folder, tokenizer] = [tempFolder(), vocabulary()];
  const images = await makeImageDb(folder);
  const text = await convert(writeRecords(join(folder, 'captions'), captions), { ...toText, tokenizer });
  const imageRecords = await convert(images.path, { out: join(folder, 'images.gz') });
  const textRecords = await convert(text.path, { recordsPerFile: 1, compression: 'zlib' });
  expect(readdirSync(textRecords.path).sort()).toEqual([
    'boxwood.json',
    'part-00000.tfrecord.zz',
    'part-00001.tfrecord.zz',
  ]);
  const parsed = python(context, 'tensorflow')(
    `
    import glob
    from tf_records import tf
    def parse(files, compression, **kinds):
        [raw] = tf.data.TFRecordDataset(files, compression).batch(99)
        batch = tf.io.parse_example(raw, {name: tf.io.RaggedFeature(kind) for name, kind in kinds.items()})
        return {name: [[v.decode() if isinstance(v, bytes) else v for v in row] for row in rows.to_list()] for name, rows in batch.items()}
    result = [parse(args[0], "GZIP", key=tf.string, num_boxes=tf.int64, features=tf.float32),
              parse(sorted(glob.glob(args[1] + "/part*")), "ZLIB", id=tf.string, input_ids=tf.int64, img_fname=tf.string)]
    `,
    [imageRecords.path, textRecords.path],
  );
  using db = new ImageDb(images.path);
  expect(parsed).toEqual([
    {
      key: images.keys.map((key) => [key]),
      num_boxes: [[10], [10], [11], [12], [13]],
      features: images.keys.map((key) => toNumbers(db.read(key).get('features'))),
    },
    { id: [['7'], ['8']], input_ids: [[6, 7, 8], [9]], img_fname: [['vg_000000000001.npz'], ['vg_000000000002.npz']] },
  ]);
  await same(images.path, (await convert(imageRecords.path, { to: 'image-db' })).path);
  await same(text.path, (await convert(textRecords.path, { to: 'text-db', tokenizer })).path);
});

test("the detection convention's corners and pixel boxes both become norm_bb", async () => {
  const corners = Object.entries({ xmin: [0, 0.5], ymin: [0.25, 0.5], xmax: [0.5, 1], ymax: [0.75, 1] });
  const shared = {
    emb: floats(1, 2, 3, 4),
    'image/object/score': floats(0.25, 0.5),
    'image/object/class/label': ints(3, 9),
  };
  const source = writeRecords(join(tempFolder(), 'a'), [
    {
      'image/source_id': texts('1'),
      ...shared,
      ...Object.fromEntries(corners.map(([name, values]) => [`image/object/bbox/${name}`, floats(...values)])),
    },
    {
      'image/source_id': texts('2'),
      ...shared,
      boxes: floats(0, 25, 100, 75, 100, 50, 200, 100),
      width: ints(200),
      height: ints(100),
    },
    { 'image/source_id': texts('3'), ...shared, boxes: floats(...Array(12).fill(0.5)) },
  ]);
  const mapping = { to: 'image-db', featuresField: 'emb', prefix: 'vg' };
  expect(await failureOf(convert(source, mapping))).toMatchObject({
    code: 'shape-mismatch',
    place: { path: source, row: 2 },
  });
  expect((await failureOf(convert(source, { to: 'image-db' }))).message).toContain('--features-field');
  using db = new ImageDb((await convert(source, { ...mapping, skipBad: true })).path);
  expect(db.keys()).toEqual(['vg_000000000001.npz', 'vg_000000000002.npz']);
  for (const key of db.keys()) {
    expect(['norm_bb', 'features', 'objects_id'].map((name) => toNumbers(db.read(key).get(name)))).toEqual([
      [0.5, 0.5, 1, 1, 0.5, 0.5, 0, 0.25, 0.5, 0.75, 0.5, 0.5],
      [3, 4, 1, 2],
      [9, 3],
    ]);
  }
});

test('a damaged record in a text conversion is an error with its offset, or is skipped', async () => {
  const source = writeRecords(join(tempFolder(), 'a'), captions);
  writeFileSync(source, readFileSync(source).fill(0, 20, 21));
  const options = { ...toText, tokenizer: vocabulary() };
  expect(await failureOf(convert(source, options))).toMatchObject({
    code: 'corrupt',
    place: { path: source, offset: 0 },
  });
  const { path, skipped } = await convert(source, { ...options, skipBad: true });
  using db = new TextDb(path);
  expect([db.ids, skipped.length]).toEqual([['8'], 1]);
});

test('a float feature becomes a vector store with its ids, and a ragged one is named', async () => {
  const records = numbered(4, (i) => ({
    id: ints(2n ** 60n + BigInt(i)),
    embedding: i === 2 ? floats(1) : floats(i, 0.5, -1),
  }));
  const source = writeRecords(join(tempFolder(), 'a.gz'), records);
  expect(await failureOf(convert(source, { to: 'vectors' }))).toMatchObject({
    code: 'dimension-mismatch',
    place: { row: 2, field: 'embedding' },
  });
  const { path, count } = await convert(source, { to: 'vectors', skipBad: true });
  expect(count).toBe(3);
  expect(JSON.stringify((await runOperation('inspect', { path, key: String(2n ** 60n + 3n) })).record)).toContain(
    '"data":[3,0.5,-1]',
  );
});

test('records become records again: unchanged, or cut to a schema with its defaults', async () => {
  const folder = tempFolder();
  const source = writeRecords(join(folder, 'a.gz'), [{ a: ints(1), b: null }, { b: floats(2) }]);
  const lines = async (path) => (await readExamples(path)).map(lineOf);
  expect(await lines((await convert(source)).path)).toEqual(await lines(source));
  writeFileSync(
    join(folder, 'schema.json'),
    JSON.stringify({ schema: [{ feature_name: 'a', dtype: 'int64_list', length: 1, default: 5 }] }),
  );
  const cut = await convert(source, { schema: join(folder, 'schema.json') });
  expect(await lines(cut.path)).toEqual(
    await lines(writeRecords(join(folder, 'expected'), [{ a: ints(1) }, { a: ints(5) }])),
  );
});

test('TFRecords are not written under the name of another format', async () => {
  const folder = tempFolder();
  const source = writeRecords(join(folder, 'a'), [{ a: floats(1, 2) }]);
  const failure = await failureOf(convert(source, { out: join(folder, 'vectors.npy') }));
  expect(failure).toMatchObject({ code: 'usage', hint: expect.stringContaining('--to') });
  expect(readdirSync(folder)).toEqual(['a']);
});
