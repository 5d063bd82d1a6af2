// Python's `webdataset` and `datasets` read each export.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { encodeNpy } from '../../../core/formats/arrays/npy.ts';
import { readingCode } from '../../../core/tools/exporting/reading-code.ts';
import { created } from '../../support/datasets.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { awkwardDataset, conversationDataset, datasetOf, digest, exported, FORMATS } from './support.ts';
import { numberedDataset, picture, readWithDatasets, readWithWebdataset } from './support.ts';

const column = (rows, name) => rows.map((row) => row[name]);
const AWKWARD = {
  late: [null, null, null, null, null, 'here'],
  ratio: [1, 2, 3, 4, 5, 0.1234567890123],
  code: ['000123', '1e5', 'null', '', 'true', '7'],
  mixed: [1, 'one', [1], true, null, { a: 1 }],
  frail: ['000123', 123, null, null, null, 0.5],
  hash: [{ $integer: '4611686018427387905' }, 1, 2, 3, 4, 5],
  size: [{ w: 1, of: [1, 2.5] }, null, { w: 2, of: [] }, null, null, null],
  exif: [{}, { Make: 'x' }, { Flash: 1 }, null, null, null],
  label: [0, 1, -1, null, 1, 0],
  flag: [true, false, null, true, true, true],
  never: [null, null, null, null, null, null],
  day: ['2020-01-02', null, null, null, null, null],
  text__: ['own', 'b', 'c', 'd', 'e', 'f'],
  text_: [1, 2, 3, 4, 5, 6],
  tags_: ['a,b', null, null, null, null, null],
  tags: [[], [], [], [], [], ['good', 'é']],
  texts: [['first\nline é 😀 "q"', 'second'], [''], [], ['000123'], [' padded '], ['null']],
  'no: "---\n\u0085': [1, 1, 1, 1, 1, 1],
};
const columnsIn = (rows) => Object.fromEntries(Object.keys(AWKWARD).map((name) => [name, column(rows, name)]));

test('awkward ids, types and fields arrive as they were', async (context) => {
  const run = python(context);
  const { dataset, files, ids } = await awkwardDataset();
  const photos = Object.values(files).map(digest);
  const [shards, table, folder] = await Array.fromAsync(FORMATS.slice(0, 3), (format) => exported(dataset, format));

  const samples = readWithWebdataset(run, shards.out)['train-000000.tar'];
  const types = ['jpg', 'png', 'png', 'webp', 'jpg', 'jpg'];
  expect(samples.map((sample) => Object.keys(sample))).toEqual(types.map((type) => ['__key__', type, 'txt', 'json']));
  expect(samples.map((sample, row) => sample[types[row]])).toEqual(photos);
  expect(column(samples, 'txt')).toEqual(AWKWARD.texts.map(([first = '']) => first));
  expect(new Set(column(samples, '__key__')).size).toBe(6);
  expect(samples[0].__key__).toBe('000123');
  expect(column(column(samples, 'json'), 'id')).toEqual(ids);
  expect(columnsIn(column(samples, 'json'))).toEqual({
    ...AWKWARD,
    frail: ['"000123"', '123', null, null, null, '0.5'],
  });
  expect(shards.warnings).toContain('Stored as JSON text, since the values have no one type: "frail".');

  const loads = [[shards.out], [table.out], [folder.out], ['parquet', { data_dir: table.out }]];
  const [fromShards, ...tables] = readWithDatasets(run, loads).map(({ train }) => train);
  expect(fromShards.rows.map((row, index) => row[types[index]])).toEqual(photos);
  expect(columnsIn(column(fromShards.rows, 'json'))).toEqual(AWKWARD);
  for (const { rows, features } of tables) {
    expect(column(rows, 'image')).toEqual(photos);
    expect(column(rows, 'id')).toEqual(ids);
    expect(column(rows, 'text')).toEqual(AWKWARD.texts.map(([first = null]) => first));
    expect(rows[0].image_).toBe('own.jpg');
    expect(rows[1].boxes[0]).toEqual({ label: 'cat', x: 1, y: 2.5, width: 3, height: 4, photo: 0 });
    expect(features.label).toBe("ClassLabel(names=['no', '1'])");
  }
  expect([columnsIn(tables[0].rows), columnsIn(tables[1].rows)]).toEqual([AWKWARD, AWKWARD]);
  // Only the card says which strings are JSON.
  const parsed = (name) => [name, column(tables[2].rows, name).map((text) => JSON.parse(text))];
  const decoded = Object.fromEntries(['mixed', 'frail', 'exif'].map(parsed));
  expect({ ...columnsIn(tables[2].rows), ...decoded }).toEqual(AWKWARD);
  expect([tables[0].rows[0].file_name, tables[1].rows[0].file_name_]).toEqual(['../own.jpg', '../own.jpg']);
});

