// Texts are told by their fields, in whatever file they come.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { encodePickle } from '../../../core/formats/python/pickle-writer.ts';
import { openTable } from '../../../core/formats/tables/open-table.ts';
import { readRows } from '../../../core/formats/tables/table.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { buildFrom } from '../../support/text-sources.ts';
import { cocoCaptions } from '../../support/texts.ts';

const json = JSON.stringify;
const lines = (rows) => rows.map((row) => `${json(row)}\n`).join('');
const pickled = (value) =>
  encodePickle(
    JSON.parse(json(value), (_, item) => (item?.constructor === Object ? new Map(Object.entries(item)) : item)),
  );
const summary = ({ records }) => records.map((row) => [row.id, row.caption ?? row.question, row.img_fname]);
const key = (prefix, id) => `${prefix}_${String(id).padStart(12, '0')}.npz`;

function saved(content) {
  const path = join(tempFolder(), 'source');
  writeFileSync(path, content);
  return path;
}
const inspect = (content) => runOperation('inspect', { path: saved(content) });

const ROWS = [
  { image: 'p1.jpg', caption: 'a café, with a dog' },
  { image: 'p1.jpg', caption: 'a dog on grass' },
  { image: 'p2.jpg', caption: 'a red boat' },
];
const EXPECTED = ROWS.map(({ image, caption }, row) => [String(row), caption, image.replace('jpg', 'npz')]);
const COLUMNS = { image: ROWS.map(({ image }) => image), caption: ROWS.map(({ caption }) => caption) };
const joined = (line) => ROWS.map(({ image, caption }) => `${line(image, caption)}\n`).join('');
const CONTAINERS = {
  CSV: `image,caption\n${joined((image, caption) => `${image},"${caption}"`)}`,
  TSV: joined((image, caption) => `${image}\t${caption}`),
  'plain lines': joined((image, caption) => `${image} ${caption}`),
  JSON: json(ROWS),
  'JSON Lines': lines(ROWS),
  'JSON columns': json(COLUMNS),
  'a pickled list': pickled(ROWS),
  'a list in a pickled dict': pickled({ version: 1, data: ROWS }),
  'pickled columns': pickled(COLUMNS),
};

describe('one set of captions', () => {
  test.each(Object.entries(CONTAINERS))('in %s, gzipped or not', async (_, content) => {
    const { records } = await buildFrom([json(ROWS)]);
    for (const bytes of [content, gzipSync(content)]) {
      const built = await buildFrom([bytes]);
      expect(summary(built)).toEqual(EXPECTED);
      expect(built.records).toEqual(records);
      expect(await inspect(bytes)).toMatchObject({ kind: 'annotations', count: 3 });
    }
  });

  test('in the files that NumPy and Arrow write', async (context) => {
    const folder = tempFolder();
    python(context)(
      `
      import numpy as np, pyarrow as pa, pyarrow.parquet as pq, os
      os.chdir(args["folder"])
      rows = args["rows"]
      write = lambda name, rows: pq.write_table(pa.Table.from_pylist(rows), name)
      np.save("plain.npy", np.array(rows, dtype=object))
      np.save("imdb.npy", np.array([{"dataset_name": "coco"}] + rows, dtype=object))
      write("plain", rows)
      write("binary", [dict(row, caption=row["caption"].encode()) for row in rows])
      write("nested", [dict(image=dict(bytes=b"\\xff\\xd8" * 2000, path=row["image"]), about=dict(text=row["caption"])) for row in rows])`,
      { folder, rows: ROWS },
    );
    for (const name of ['plain.npy', 'imdb.npy', 'plain', 'binary', 'nested']) {
      const path = join(folder, name);
      expect(summary(await buildFrom([], { files: [path] })), name).toEqual(EXPECTED);
      expect(await runOperation('inspect', { path }), name).toMatchObject({ kind: 'annotations', count: 3 });
    }
    const { rows } = await runOperation('text preview', { file: join(folder, 'binary') });
    expect(rows).toEqual(ROWS.map(Object.values));

    const { table } = await openTable(join(folder, 'nested'), silentContext(), { keepsBytes: true });
    const [first] = await Array.fromAsync(readRows(table, silentContext()));
    expect(Buffer.from(first.read().get('image').get('bytes'))).toEqual(Buffer.alloc(4000, 'ffd8', 'hex'));
  });

  test("in COCO's layout, as JSON and as a pickle", async () => {
    const [plain, other] = [await buildFrom([json(cocoCaptions())]), await buildFrom([pickled(cocoCaptions())])];
    expect(other.count).toBe(10);
    expect(other.records).toEqual(plain.records);
  });
});

