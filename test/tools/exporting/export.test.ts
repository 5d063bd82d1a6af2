import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { recordDuplicates } from '../../../core/data/datasets/duplicates.ts';
import { claimField } from '../../../core/data/datasets/fields.ts';
import { evenShards } from '../../../core/tools/exporting/shards.ts';
import { created, makeDataset } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { conversationDataset, datasetOf, exported, FORMATS, numberedDataset, picture } from './support.ts';

const textOf = (folder, name) => readFileSync(join(folder, name), 'utf8');
const itemsOf = (folder, split = 'train') => JSON.parse(textOf(folder, `${split}.json`));
const countsOf = ({ splits }) => splits.map(({ files }) => files.map(({ count }) => count));
const dataOf = (folder) => ({ ...snapshot(folder), 'boxwood.json': undefined, 'README.md': undefined });

describe('shards', () => {
  test('are even, and sizes.json counts them', async () => {
    const { dataset } = await numberedDataset(11);
    const { out } = await exported(dataset, 'webdataset', { shardSize: '5' });
    const sizes = { 'train-000000.tar': 4, 'train-000001.tar': 3, 'train-000002.tar': 4 };
    expect(JSON.parse(textOf(out, 'sizes.json'))).toEqual(sizes);
    expect(countsOf((await exported(dataset, 'parquet', { shardSize: '8K' })).result)).toEqual([[6, 5]]);
  });

  test('never pass the limit in samples, and differ by one at most', () => {
    for (let count = 1; count < 60; count++) {
      for (let samples = 1; samples < 20; samples++) {
        const rows = new Uint32Array(count).map((_, row) => row);
        const shards = evenShards(rows, new Float64Array(count), { samples });
        const lengths = shards.map(({ length }) => length);
        expect(shards.flatMap((shard) => [...shard])).toEqual([...rows]);
        expect(Math.max(...lengths)).toBeLessThanOrEqual(Math.min(samples, Math.min(...lengths) + 1));
      }
    }
  });

  test.for(['webdataset', 'parquet'])('of %s have the same bytes with any number of threads', async (format) => {
    const { dataset } = await numberedDataset(40);
    const flags = { shardSize: 3, shuffle: true, seed: 5 };
    const one = dataOf((await exported(dataset, format, { ...flags, threads: 1 })).out);
    expect(dataOf((await exported(dataset, format, { ...flags, threads: 3 })).out)).toEqual(one);
    expect(dataOf((await exported(dataset, format, { ...flags, seed: 6 })).out)).not.toEqual(one);
  });

  test('shuffled from a gzipped shard are those shuffled from a plain one', async () => {
    const { out } = await exported((await numberedDataset(30)).dataset, 'webdataset');
    const [plain, gzipped] = [join(out, 'train-000000.tar'), join(tempFolder(), 'a.tar.gz')];
    writeFileSync(gzipped, gzipSync(readFileSync(plain)));
    const shuffled = async (source) =>
      exported((await created([source])).out, 'webdataset', { shuffle: true, shardSize: 3, threads: 2 });
    const { out: spooled } = await shuffled(gzipped);
    expect(dataOf(spooled)).toEqual(dataOf((await shuffled(plain)).out));
    const ids = (await created([spooled])).samples.map(({ id }) => id);
    expect(new Set(ids).size).toBe(30);
    expect(ids.slice(0, 3)).not.toEqual(['s0', 's1', 's2']);
  });
});

describe('splits', () => {
  test('keep duplicates and shared photos on one side, also through a sample that is left out', async () => {
    const { dataset } = await numberedDataset(40, (n) => (n < 10 ? { photos: [`${n - (n % 2)}.jpg`] } : {}));
    await withDataset(dataset, 'write', (open) => recordDuplicates(open, [[1, 20, 30]], () => {}));
    for (let seed = 0; seed < 8; seed++) {
      const { out, result } = await exported(dataset, 'conversations', { fractions: [50, 50], where: 'n != 1', seed });
      const first = new Set(itemsOf(out).map(({ n }) => n));
      for (const group of [
        [0, 20, 30],
        [2, 3],
        [8, 9],
      ])
        expect(new Set(group.map((n) => first.has(n))).size).toBe(1);
      expect(first.size + itemsOf(out, 'validation').length).toBe(39);
      expect(Math.abs(result.splits[0].count - 19.5)).toBeLessThan(2);
    }
  });

  test('by a field take their names from it, and tell of groups that are cut', async () => {
    const { dataset } = await numberedDataset(3, (n) => ({
      photos: ['0.jpg'],
      fields: { part: ['rest-val', null, 'x'][n] },
    }));
    const { result, warnings } = await exported(dataset, 'parquet', { splitBy: 'part' });
    expect(result.splits.map(({ name }) => name)).toEqual(['rest_val', 'rest', 'x']);
    expect(warnings).toEqual([expect.stringContaining('puts 1 group of duplicates')]);
  });
});

