import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { encodeZip } from '../../../core/formats/archives/zip.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { created } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';

const JPEG = Buffer.from('ffd8ffe000104a464946', 'hex');

function folderOf(files) {
  const folder = join(tempFolder(), 'photos');
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

function zipOf(files) {
  const path = join(tempFolder(), 'photos.zip');
  writeFileSync(
    path,
    encodeZip(
      Object.entries(files).map(([name, content]) => [name, Buffer.from(content)]),
      true,
    ),
  );
  return path;
}

test.each([folderOf, zipOf])('photos are paired with the files of their name (%o)', async (pack) => {
  const source = pack({
    'a.v2.JPG': 'A',
    'a.v2.txt': Buffer.from('\ufeffun café\r\n', 'utf16le'),
    'a.v2.json': '{"rating": 5, "caption": "not this"}',
    'in/b.png': 'B',
    'in/b.png.json': '{"caption": "a dog"}',
    'in/b.npy': 'array',
    'in/c.jpg': 'C1',
    'in/c.png': 'C2',
    'in/c.txt': 'of which?',
    'notes.txt': 'x',
    '._a.v2.JPG': 'junk',
    '__MACOSX/in/b.png': 'junk',
  });
  const { samples, result } = await created([source]);
  expect(samples).toEqual([
    { id: 'a.v2.JPG', photos: ['A'], texts: ['un café'], fields: { rating: 5, caption: 'not this' } },
    { id: 'in/b.png', photos: ['B'], extras: ['array'], texts: ['a dog'], fields: { rating: null, caption: 'a dog' } },
    { id: 'in/c.jpg', photos: ['C1'], texts: [], fields: { rating: null, caption: null } },
    { id: 'in/c.png', photos: ['C2'], texts: [], fields: { rating: null, caption: null } },
  ]);
  expect(result.leftOut.map(({ names }) => names)).toEqual([['notes.txt'], ['in/c.txt']]);
  expect(await runOperation('inspect', { path: source })).toMatchObject({ kind: 'samples', count: 4, textCount: 2 });
});

test('folders give splits and labels', async () => {
  const source = folderOf({ 'd/train/cat/1.jpg': '', 'd/train/dog/1.jpg': '', 'd/val/cat/1.jpg': '' });
  expect((await created([source])).samples.map(({ fields }) => fields)).toEqual([
    { split: 'train', label: 'cat' },
    { split: 'train', label: 'dog' },
    { split: 'validation', label: 'cat' },
  ]);
});

test("img2dataset's files keep their keys", async () => {
  const files = (key) => ({
    [`${key.slice(0, 5)}/${key}.jpg`]: '',
    [`${key.slice(0, 5)}/${key}.json`]: JSON.stringify({ key }),
  });
  const { samples } = await created([folderOf({ ...files('000000001'), ...files('000010001') })]);
  expect(samples.map(({ id, fields }) => [id, fields])).toEqual(
    ['000000001', '000010001'].map((key) => [key, { key }]),
  );
});

test('a photo without an extension, a dangling link and a loop are handled, and the source is left as it is', async () => {
  const source = folderOf({ download: JPEG, LICENSE: 'text' });
  const before = snapshot(source);
  await created([source]);
  expect(snapshot(source)).toEqual(before);
  symlinkSync(source, join(source, 'loop'));
  symlinkSync('gone', join(source, 'gone.jpg'));
  const out = join(source, 'dataset');
  await runOperation('dataset create', { sources: [source], out });
  const again = await runOperation('dataset create', { sources: [source], out, force: true });
  expect(again).toMatchObject({ count: 2, leftOut: [{ names: ['LICENSE'] }] });
});

test('several folders and single photos keep apart', async () => {
  const root = folderOf({ 'x/1.jpg': '', 'y/1.jpg': '', 'y/1.txt': 'one', 'y/2.jpg': '' });
  const { samples } = await created([join(root, 'x'), join(root, 'y/1.jpg')]);
  expect(samples.map(({ id, texts }) => [id, texts])).toEqual([
    ['x/1.jpg', []],
    ['y/1.jpg', ['one']],
  ]);
});

test('bad input is named', async () => {
  const source = folderOf({ 'a.jpg': '', 'a.json': '{"x": ', 'b.jpg': '', 'b.json': '{"n": 7, "alt": "b"}' });
  expect((await failureOf(created([source]))).message).toMatch(/key "a.json".*JSON/);
  const { samples, result } = await created([source], { skipBad: true, idField: 'n', textField: 'alt' });
  expect(samples).toMatchObject([{ id: '7', texts: ['b'] }]);
  expect(result.skipped).toHaveLength(1);
  expect((await failureOf(created([source], { imageField: 'x' }))).message).toMatch(/--image-field does not apply/);
  expect((await failureOf(created([source, source]))).message).toMatch(/given twice/);
});