describe('nested rows', () => {
  const qas = (id) => [0, 1].map((n) => ({ qa_id: 10 * id + n, image_id: id, question: `is it ${n} ?`, answer: 'no' }));
  const GENOME = [...[1, 2].map((id) => ({ id, qas: qas(id) })), { id: 3, qas: [] }];
  const questions = [10, 11, 20, 21].map((id) => [String(id), `is it ${id % 10} ?`, key('vg', Math.floor(id / 10))]);

  test.each([
    ['guessed', json(GENOME), {}],
    ['in JSON Lines', lines(GENOME), {}],
    ['in a pickle', pickled(GENOME), {}],
    ['in the cells of a TSV', `id\tqas\n${GENOME.map(({ id, qas }) => `${id}\t${json(qas)}\n`).join('')}`, {}],
    ['named by their list', json(GENOME), { textField: 'qas', imageField: 'id' }],
    ['named by paths', json(GENOME), { textField: 'qas[].question', idField: 'qas[].qa_id', imageField: 'id' }],
  ])('give a text for each item: %s', async (_, content, flags) => {
    const built = await buildFrom([content], { prefix: 'vg', ...flags });
    expect([built.task, summary(built)]).toEqual(['vqa', questions]);
    expect(built.passedOver).toContainEqual(expect.objectContaining({ cause: 'with no text in its list', count: 1 }));
  });

  test('a missing text spares the others of its row', async () => {
    const regions = [{ region_id: 5, phrase: 'a boat' }, { region_id: 6 }, { region_id: 7, phrase: 'a dog' }];
    const flags = { idField: 'regions[].region_id', skipBad: true };
    const built = await buildFrom([json([{ image: 'p1.jpg', regions }])], flags);
    expect(built.records.map(({ id }) => id)).toEqual(['5', '7']);
    expect(built.skipped).toHaveLength(1);
  });

  test('lists in lists are numbered, and take the image from any level', async () => {
    const turns = (...texts) => texts.map((say) => ({ say }));
    const rows = [
      { photo: { file: 'p1.jpg' }, rounds: [{ turns: turns('a dog', 'a cat') }, { turns: turns('a cow') }] },
    ];
    const built = await buildFrom([json(rows)], { textField: 'rounds[].turns[].say', imageField: 'photo.file' });
    expect(summary(built)).toEqual(['a dog', 'a cat', 'a cow'].map((text, place) => [`0#${place}`, text, 'p1.npz']));
  });

  test('a wrong path is refused with the right ones, and two likely ones are not chosen between', async () => {
    expect((await failureOf(buildFrom([json(GENOME)], { textField: 'qas[].q' }))).message).toContain('qas[].question');
    const both = json([{ image: 'p1.jpg', en: { caption: 'a dog' }, de: { caption: 'ein Hund' } }]);
    expect((await failureOf(buildFrom([both]))).message).toContain('"en.caption" or "de.caption"');
  });
});

describe('several columns', () => {
  const WIDE = 'file_name,caption_0,caption_1\np1.jpg,a kite,a dog\np2.jpg,,a boat\n';
  test.each([{}, { textField: 'caption_0,caption_1' }, { textField: '2, 3' }])('with %j', async (flags) => {
    expect(summary(await buildFrom([WIDE], flags))).toEqual([
      ['0#0', 'a kite', 'p1.npz'],
      ['0#1', 'a dog', 'p1.npz'],
      ['1#1', 'a boat', 'p2.npz'],
    ]);
  });

  test('one that is missing is refused', async () => {
    expect(await failureOf(buildFrom([WIDE], { textField: 'caption_0,other' }))).toMatchObject({
      code: 'missing-field',
    });
  });
});

describe('plain lines', () => {
  const images = ({ records }) => records.map((row) => Number(/\d+/.exec(row.img_fname)));

  test('have an image each, or as --per-image says, and a blank one shifts none', async () => {
    const text = 'a dog, running\n\na cat, asleep\na cow, grazing\n\n';
    const plain = await buildFrom([text]);
    expect([images(plain), plain.warnings]).toEqual([[0, 2, 3], expect.stringContaining('--per-image')]);
    expect(plain.records[0].caption).toBe('a dog, running');
    expect(images(await buildFrom([text], { perImage: 2 }))).toEqual([0, 1, 1]);
    expect((await failureOf(buildFrom([text], { perImage: 3 }))).message).toContain('4 rows, which is not 3 for each');
    expect(await failureOf(buildFrom([json(ROWS)], { perImage: 3 }))).toMatchObject({ code: 'usage' });
  });

  test('are previewed to the last, which may have no line break', async () => {
    const { rows } = await runOperation('text preview', { file: saved('p1 a red kite\np2 a boat') });
    expect(rows.flat()).toEqual(['p1', 'a red kite', 'p2', 'a boat']);
  });

  test('may be in a script without spaces', async () => {
    const built = await buildFrom(['6200000001\t湖上有一条小船。\n6200000002\t天上有两只风筝。\n'], { prefix: 'zh' });
    expect(summary(built)[1]).toEqual(['1', '天上有两只风筝。', key('zh', 6200000002)]);
  });

  test('of words or numbers are no captions', async () => {
    for (const text of ['dog\ncat\n', 'the 0.1 0.2\nof 0.3 0.4\n']) {
      expect(await failureOf(buildFrom([text]))).toMatchObject({ code: 'unknown-format' });
    }
  });
});

