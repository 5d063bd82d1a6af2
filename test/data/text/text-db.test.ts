import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TextDb } from '../../../core/data/text/text-db.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { captionText, makeTextDb } from '../../support/texts.ts';

test.for(['capeval1k', 'composite_30k', 'composite_coco'])(
  'the published DB %s reads as in Python',
  (name, context) => {
    using db = new TextDb(realData(context, 'uniter-txtdb-umic', name));
    const expected = python(context)(
      `
    import lmdb, lz4.frame, msgpack
    id2len, txt2img = (json.load(open(f"{args}/{name}.json")) for name in ("id2len", "txt2img"))
    with lmdb.open(args, readonly=True, lock=False).begin() as txn:
        read = lambda id: msgpack.loads(lz4.frame.decompress(txn.get(id.encode())))
        result = [[id, length, [txt2img[id]], read(id)] for id, length in id2len.items()]`,
      db.path,
    );
    expect(db.ids.map((id, index) => [id, db.lengths[index], db.imagesOf(id), db.read(id)])).toEqual(expected);
  },
);

test('texts and images find each other, with or without the side files', async () => {
  const { path } = await makeTextDb(tempFolder());
  for (const removed of ['boxwood.json', 'img2txts.json', 'txt2img.json']) {
    rmSync(join(path, removed));
    using db = new TextDb(path);
    expect(db.textsOf(db.imagesOf('3')[0])).toEqual(['3', '4']);
    expect(db.textsOf('absent')).toEqual([]);
  }
});

test('a record without its text is decoded from its ids', async () => {
  using db = new TextDb((await makeTextDb(tempFolder())).path);
  expect(db.textOf({ input_ids: db.read('3').input_ids })).toBe(captionText(3));
});

test('inspect describes a DB, a record and the source', async () => {
  const folder = tempFolder();
  const { path } = await makeTextDb(folder, { images: 7, perImage: 1 });
  expect(await runOperation('inspect', { path, key: '2' })).toMatchObject({
    kind: 'text-db',
    count: 7,
    tokens: { min: 4, counts: Array(7).fill(1) },
    record: { caption: captionText(2) },
  });
  expect(await failureOf(runOperation('inspect', { path, key: '99' }))).toMatchObject({ code: 'unknown-key' });
  const source = await runOperation('inspect', { path: join(folder, 'captions.json') });
  expect(source).toMatchObject({ kind: 'annotations', task: 'captions', count: 7 });
});

test.each([
  ['{"1": 4,\n "2"', 'bad-json'],
  ['{"1": -4}', 'bad-value'],
  ['[4]', 'corrupt'],
])('an id2len.json of %j is an error that names it', async (text, code) => {
  const { path } = await makeTextDb(tempFolder());
  writeFileSync(join(path, 'id2len.json'), text);
  expect(await failureOf(runOperation('inspect', { path }))).toMatchObject({
    code,
    place: { path: join(path, 'id2len.json') },
  });
});
