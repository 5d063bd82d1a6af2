import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { buildFrom } from '../../support/text-sources.ts';

const ROWS = [
  { id: 7, image: 'dog.jpg', caption: 'A dog, a cat; a café' },
  { id: 8, image: 'dog.jpg', caption: '"red" bird\non a tree' },
  { id: 9, image: 'cat.jpg', caption: 'A cat' },
];
const EXPECTED = ROWS.map(({ id, image, caption }) => [String(id), caption, image.replace('jpg', 'npz')]);

function delimited(separator, { header = Object.keys(ROWS[0]), end = '\n' } = {}) {
  const cell = (value) => (/[,;"\n]/.test(value) ? `"${value.replaceAll('"', '""').replace('\n', end)}"` : value);
  return [header, ...ROWS.map(Object.values)].map((row) => row.map(String).map(cell).join(separator) + end).join('');
}
const lines = (rows, end = '\n') => rows.map((row) => JSON.stringify(row) + end).join('');
const summary = ({ records }) => records.map(({ id, caption, img_fname }) => [id, caption, img_fname]);
const contentOf = ({ path }) => ({ ...snapshot(path), 'meta.json': 0, 'boxwood.json': 0 });
const NAMES = Object.keys(ROWS[0]);
const byColumn = (pack) =>
  JSON.stringify(Object.fromEntries(NAMES.map((name) => [name, pack(ROWS.map((row) => row[name]))])));
let plainContent;

test.each([
  ['tabs', delimited('\t')],
  ['semicolons and CRLF', delimited(';', { end: '\r\n' })],
  ['bars and CR', delimited('|', { end: '\r' })],
  ['a space after each comma', delimited(', ')],
  ["Excel's sep line", `sep=;\n${delimited(';')}`],
  ['other letter case', delimited(',', { header: ['ID', ' Image', 'CAPTION'] })],
  ['a title and empty rows', `Photos, 2024\n,,\n\n${delimited(',').replace('\n9', '\n,,\n\n9')}\n\n`],
  ['a repeated header', delimited(',').replace('\n9', '\nid,image,caption\n9')],
  ["pandas' floats", delimited(',').replace(/^(\d),/gm, '$1.0,')],
  ['UTF-16', Buffer.from(`\ufeff${delimited('\t')}`, 'utf16le')],
  ['Windows-1252', Buffer.from(delimited(';'), 'latin1')],
  ['gzip', gzipSync(delimited(','))],
  ['JSON', JSON.stringify(ROWS, null, 2)],
  ['JSON inside an object', JSON.stringify({ licenses: [{ id: 1 }], data: ROWS })],
  ['a backslash before each quote', delimited(',').replace('""red""', '\\"red\\"')],
  ['JSON with a map for each column', byColumn((cells) => ({ ...cells }))],
  ['JSON with a list for each column', byColumn((cells) => cells)],
  ['JSON with a key for each row', JSON.stringify({ ...ROWS })],
  ['JSON with columns and data', JSON.stringify({ columns: NAMES, index: [0, 1, 2], data: ROWS.map(Object.values) })],
  ['JSON Lines', lines(ROWS)],
  ['JSON Lines with a mark, CRLF and empty lines', `\ufeff\r\n${lines(ROWS, '\r\n\r\n')}`],
  ['JSON Lines with CR, and mixed letter case', lines(ROWS, '\r').replace('"caption"', '"Caption"')],
])('a table saved with %s gives the DB of the plain CSV', async (_, content) => {
  const built = await buildFrom([content]);
  expect(summary(built)).toEqual(EXPECTED);
  expect(contentOf(built)).toEqual((plainContent ??= contentOf(await buildFrom([delimited(',')]))));
});

test('Parquet gives the same with every codec, and a cut file is refused', async (context) => {
  const folder = tempFolder();
  const codecs = ['none', 'snappy', 'gzip', 'brotli', 'zstd', 'lz4'];
  python(context)(
    `
    import pyarrow as pa, pyarrow.parquet as pq
    rows = [dict(row, image=dict(bytes=b"\\xff", path=row["image"])) for row in args["rows"]]
    for codec in args["codecs"]:
        pq.write_table(pa.Table.from_pylist(rows), f"{args['folder']}/{codec}", compression=codec, row_group_size=2)
    open(args["folder"] + "/cut", "wb").write(open(args["folder"] + "/none", "rb").read()[:-9])`,
    { folder, codecs, rows: ROWS },
  );
  for (const codec of codecs) expect(summary(await buildFrom([], { files: [join(folder, codec)] }))).toEqual(EXPECTED);
  expect(await runOperation('inspect', { path: join(folder, 'zstd') })).toMatchObject({
    kind: 'annotations',
    count: 3,
  });
  expect(await failureOf(buildFrom([], { files: [join(folder, 'cut')] }))).toMatchObject({ code: 'truncated' });
});

test('columns are named by name or number, or told by content, and rows are numbered over all files', async () => {
  const named = await buildFrom(['a,b,c\nx,A dog,1\n'], {
    idField: 'A',
    textField: '2',
    imageField: 'c',
    prefix: 'vg',
  });
  expect(summary(named)).toEqual([['x', 'A dog', 'vg_000000000001.npz']]);
  const headerless = await buildFrom(['A dog,dog.jpg\n', 'cat.png\tA small cat\n']);
  expect(summary(headerless)).toEqual([
    ['0', 'A dog', 'dog.npz'],
    ['1', 'A small cat', 'cat.npz'],
  ]);
});

test.each([
  ['a map from image to captions', JSON.stringify({ 'dog.jpg': ['A dog, red', "It's a dog"] })],
  ['JSON in a cell', 'image,raw\ndog.jpg,"[""A dog, red"", ""It\\u0027s a dog""]"\n'],
  ["Python's list in a cell", `image,captions\ndog.jpg,"['A dog, red', ""It's a dog""]"\n`],
  ["NumPy's array in a cell", `image,captions\ndog.jpg,"['A dog, red'\n 'It\\'s a dog']"\n`],
])('%s gives a record for each caption', async (_, content) => {
  expect(summary(await buildFrom([content]))).toEqual([
    ['0#0', 'A dog, red', 'dog.npz'],
    ['0#1', "It's a dog", 'dog.npz'],
  ]);
  const path = join(tempFolder(), 'captions');
  writeFileSync(path, content);
  expect(await runOperation('inspect', { path })).toMatchObject({ kind: 'annotations', count: 2 });
});

test('brackets and backslashes in a caption stay as they are', async () => {
  const { records } = await buildFrom(['image,text\na.jpg,"[""A"" dog]"\nb.jpg,"A cat, \\"\n']);
  expect(records.map(({ caption }) => caption)).toEqual(['["A" dog]', 'A cat, \\']);
});

test.each([
  '10.jpg#0\tA dog\n',
  '{"img_path": "10.jpg", "sentences": ["A dog"]}\n',
  'image_name| comment_number| comment\n10.jpg| 0| A dog\n',
])("--split does not give COCO's names to the images of Flickr file %#", async (content) => {
  expect((await buildFrom([content], { split: 'test' })).records[0].img_fname).toBe('flickr30k_000000000010.npz');
});

test('a folder stands for its one set of texts, and two sets are not mixed', async () => {
  const folder = tempFolder();
  const build = () => buildFrom([], { files: [folder] });
  writeFileSync(join(folder, 'README'), 'Text, image\nA dog, a.jpg\n');
  expect((await failureOf(build())).message).toContain('there are no texts in this folder; it holds README');
  const question = { question_id: 1, image_id: 2 };
  writeFileSync(join(folder, 'q.json'), JSON.stringify({ questions: [{ ...question, question: 'A dog?' }] }));
  writeFileSync(
    join(folder, 'a.json'),
    JSON.stringify({ annotations: [{ ...question, answers: [{ answer: 'no' }] }] }),
  );
  expect((await build()).records).toMatchObject([{ question: 'A dog?', answers: [{ answer: 'no' }] }]);
  writeFileSync(join(folder, 'val.csv'), delimited(','));
  expect((await failureOf(build())).message).toContain('name the files to use: a.json, q.json, val.csv');
});

test('a split column is chosen from, and a target keeps its type', async () => {
  const table = 'image,text,split,target\na.jpg,A dog,train,0.5\nb.jpg,A cat,Val,1\n';
  expect((await buildFrom([table], { split: 'val' })).records).toMatchObject([{ id: '1', target: 1 }]);
  expect((await failureOf(buildFrom([table], { split: 'dev' }))).message).toContain('no text of the split "dev"');
});

test('questions in a table get soft targets', async () => {
  const answers = join(tempFolder(), 'answers.json');
  writeFileSync(answers, '["red", "2"]');
  const row = { question_id: 5, image_id: 3, question: 'A cat?', answers: ['two', '2', 'Red', 'blue'] };
  const { task, records } = await buildFrom([lines([row])], { answers, split: 'train' });
  expect([task, records[0].img_fname]).toEqual(['vqa', 'coco_train2014_000000000003.npz']);
  expect(records[0].target).toEqual({ labels: [1, 0], scores: [0.6, 0.3] });
});

test('tables of many batches and chunks keep every row and its line, on any number of threads', async () => {
  const rows = Array.from({ length: 9000 }, (_, id) => ({ id, image: 'a.jpg', text: 'A cat', note: 'é'.repeat(60) }));
  rows[8990].text = '';
  const csv = `id,image,text,note\n${rows.map((row) => Object.values(row).join()).join('\n')}`;
  for (const [content, line, threads] of [
    [csv, 8992, 1],
    [lines(rows), 8991, 2],
  ]) {
    const { count, skipped } = await buildFrom([content], { skipBad: true, threads });
    expect([count, skipped]).toMatchObject([8999, [{ reason: expect.stringContaining(`line ${line}, key "8990"`) }]]);
  }
});

describe('bad input', () => {
  const csv = (row) => `id,image,text\n1,a.jpg,"A\ndog"\n${row}\n3,a.jpg,A cat\n`;
  test.each([
    ['a short row', csv('2,a.jpg'), 'line 4: the row has 2 cells, but the table has 3 columns'],
    ['an unquoted comma', csv('2,a.jpg,A red, small dog'), 'line 4: the row has 4 cells'],
    ['a repeated id', csv('1,a.jpg,A bird'), 'line 4, key "1": duplicate id'],
    ['no image', csv('2,,A bird'), 'line 4, key "2": the item has no "image"'],
    ['a rounded id', csv('2,4.68357E+09,A bird'), 'a spreadsheet has rounded this id'],
    ['a broken line', lines(ROWS).replace('"id":8', '"id" 8'), 'line 2: broken JSON'],
  ])('%s names its line, or is skipped', async (_, content, words) => {
    expect((await failureOf(buildFrom([content]))).message).toContain(words);
    const skipped = [{ reason: expect.stringContaining(words) }];
    expect(await buildFrom([content], { skipBad: true })).toMatchObject({ count: 2, skipped });
  });

  test.each([
    ['image,caption,text\na.jpg,A,B\n', {}, 'ambiguous', '"caption" or "text"; choose with --text-field'],
    ['id,caption\n1,A dog\n', {}, 'missing-field', 'no column holds the image; its columns are id, caption'],
    [delimited(','), { textField: 'title' }, 'missing-field', 'it has no column "title"'],
    [csv('2,a.jpg,"A bird'), {}, 'ambiguous', 'line 4: a quote opens in this row and is not closed'],
    [
      Buffer.concat([Buffer.from(csv('2,é,é')), Buffer.from('4,a,é \n', 'latin1')]),
      {},
      'ambiguous',
      'line 6: the file mixes',
    ],
    [`// notes\n${lines(ROWS)}`, {}, 'bad-json', 'it starts with a comment'],
    [`My captions\n${lines(ROWS)}`, {}, 'bad-json', 'it starts with a title'],
    ['{"image": ["a.jpg"], "text": ["A", "B"]}', {}, 'shape-mismatch', 'it has 2 values, but "image" has 1'],
    [delimited(','), { task: 're' }, 'bad-value', 'but --task is re'],
  ])('case %# is refused with its cause, even with --skip-bad', async (content, options, code, words) => {
    const error = await failureOf(buildFrom([content], { ...options, skipBad: true }));
    expect(error).toMatchObject({ code, message: expect.stringContaining(words) });
  });
});

test('a preview gives the columns, the first rows and the mapping, or what stands in its way', async () => {
  const file = join(tempFolder(), 'table');
  writeFileSync(file, 'Photo;Caption;Text\na.jpg;A dog;x\nb.jpg;A cat;y\n');
  expect(await runOperation('text preview', { file, rows: 1 })).toMatchObject({
    columns: ['Photo', 'Caption', 'Text'],
    rows: [['a.jpg', 'A dog', 'x']],
    problem: { code: 'ambiguous' },
  });
  const { mapping, problem } = await runOperation('text preview', { file, textField: 'caption' });
  expect([mapping, problem]).toEqual([{ id: '#', text: 'Caption', image: 'Photo' }, undefined]);
});
