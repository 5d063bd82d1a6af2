import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { encodeTexts } from '../../../core/data/text/encode.ts';
import { appendEntry } from '../../../core/data/text/entries.ts';
import { ImageResolver } from '../../../core/data/text/image-resolver.ts';
import { PlainEncoder } from '../../../core/data/text/plain-encoder.ts';
import { cocoCaptions } from '../../../core/data/text/sources/coco.ts';
import { Spool } from '../../../core/data/text/spool.ts';
import { createTokenizer, loadTokenizerSpec } from '../../../core/data/text/tokenizers/load.ts';
import { TextDbWriter } from '../../../core/data/text/write-text-db.ts';
import { ByteWriter } from '../../../core/formats/bytes/byte-writer.ts';
import { stringifyPythonJson } from '../../../core/formats/json/python-json.ts';
import { withLmdb } from '../../../core/storage/lmdb/lmdb-reader.ts';
import { tempFolder } from '../../support/files.ts';
import { writeVocabulary } from '../../support/texts.ts';

const sourceSetup = {
  mapping: { id: 'id', text: 'caption', image: 'image_id' },
  images: new Map([
    [
      'file',
      { prefix: 'coco_val2014', usualIds: Float64Array.of(0, 1, 300, 2 ** 40), fileNames: new Map([['2', 'dog.jpg']]) },
    ],
  ]),
};

function batchOf(items) {
  let end = -1;
  const ends = Uint32Array.from(items, (item) => (end += Buffer.byteLength(item) + 1));
  return { path: 'file', line: 1, bytes: Buffer.from(items.join()), ends };
}

const part = fc.oneof(
  {
    weight: 12,
    arbitrary: fc.constantFrom(' ', ' ', ' ', 'A', 'dog', 'Cat', 'table', 'under', 'xyz', '.', '42', 'treetreetree'),
  },
  fc.constantFrom(
    '[MASK]',
    '[',
    'É',
    '\u00a0',
    '\u3000',
    '猫',
    '😀',
    '\t',
    '\n',
    '\x1c',
    '\0',
    '\x7f',
    '"',
    '\\',
    '/',
    '##',
    'x'.repeat(99),
  ),
  fc.string({ maxLength: 4 }),
);
const text = fc.array(part, { maxLength: 40, size: 'max' }).map((parts) => parts.join(''));
const odd = fc.constantFrom(
  'null',
  'true',
  'false',
  '1.0',
  '-1',
  '1e2',
  '[1]',
  '"7.0"',
  '""',
  '"é"',
  '4294967296',
  '9007199254740993',
);
const mostly = (usual) => fc.oneof({ weight: 15, arbitrary: usual }, odd);
const item = fc
  .tuple(
    mostly(fc.nat().map(String)),
    mostly(fc.constantFrom(0, 1, 2, 3, 300, 2 ** 40).map(String)),
    mostly(
      fc.oneof(
        text.map((value) => JSON.stringify(value)),
        text.map((value) => stringifyPythonJson(value)),
      ),
    ),
    fc.option(fc.tuple(fc.constantFrom('note', 'other', 'id', 'input_ids', 'caf\\u00e9'), odd), { freq: 2 }),
  )
  .map(
    ([id, image, caption, more]) =>
      `\n {"image_id": ${image},"id":${id}, "caption" : ${caption}${more ? `, "${more[0]}": ${more[1]}` : ''} }`,
  );

test.each([
  [false, {}],
  [true, { prefix: 'sbu' }],
  [
    false,
    { imageDb: { path: 'db', keys: ['coco_train2014_000000000001.npz', 'dog.npz', 'coco_val2014_000000000300.npz'] } },
  ],
])(
  'the native shortcut gives the bytes and errors of the general path (lower case: %s, %j)',
  async (lowerCase, naming) => {
    const spec = await loadTokenizerSpec(writeVocabulary(join(tempFolder(), 'vocab.txt')), silentContext());
    const tokenizer = { ...spec, lowerCase, stripAccents: lowerCase };
    const items = await fc.sample(item, { seed: 3, numRuns: 1200 });
    const encode = async (generalOnly) => {
      const settings = { format: cocoCaptions.name, sourceSetup, tokenizer, naming, skipBad: true, generalOnly };
      const { records, entries, errors } = await (await encodeTexts.prepare(settings))(batchOf(items));
      return [
        ...[records, entries].map((bytes) => Buffer.from(bytes).toString('latin1')),
        errors.map(({ error }) => error.message),
      ];
    };
    expect(await encode(false)).toEqual(await encode(true));

    // The comparison means something only if the shortcut took many of the items.
    const parts = { spec: tokenizer, tokenizer: () => createTokenizer(tokenizer), resolver: new ImageResolver(naming) };
    const [shortcut, { plain }] = [
      new PlainEncoder({ ...parts, piecesField: 'toked' }),
      cocoCaptions.reader(sourceSetup, batchOf(items)),
    ];
    const [records, entries] = [new ByteWriter(), new ByteWriter()];
    let declined = 0;
    for (let next = 0; (next = shortcut.encodeFrom(plain, next, records, entries)) < items.length; next++) declined++;
    expect(items.length - declined).toBeGreaterThan(200);
  },
);

test('records in memory and in the spool file reach the LMDB, and any id is quoted as Python quotes it', async () => {
  const folder = tempFolder();
  const names = await fc.sample(fc.string({ unit: 'binary', minLength: 1 }), { seed: 1, numRuns: 1500 });
  const ids = [...new Set([...names, ...names.map((name) => `a long start ${name}`), '"\\\n\x7f'])];
  const valueOf = (index) => Buffer.alloc((index * 37) % 5000, index);
  const spool = new Spool(join(folder, 'spool'), 1 << 20);
  const writer = new TextDbWriter(folder, spool);
  const add = (id, index) => {
    const entries = new ByteWriter(64);
    const records = new Uint8Array(valueOf(index));
    appendEntry(entries, { item: 0, recordEnd: records.length, tokenCount: index, id, images: ids[index % 7] });
    return writer.add({ entries: entries.take(), records });
  };
  expect(ids.flatMap(add)).toEqual([]);
  expect(add(ids[5], 0)).toEqual([{ item: 0, id: ids[5] }]);
  await writer.finish(new Map(), silentContext());
  spool.close();
  withLmdb(folder, (lmdb) => expect(ids.filter((id, index) => !lmdb.get(id).equals(valueOf(index)))).toEqual([]));
  const expected = stringifyPythonJson(new Map(ids.map((id, index) => [id, ids[index % 7]])));
  expect(readFileSync(join(folder, 'txt2img.json'), 'utf8')).toBe(expected);
});