describe('the card', () => {
  test('says what each rule removed, and bad items too', async () => {
    const { dataset, photos } = await numberedDataset(20);
    rmSync(join(photos, '18.jpg'));
    const flags = { where: 'n >= 4 AND n % 2 = 0', top: 'n:50%', skipBad: true };
    const { out, result } = await exported(dataset, 'parquet', flags);
    expect(result).toMatchObject({ count: 3, total: 20 });
    expect(textOf(out, 'README.md')).toContain(
      [
        '| n \\>= 4 | 4 | 16 |',
        '| n % 2 = 0 | 8 | 8 |',
        '| the top 50% by n (down to 12) | 4 | 4 |',
        '| bad item: missing-image | 1 | 3 |',
      ].join('\n'),
    );
  });

  test("keeps the user's words as text", async () => {
    const { dataset } = await numberedDataset(1);
    const title = 'no\n---\n# <script>[a](b)';
    const { out } = await exported(dataset, 'parquet', { title, license: 'no', where: "id != '<img src=x>|`'" });
    const [, header, body, ...more] = textOf(out, 'README.md').split(/^---$/m);
    expect(parse(header, { version: '1.1' })).toMatchObject({ pretty_name: title, license: 'no' });
    expect(more).toEqual([]);
    expect(body).not.toMatch(/(?<!\\)[<[]/);
  });
});

describe('bad samples', () => {
  test.for(FORMATS)('stop an export as %s, or are skipped', async (format) => {
    const { dataset, photos } = await numberedDataset(6);
    rmSync(join(photos, '1.jpg'));
    appendFileSync(join(photos, '2.jpg'), 'more');
    const out = join(tempFolder(), 'export');
    const error = await failureOf(exported(dataset, format, { out }));
    expect(error).toMatchObject({ code: 'missing-image', place: { key: 's1' } });
    expect(error.message).toContain('1.jpg');
    expect(existsSync(out)).toBe(false);
    const { result } = await exported(dataset, format, {
      skipBad: true,
      shardSize: format === 'parquet' ? 2 : undefined,
    });
    expect(result.skipped).toMatchObject([
      { item: 's1', code: 'missing-image' },
      { item: 's2', code: 'changed-source' },
    ]);
    expect(countsOf(result)).toEqual([format === 'parquet' ? [2, 2] : [4]]);
  });

  test('that the scan found are exported with a warning', async () => {
    const files = { 'a.jpg': Buffer.from('<html>'), 'b.jpg': await picture(1) };
    const { dataset } = await datasetOf(files, [{ photos: ['a.jpg'] }, { photos: ['b.jpg'] }]);
    await withDataset(dataset, 'write', ({ db }) => {
      claimField(db, { name: 'problem', type: 'text', origin: 'dataset scan' }, () => {});
      db.exec("UPDATE short_fields SET problem = 'undecodable' WHERE _row = 0");
    });
    expect((await exported(dataset, 'webdataset')).warnings).toEqual([
      expect.stringContaining('in 1 exported sample.'),
    ]);
    expect((await exported(dataset, 'webdataset', { where: 'problem IS NULL' })).warnings).toEqual([]);
  });
});

describe('conversations', () => {
  test("have the source's ids, no null, and each photo once", async () => {
    const { dataset, files } = await conversationDataset();
    const { out } = await exported(dataset, 'conversations');
    const items = itemsOf(out);
    expect(items.map((item) => Object.keys(item).join())).toEqual([
      'id,image,conversations',
      'id,image,conversations',
      'id,conversations,model',
    ]);
    expect(items.map(({ id }) => id)).toEqual(['a', 'a', '007']);
    expect(items[1].image.map((path) => readFileSync(join(out, path)))).toEqual(Object.values(files));
    expect(readdirSync(join(out, 'images'))).toHaveLength(2);
  });

  test('keep their dialect, and with --keep-paths need no photo', async () => {
    const { dataset, photos } = await conversationDataset({ conversationDialect: 'messages' }, ['user', 'assistant']);
    rmSync(photos, { recursive: true });
    const { out } = await exported(dataset, 'conversations', { keepPaths: true });
    expect(itemsOf(out)[0]).toEqual({
      id: 'a',
      images: ['coco/1.jpg'],
      messages: [
        { role: 'user', content: '<image>\nOne?' },
        { role: 'assistant', content: 'Yes.' },
      ],
    });
  });

  test('have numeric ids only if all are', async () => {
    const samples = [5, '007'].map((id) => ({ texts: [{ role: 'human', text: 'Hi' }], fields: { source_id: id } }));
    const dataset = await makeDataset(samples);
    const ids = async (where) => itemsOf((await exported(dataset, 'conversations', { where })).out).map(({ id }) => id);
    expect([await ids("id = '0'"), await ids()]).toEqual([[5], ['5', '007']]);
  });

  test('are made from captions with a prompt', async () => {
    const { dataset } = await numberedDataset(2, (n) => ({ texts: n === 0 ? ['A', 'B'] : [], tags: ['x'] }));
    const { out, result, warnings } = await exported(dataset, 'conversations', { prompt: 'What?', skipBad: true });
    expect(itemsOf(out)[0].conversations.map(({ value }) => value)).toEqual(['<image>\nWhat?', 'A', 'What?', 'B']);
    expect(result.skipped).toMatchObject([{ item: 's1', code: 'missing-field' }]);
    expect(warnings).toEqual([expect.stringContaining('1 tag')]);
  });
});

test.for(FORMATS)('--force replaces an export as %s, and nothing else in its folder', async (format) => {
  const { dataset } = await numberedDataset(4);
  const { out } = await exported(dataset, format, { fractions: [0.5, 0.5] });
  const folder = { imagefolder: 'validation/', conversations: 'images/' }[format] ?? '';
  const mine = ['mine.tar', 'test.json', `${folder}mine.jpg`];
  for (const name of mine) writeFileSync(join(out, name), 'mine');
  expect((await failureOf(exported(dataset, 'parquet', { out }))).code).toBe('output-exists');
  await exported(dataset, 'parquet', { out, force: true });
  const files = Object.entries(snapshot(out)).flatMap(([name, hash]) => (hash === '/' ? [] : name));
  expect(files).toEqual([...mine, 'README.md', 'boxwood.json', 'train-00000-of-00001.parquet'].sort());
});

test('an export never replaces the shards that it reads', async () => {
  const { out } = await exported((await numberedDataset(2)).dataset, 'webdataset');
  const again = exported((await created([out])).out, 'webdataset', { out, force: true });
  expect((await failureOf(again)).code).toBe('output-conflict');
});

test.for([
  ['imagefolder', { shardSize: 2 }, /--shard-size does not apply/],
  ['parquet', { prompt: 'x' }, /--prompt does not apply/],
  ['parquet', { shardSize: '0' }, /number of samples/],
  ['parquet', { shardSize: 1.5 }, /number of samples/],
  ['parquet', { fractions: [0.5, 0.2] }, /add up/],
  ['parquet', { fractions: [0.5, 0.5], names: ['a', 'A'] }, /"A" cannot name/],
  ['parquet', { names: ['../a'] }, /cannot name/],
  ['parquet', { fractions: [0.5, 0.5], splitBy: 'n' }, /neither/],
  ['parquet', { fractions: [25, 25, 25, 25] }, /4 parts need/],
  ['parquet', { splitBy: 'm' }, /"m"/],
  ['parquet', { splitBy: 'part' }, /"a b" would give the split "a_b"/],
  ['parquet', { where: 'n > 9' }, /keeps no sample/],
])('%s with %j is refused', async ([format, flags, message]) => {
  const { dataset } = await numberedDataset(2, (n) => ({ fields: { n, part: ['a-b', 'a b'][n] } }));
  expect((await failureOf(exported(dataset, format, flags))).message).toMatch(message);
});