test('awkward fields do not stop conversations from loading', async (context) => {
  const run = python(context);
  const { out } = await exported((await awkwardDataset()).dataset, 'conversations', { skipBad: true });
  const [{ train }] = readWithDatasets(run, [[out]]);
  for (const name of ['late', 'code', 'mixed', 'hash', 'size', 'exif', 'flag']) {
    expect(column(train.rows, name)).toEqual(AWKWARD[name].toSpliced(2, 1));
  }
});

test.for(['cc12m', 'dalle2'])('the real shards of %s keep their members', async (name, context) => {
  const [run, source] = [python(context), realData(context, 'webdataset-shards', name)];
  const { out } = await exported((await created([source])).out, 'webdataset', { shardSize: 7 });
  const [before, after] = [source, out].map((folder) => Object.values(readWithWebdataset(run, folder)).flat());
  expect(after).toMatchObject(before);
  const [{ train }] = readWithDatasets(run, [[out]]);
  expect(train.rows).toMatchObject(before);
});

test('splits load through the card, whatever they are called, though a field is null in one', async (context) => {
  const run = python(context);
  const { dataset, files } = await numberedDataset(12, (n) => ({
    fields: { part: ['test_a', 'no', '2020'][n % 3], note: n === 0 ? 'only here' : null },
  }));
  const exports = await Array.fromAsync(FORMATS, (format) =>
    exported(dataset, format, { splitBy: 'part', shardSize: /web|parq/.test(format) ? 3 : undefined }),
  );
  const loaded = readWithDatasets(
    run,
    exports.map(({ out }) => [out]),
  );
  for (const [index, splits] of loaded.entries()) {
    expect(Object.keys(splits).sort()).toEqual(['2020', 'no', 'test_a']);
    const records = splits.test_a.rows.map((row) => row.json ?? row);
    expect(column(records, 'id')).toEqual(['s0', 's3', 's6', 's9']);
    expect(column(records, 'note')).toEqual(['only here', null, null, null]);
    const { jpg, image } = splits.no.rows[3];
    const photo = typeof image === 'string' ? digest(readFileSync(join(exports[index].out, image))) : (jpg ?? image);
    expect(photo).toEqual(digest(files['10.jpg']));
  }
  expect(exports[2].warnings).toEqual([expect.stringMatching(/metadata\.parquet.*"note"/)]);
});

test('a plain export loads without its card, and no name splits it', async (context) => {
  const run = python(context);
  const files = { 'COCO_val2014_1.jpg': await picture(1), 'COCO_train2014_2.jpg': await picture(2) };
  const samples = Object.keys(files).map((name) => ({ photos: [name], texts: [name], fields: { code: '000123' } }));
  const { dataset } = await datasetOf(files, samples);
  const [shards, folder, oddlyNamed] = [
    await exported(dataset, 'webdataset'),
    await exported(dataset, 'imagefolder'),
    await exported(dataset, 'imagefolder', { names: ['pets'] }),
  ];
  expect(readdirSync(join(folder.out, 'train')).sort()).toEqual([
    '000000000-0_COCO_val2014_1.jpg',
    '000000001-0_COCO_train2014_2.jpg',
    'metadata.jsonl',
  ]);
  const loaded = readWithDatasets(run, [
    ['webdataset', { data_dir: shards.out }],
    ['imagefolder', { data_dir: folder.out }],
    ['imagefolder', { data_dir: oddlyNamed.out }],
  ]);
  for (const splits of loaded) {
    expect(Object.keys(splits)).toEqual(['train']);
    expect(splits.train.rows.map((row) => [row.jpg ?? row.image, row.txt ?? row.text, (row.json ?? row).code])).toEqual(
      Object.entries(files).map(([name, bytes]) => [digest(bytes), name, '000123']),
    );
  }
});

