// Less usual ways in which texts and answer tables arrive.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { withTextDb } from '../../../core/data/text/text-db.ts';
import { encodePickle } from '../../../core/formats/python/pickle-writer.ts';
import { readWholeText } from '../../../core/formats/text/text-input.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { ints, recordBytes, texts } from '../../support/records.ts';
import { buildFrom } from '../../support/text-sources.ts';
import { writeJson, writeVocabulary } from '../../support/texts.ts';

const rowsOf = (count) => Array.from({ length: count }, (_, id) => ({ id, image: '7.jpg', caption: 'a }{ dog 🐕' }));
const spread = (rows, between) => rows.map((row) => JSON.stringify(row, null, 2)).join(between);
const utf32 = (text) => Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0)).buffer);

test.each([
  ['little-endian', utf32],
  ['big-endian', (text) => utf32(text).swap32()],
  ['marked', (text) => utf32(`\ufeff${text}`)],
])('%s UTF-32 gives the records of UTF-8', async (_, encode) => {
  const text = JSON.stringify(rowsOf(2));
  expect((await buildFrom([encode(text)])).records).toEqual((await buildFrom([text])).records);
});

function readBack(bytes) {
  const path = join(tempFolder(), 'text');
  writeFileSync(path, bytes);
  return readWholeText(path, 1 << 20);
}

test.each(['utf-16le', 'utf-16be', 'utf-32le', 'utf-32be'])('%s is read however little ASCII it has', async (name) => {
  // 一 and 😀 have a zero byte where ASCII has none.
  for (const text of ['{}', '1\n', `1,${'一只猫😀'.repeat(200)}`]) {
    expect(await readBack(iconv.encode(text, name, { addBOM: false }))).toBe(text);
    expect(await readBack(iconv.encode(`一${text}`, name, { addBOM: true }))).toBe(`一${text}`);
  }
});

test.each([
  ['half a surrogate pair', Buffer.from('\ufeffa \ud83d dog', 'utf16le')],
  ['UTF-32 that passes for UTF-16', utf32('é\n').swap32()],
])('%s is refused, not garbled', async (_, bytes) => {
  expect(await failureOf(readBack(bytes))).toMatchObject({ code: 'corrupt' });
});

test('a whole float in a map of columns stays a float between threads', async () => {
  const column = (cell) => `[${Array(5000).fill(cell).join()}]`;
  const content = `{"image": ${column('"7.jpg"')}, "caption": ${column('"a dog"')}, "target": ${column('[2.0]')}}`;
  expect((await buildFrom([content], { threads: 2 })).records[0].target).toEqual([2]);
});

test('UTF-16 that ends inside a character is refused', async () => {
  const cut = Buffer.from('image,caption\n7.jpg,a dog', 'utf16le').subarray(0, -1);
  expect(await failureOf(buildFrom([cut]))).toMatchObject({ code: 'truncated' });
});

test.each(['\n', '', '\r\n\r\n'])('pretty-printed objects with %j between them are JSON Lines', async (between) => {
  // Enough for several chunks and batches.
  const { count, records } = await buildFrom([spread(rowsOf(20_000), between)]);
  expect(count).toBe(20_000);
  expect(records[19]).toMatchObject({ id: '19', caption: 'a }{ dog 🐕' });
});

test('a broken pretty-printed object spoils only itself, and names its line', async () => {
  const { count, skipped } = await buildFrom([spread(rowsOf(4), '\n').replace('"id": 2,', '"id": 2')], {
    skipBad: true,
  });
  expect(count).toBe(3);
  expect(skipped).toMatchObject([{ code: 'bad-json', reason: expect.stringContaining('line 13') }]);
});

const ANSWERS = { yes: 0, no: 1, text: 2, picture: 3 };

function vqaFolder() {
  const folder = join(tempFolder(), 'vqa');
  mkdirSync(folder);
  writeJson(join(folder, 'q.json'), { questions: [{ question_id: 1, image_id: 9, question: 'a dog?' }] });
  writeJson(join(folder, 'a.json'), { annotations: [{ question_id: 1, answers: [{ answer: 'No' }] }] });
  const usual = { tokenizer: writeVocabulary(join(folder, '../vocab.txt')), out: join(folder, '../db'), threads: 1 };
  const targetOf = async (input) => {
    const { path } = await runOperation('text build', { ...usual, files: [folder], force: true, ...input });
    return withTextDb(path, (db) => db.read('1').target);
  };
  return { folder, targetOf };
}

test('an answer table among the files gives the targets, unless --answers names another', async () => {
  const { folder, targetOf } = vqaFolder();
  const path = writeJson(join(folder, 'ans2label.json'), ANSWERS);
  expect(await runOperation('inspect', { path })).toMatchObject({ format: 'VQA answer table', count: 4 });
  expect(await targetOf({})).toEqual({ labels: [1], scores: [1] });
  const answers = join(folder, '../ans2label.pkl');
  writeFileSync(answers, encodePickle({ no: 5 }));
  expect(await targetOf({ answers })).toEqual({ labels: [5], scores: [1] });
});

test("a tokenizer's vocab.json is no answer table", async () => {
  const { folder, targetOf } = vqaFolder();
  writeJson(join(folder, 'vocab.json'), { ...ANSWERS, '</s>': 4 });
  expect(await targetOf({})).toBeUndefined();
});

test('token ids stand in for a text, without the CLS, SEP and padding around them', async () => {
  const record = (id, ...tokens) => ({ id: texts(id), img_fname: texts('x.npz'), input_ids: ints(...tokens) });
  const file = recordBytes([record('a', 2, 10, 15, 3, 0, 0), record('b', 15), record('c', 9999), record('d', 2, 3)]);
  const { records, skipped } = await buildFrom([file], { skipBad: true });
  expect(records).toEqual([
    { id: 'a', input_ids: [10, 15], img_fname: 'x.npz' },
    { id: 'b', input_ids: [15], img_fname: 'x.npz' },
  ]);
  expect(skipped.map(({ reason }) => reason)).toEqual([
    expect.stringContaining('9999 is no token id'),
    expect.stringContaining('empty'),
  ]);
});

test('a published text DB comes back from TFRecords with its ids, tokens and images', async (context) => {
  const [source, tokenizer] = [
    realData(context, 'uniter-txtdb-umic', 'capeval1k'),
    realData(context, 'bert-vocab', 'bert-base-cased-vocab.txt'),
  ];
  const [records, out] = ['a.tfrecord', 'db'].map((name) => join(tempFolder(), name));
  await runOperation('records convert', { sources: [source], out: records });
  await runOperation('records convert', { sources: [records], to: 'text-db', tokenizer, out, threads: 1 });
  const contentOf = (path) =>
    withTextDb(path, (db) => db.ids.map((id) => [id, db.read(id).input_ids, db.imagesOf(id)]));
  expect(contentOf(out)).toEqual(contentOf(source));
});
