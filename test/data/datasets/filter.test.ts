import { join } from 'node:path';
import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { withSelection } from '../../../core/data/datasets/selection.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { idsOf, makeDataset } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';

const box = { x: 0, y: 0, width: 1, height: 1, photo: 0 };
const url = (name) => `https://example.org/a/long/way/to/${name}.jpg`;

function pets() {
  return makeDataset([
    {
      id: 'a',
      texts: ['A black cat'],
      fields: { width: 300, height: 200, url: url('a'), score: 0.3, labels: ['chat', 'été'] },
    },
    {
      id: 'b',
      texts: ["It's a dog", 'black fur'],
      fields: { width: 100, height: 400, url: url('b'), score: 0.1, nsfw: true },
    },
    {
      id: '7',
      texts: ['一只黑猫在睡觉'],
      fields: { width: 500, height: 500, 'the key': '007', score: 0.3, nsfw: false },
    },
    { id: 'd', photos: [{ name: 'x/d.png' }], boxes: [{ ...box, label: 'dog' }], fields: { width: 200, height: 200 } },
  ]);
}

describe('a filter', () => {
  test.each([
    ['min(width, height) >= 200', 'a 7 d'],
    ['width / height > 1.2', 'a'],
    ['WIDTH between 100 and 200 AND height = 200', 'd'],
    ["url LIKE '%b.jpg' OR width = 500", 'b 7'],
    ["url LIKE '%.jpg' AND width > 100", 'a'],
    [`"the key" = '007'`, '7'],
    ['id = 7', '7'],
    ["id IN ('a', 'd')", 'a d'],
    ['nsfw = false', '7'],
    ['nsfw IS NOT true', 'a 7 d'],
    ["text LIKE '%it''s%'", 'b'],
    ['text IS NULL', 'd'],
    ['word_count(text) > 3', 'b'],
    ["text REGEXP '^A \\w+ cat$'", 'a'],
    ["photo = 'x/d.png'", 'd'],
    ['text_count = 2 OR box_count = 1', 'b d'],
    ["has_words('BLACK')", 'a b'],
    ["has_words('dog black') AND width = 100", 'b'],
    ["has_words('bla*') AND has_words('cat')", 'a'],
    ["has_words('it''s \"OR\" dog')", ''],
    ["NOT has_words('black')", '7 d'],
    ["has_words('黑猫')", '7'],
    ["NOT has_words('黑猫')", 'a b d'],
    ["has_box('dog')", 'd'],
    ["labels LIKE '%été%'", 'a'],
    ["'chat' IN (SELECT value FROM json_each(labels))", 'a'],
    ['length(url) = (SELECT max(length(url)) FROM samples) AND score > (SELECT avg(score) FROM samples)', 'a'],
    ['CASE WHEN width > 100 AND height > 200 THEN 1 ELSE 0 END AND score > 0', '7'],
  ])('%s keeps %s', async (where, ids) => {
    expect((await idsOf(await pets(), where)).join(' ')).toBe(ids);
  });

  test.each([
    [
      'widht > 1',
      /no field "widht". Its fields are id, .*width, height, url, score, labels, nsfw, "the key"/,
      /mean width/,
    ],
    ['"cat" = text', /no field "cat"/, /single quotes/],
    ['problem IS NULL', /no field "problem"/, /dataset scan/],
    ['100 < width < 300', /cannot be chained/],
    ['score != NULL', /never true/],
    ['"the key" > 5', /holds text/],
    ["width IN ('100')", /holds numbers/],
    ["labels = 'chat'", /holds lists/],
    ['width > 1 & height > 1', /write AND/],
    ["NOT has_tag('rejct')", /no tag 'rejct'/],
    ["has_box('cat')", /it has dog/],
    ['random() > 0', /same samples/],
    ['width >', /cannot be used/],
    ['', /empty/],
    ['1; DROP TABLE texts', /one expression/],
    ['1) UNION SELECT 1 WHERE (1', /closes nothing/],
    ['1 -- x', /no comments/],
    ['width > @value', /not understood/],
    ["load_extension('x')", /cannot be used/],
    ["readfile('dataset.sqlite') IS NULL", /no such function/],
    ['(SELECT file FROM pragma_database_list) IS NULL', /not allowed/],
    ['(SELECT file FROM "pragma_database_list") IS NULL', /not allowed/],
    ['(WITH c(x) AS (SELECT 1 UNION ALL SELECT x FROM c) SELECT max(x) FROM c)', /not allowed/],
  ])('%s is refused, and changes nothing', async (where, message, hint?) => {
    const dataset = await pets();
    const before = snapshot(dataset);
    const error = await failureOf(runOperation('dataset tag', { dataset, where, add: ['x'] }));
    expect(error).toMatchObject({ code: 'usage', message: expect.stringMatching(message) });
    if (hint) expect(error.hint).toMatch(hint);
    expect(snapshot(dataset)).toEqual(before);
  });

  test('of any tokens gives samples or a usage error', async () => {
    const dataset = await pets();
    const words = `width url text id ( ) , AND OR NOT BETWEEN CASE END IN IS NULL < = / - 1 'a' " has_words SELECT FROM`;
    const filters = fc.array(fc.constantFrom(...words.split(' ')), { maxLength: 7 }).map((parts) => parts.join(' '));
    const check = fc.asyncProperty(filters, async (where) => {
      await idsOf(dataset, where).catch(({ code }) => expect(code).toBe('usage'));
    });
    await fc.assert(check, { seed: 1, numRuns: 500 });
  });

  test('says what each rule removes', async () => {
    const where = 'width BETWEEN 150 AND 900 AND (score > 0.2 OR nsfw)';
    const account = await withDataset(await pets(), 'read', (dataset) =>
      withSelection(dataset, { where, top: 'width:0.5' }, (selection) => selection.account()),
    );
    expect(account).toEqual([
      { rule: 'width BETWEEN 150 AND 900', removed: 1 },
      { rule: '(score > 0.2 OR nsfw)', removed: 1 },
      { rule: 'the top 50% by width (down to 500)', removed: 1 },
    ]);
  });
});