test('conversations with one photo, two and none load from every format', async (context) => {
  const run = python(context);
  const { dataset, files } = await conversationDataset();
  const [one, two] = Object.values(files).map(digest);
  const exports = await Array.fromAsync(FORMATS, (format) => exported(dataset, format));
  const [shards, table, folder, list] = readWithDatasets(
    run,
    exports.map(({ out }) => [out]),
  ).map(({ train }) => train.rows);
  expect(shards.map((row) => [row.jpg, row['2.png']])).toEqual([
    [one, null],
    [one, two],
    [null, null],
  ]);
  expect(column(table, 'image')).toEqual([[one], [one, two], []]);
  expect(column(folder, 'images')).toEqual([[one], [one, two], [null]]);
  expect(column(list, 'id')).toEqual(['a', 'a', '007']);
  expect(column(list, 'image')).toEqual([
    'images/000000000-0_1.jpg',
    ['images/000000000-0_1.jpg', 'images/000000001-1_1.png'],
    null,
  ]);
  for (const rows of [column(shards, 'json'), table, folder, list]) {
    expect(rows[2].conversations).toEqual([
      { from: 'human', value: 'None?' },
      { from: 'gpt', value: 'Yes.' },
    ]);
  }
});

test('extras go into shards, bytes into any format, and what is left out is named', async (context) => {
  const run = python(context);
  const array = encodeNpy({ dtype: 'float32', shape: [1, 2], bytes: new Uint8Array(Float32Array.of(1, 2.5).buffer) });
  const files = { 'a.jpg': await picture(1), 'a.npy': array, 'a.bin': Buffer.of(255), 'a.mp': Buffer.of(1) };
  const blob = Buffer.of(0, 255);
  const { dataset } = await datasetOf(files, [
    { photos: ['a.jpg'], extras: ['a.npy', 'a.bin', 'a.mp'], fields: { blob } },
  ]);
  const [shards, table] = [await exported(dataset, 'webdataset'), await exported(dataset, 'parquet')];
  const carried = { npy: [[1, 2.5]], bin: digest(files['a.bin']), json: { blob: 'AP8=' } };
  expect(readWithWebdataset(run, shards.out)['train-000000.tar']).toMatchObject([{ ...carried, mp: 1 }]);
  const [fromShards, fromTable] = readWithDatasets(run, [[shards.out], [table.out]]);
  expect(fromShards.train.rows).toMatchObject([carried]);
  expect(fromTable.train.rows).toMatchObject([{ blob: digest(blob) }]);
  expect(shards.warnings.join()).toContain('also hold mp,');
  expect(table.warnings.join()).toContain('3 other files (a.npy, a.bin, a.mp)');
});

test('load_dataset does not serve an earlier export of the same name from its cache', async (context) => {
  const run = python(context);
  const { dataset } = await numberedDataset(3);
  const loads = await Array.fromAsync(
    ['webdataset', 'parquet', 'imagefolder'].flatMap((format) => [1, 2].map((n) => ({ format, n }))),
    async ({ format, n }) => [(await exported(dataset, format, { where: `n = ${n}` })).out],
  );
  const texts = readWithDatasets(run, loads).map(({ train }) => train.rows[0].text ?? train.rows[0].txt);
  expect(texts).toEqual(['text 1', 'text 2', 'text 1', 'text 2', 'text 1', 'text 2']);
});

test('the lines of Python that the window shows read each format', async (context) => {
  const run = python(context);
  const { dataset } = await numberedDataset(3);
  const codes = await Array.fromAsync(FORMATS, async (format) => {
    const { result } = await exported(dataset, format, { out: join(tempFolder(), `it's "here"`) });
    return `${readingCode(result)}\nresult.append(sorted(sample))`;
  });
  const keys = run(
    ['import os', 'os.environ["HF_DATASETS_CACHE"] = args["cache"]', 'result = []', ...codes].join('\n'),
    {
      cache: tempFolder(),
    },
  );
  const wanted = [
    ['jpg', 'txt'],
    ['image', 'text'],
    ['image', 'text'],
    ['conversations', 'image'],
  ];
  expect(keys).toEqual(wanted.map((some) => expect.arrayContaining(some)));
});