test.each([
  lines([1, 2].map((id) => ({ vid_name: 'clip_1', desc: 'a red kite', desc_id: id }))),
  json({
    data: [1, 2].map((id) => ({ image_name: 'p1', image_path: 'x/p1.jpg', caption_id: id, caption_str: 'a kite' })),
  }),
])('inspect knows a table whose columns have unusual names', async (content) => {
  expect(await inspect(content)).toMatchObject({ kind: 'annotations', count: 2 });
});

test.each([
  ['version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n', 'this is a Git LFS pointer'],
  ['<!DOCTYPE html>\n<p>Sign in to go on</p>\n', 'this is an HTML page'],
  [Buffer.from('ffd8ffe000104a464946', 'hex'), 'this is a JPEG'],
  [Buffer.from('504b03041400000008000000', 'hex'), 'this is a zip archive'],
  [Buffer.alloc(600, '01fe0299c3a9', 'hex'), 'this is binary data'],
])('a file of another kind is named for what it is (%#)', async (content, reason) => {
  expect((await failureOf(buildFrom([content]))).message).toContain(reason);
  expect((await failureOf(buildFrom([json(ROWS)], { tokenizer: saved(content) }))).message).toContain(reason);
});

describe('encodings', () => {
  const csv = (hex) => Buffer.concat([Buffer.from('image,caption\np1.jpg,a '), Buffer.from(hex, 'hex')]);

  test.each([
    ['gbk', 'd0a1b4ac', 'a 小船'],
    ['windows-1251', 'eaeef2', 'a кот'],
    [undefined, '93e994', 'a “é”'],
    [undefined, '636166e9', 'a café'],
  ])('--encoding %s', async (encoding, hex, caption) => {
    expect((await buildFrom([csv(hex)], { encoding })).records[0].caption).toBe(caption);
  });

  test.each(['windows-1251', 'utf-8'])(
    'it reaches a vocabulary and answers, unless they are UTF-8 (%s)',
    async (savedAs) => {
      const save = (text) => {
        const path = join(tempFolder(), 'side');
        writeFileSync(path, iconv.encode(text, savedAs));
        return path;
      };
      const tokenizer = save('[UNK]\n[CLS]\n[SEP]\n[MASK]\n!\nкто\nэто\n');
      const rows = iconv.encode('image,question,answer\np1.jpg,кто это,кот\n', 'windows-1251');
      const built = await buildFrom([rows], { encoding: 'windows-1251', tokenizer, answers: save('["да", "кот"]') });
      expect(built.records[0]).toMatchObject({ input_ids: [5, 6], target: { labels: [1] } });
    },
  );

  test('a wrong or unknown name is refused', async () => {
    expect(await failureOf(buildFrom([csv('e920')], { encoding: 'utf-8' }))).toMatchObject({ code: 'corrupt' });
    expect(await failureOf(buildFrom([csv('61')], { encoding: 'klingon' }))).toMatchObject({ code: 'usage' });
  });

  test('Windows-1252 is read where its first accent comes late', async () => {
    const filler = `p1.jpg,a dog,${'x'.repeat(1 << 17)}\n`.repeat(12);
    const built = await buildFrom([Buffer.from(`image,caption,note\n${filler}p2.jpg,a caf\xe9,\n`, 'latin1')]);
    expect(built.records.map(({ caption }) => caption)).toContain('a café');
  });
});

describe('--split', () => {
  test('warns of a name that no text has', async () => {
    const rows = lines(ROWS.map((row, index) => ({ ...row, split: ['train', 'restval', 'test'][index] })));
    const built = await buildFrom([rows], { split: 'train,resval' });
    expect([built.count, built.warnings]).toEqual([1, '--split names "resval", but no text is in that split']);
    expect((await buildFrom([rows], { split: 'train,restval' })).warnings).toBe('');
  });

  test.each([pickled, json, lines])("counts RefCOCO's refs of other splits (%#)", async (save) => {
    const sentences = (id) => [{ sent_id: id, sent: 'the dog' }];
    const refs = ['train', 'val', 'val'].map((split, id) => ({
      ref_id: id,
      ann_id: 5,
      image_id: 7,
      split,
      sentences: sentences(id),
    }));
    const instances = json({ images: [{ id: 7 }], annotations: [{ id: 5, image_id: 7, bbox: [0, 0, 1, 1] }] });
    const built = await buildFrom([save(refs), instances], { split: 'train,tset' });
    expect(built).toMatchObject({
      count: 1,
      passedOver: [{ cause: 'of the split "val"', count: 2, ranges: [[1, 2]] }],
    });
    expect(built.warnings).toContain('"tset"');
  });
});