test('the top share is exact at a tie, and leaves out samples without a value', async () => {
  const dataset = await pets();
  expect(await idsOf(dataset, undefined, 'score:34%')).toEqual(['a']);
  expect(await idsOf(dataset, undefined, 'score:1')).toEqual(['a', 'b', '7']);
  expect(await idsOf(dataset, "id != 'a'", 'score:0.5')).toEqual(['7']);
  expect((await failureOf(idsOf(dataset, undefined, 'score:30'))).message).toMatch(/such as score:30%/);
  expect((await failureOf(idsOf(dataset, undefined, 'url:30%'))).message).toMatch(/does not hold numbers/);
});

test('list sorts, limits and counts', async () => {
  const dataset = await pets();
  const listed = await runOperation('dataset list', { dataset, sort: '-score', limit: 2, offset: 1 });
  expect(listed).toMatchObject({ count: 4, samples: [{ id: '7', fields: { nsfw: false, url: null } }, { id: 'b' }] });
  expect((await runOperation('dataset list', { dataset, sort: 'score' })).samples.map(({ id }) => id).join('')).toBe(
    'ba7d',
  );
});

test('list writes ids, JSON, and a CSV file that runs no formula', async () => {
  const dataset = await makeDataset([{ id: '=1+1', texts: ['@x'], fields: { n: -2, big: 2n ** 60n } }]);
  const written = async (name) => {
    const out = join(tempFolder(), name);
    await runOperation('dataset list', { dataset, out });
    return readFileSync(out, 'utf8');
  };
  expect(await written('ids.txt')).toBe('=1+1\n');
  expect(await written('a.jsonl')).toContain('"fields": {"n": -2, "big": 1152921504606846976}');
  expect(JSON.parse(await written('a.json'))).toMatchObject([{ id: '=1+1', texts: ['@x'] }]);
  expect((await written('a.csv')).replaceAll('"', '')).toContain("'=1+1,,'@x,,-2,1152921504606846976");
});

test('tags are added, removed and filtered by', async () => {
  const dataset = await pets();
  const tag = (input) => runOperation('dataset tag', { dataset, ...input });
  expect(await tag({ where: 'width >= 200', add: ["it's wide"] })).toMatchObject({
    count: 3,
    added: { "it's wide": 3 },
  });
  expect(await tag({ where: 'height > 200', remove: ["it's wide"] })).toMatchObject({
    count: 2,
    removed: { "it's wide": 1 },
  });
  expect(await idsOf(dataset, "has_tag('it''s wide')")).toEqual(['a', 'd']);
  await tag({ where: 'width < 0', add: ['none'] });
  expect(await idsOf(dataset, "NOT has_tag('none')")).toHaveLength(4);
  expect((await failureOf(tag({ remove: ['wide'] }))).message).toMatch(/no tag "wide"/);
  expect((await runOperation('inspect', { path: dataset, key: 'a' })).record.tags).toEqual(["it's wide"]);
});
