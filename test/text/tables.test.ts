import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { failureOf } from '../support/errors.ts';
import { snapshot, tempFolder } from '../support/files.ts';
import { python } from '../support/python.ts';
import { buildFrom } from '../support/text-sources.ts';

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
