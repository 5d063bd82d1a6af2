import { expect, test } from 'vitest';
import { Random } from '../../../core/base/random.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { fingerprintOf } from '../../../core/storage/fingerprint.ts';
import { facetRule, searchRule } from '../../../core/tools/browsing/facets/facet-rules.ts';
import { idsOf, makeDataset } from '../../support/datasets.ts';

const ODD_NAME = 'a "name" OR 1';
const ODD_TEXTS = ["it's", '50% _off_', 'back\\slash', "') OR 1 = 1 --", ''];

function untidy(count) {
  const random = new Random(3);
  const pick = (values) => values[random.below(values.length)];
  const box = (label) => ({ label, x: 0, y: 0, width: 1, height: 1, photo: 0 });
  return Array.from({ length: count }, (_, row) => ({
    texts: pick([[], ['a black cat'], ['two cats', '50% off'], [`a dog ${'x'.repeat(random.below(60))}`]]),
    boxes: pick([[], [box('dog'), box('dog')], [box('dog'), box("cat's")]]),
    tags: pick([[], ['good'], ['good', 'odd one']]),
    fields: {
      score: pick([null, 0.3, 0.1 + 0.2, random.normal(), random.normal()]),
      bytes: row === 7 ? 1e12 : random.below(5000),
      rating: pick([1, 2, 3, null]),
      [ODD_NAME]: pick([...ODD_TEXTS, null]),
      safe: pick([true, false, null]),
      labels: pick([null, [], ['a'], ['a', 'b', 'b'], [3]]),
      type: pick([['x'], null]),
      either: pick([1, '1', null]),
      exif: pick([new Map([['Model', 'X']]), null]),
      url: pick([`https://example.org/${row}`, null]),
    },
  }));
}

async function facetsOf(path) {
  const { fields } = await runOperation('inspect', { path });
  const named = [...fields, { name: 'box_count', type: 'integer' }].map(({ name, type }) => ({
    of: 'field',
    name,
    type,
  }));
  return [{ of: 'tags' }, { of: 'boxes' }, { of: 'length' }, ...named];
}

const counts = (path, facet, rest) => runOperation('lookup facet', { path, facet, most: 100, ...rest });
const page = (path, rest) => runOperation('lookup samples', { path, offset: 0, limit: 1000, ...rest });
const field = (name, type) => ({ of: 'field', name, type });

test('each count of the filter panel is what its rule keeps on the command line', async () => {
  const path = await makeDataset(untidy(600));
  const where = 'bytes > 1000';
  const kinds = {};
  for (const facet of await facetsOf(path)) {
    const found = await counts(path, facet, { where });
    kinds[facet.name ?? facet.of] = found.kind;
    const choices = [
      [{ missing: true }, found.missing],
      [{ present: true }, found.total - found.missing],
      ...(found.values ?? []).flatMap(([value, count]) => [
        [{ values: [value] }, count],
        [{ values: [value], match: 'none' }, found.total - count],
      ]),
      ...(found.bins ?? []).map(({ from, below, count }) => [{ from, below }, count]),
    ];
    for (const [choice, count] of choices) {
      const { sql } = facetRule(facet, choice);
      const listed = await runOperation('dataset list', { dataset: path, where: `${where} AND (${sql})`, limit: 1 });
      expect([sql, listed.count]).toEqual([sql, count]);
    }
  }
  expect(Object.groupBy(Object.keys(kinds), (name) => kinds[name])).toEqual({
    values: ['tags', 'boxes', 'rating', ODD_NAME, 'safe', 'labels', 'either', 'box_count'],
    histogram: ['length', 'score', 'bytes'],
    free: ['type', 'exif', 'url'],
  });
  // The one huge value falls into the last bar, and leaves the others their room.
  expect((await counts(path, field('bytes', 'integer'))).bins.at(-1).from).toBeLessThan(5001);
});

test('what is typed is searched as text', async () => {
  const path = await makeDataset(
    ODD_TEXTS.map((text) => ({ id: `id ${text}`, texts: [text], fields: { note: text } })),
  );
  const contains = (part) => idsOf(path, facetRule(field('note', 'text'), { contains: part }).sql);
  for (const [part, place] of [
    ["it's", 0],
    ['%', 1],
    ['_', 1],
    ['\\', 2],
    ["') OR", 3],
  ]) {
    const wanted = [`id ${ODD_TEXTS[place]}`];
    expect(await contains(part)).toEqual(wanted);
    for (const hasTexts of [true, false]) expect(await idsOf(path, searchRule(part, hasTexts).sql)).toEqual(wanted);
  }
  expect(await idsOf(path, searchRule('sla', true).sql)).toHaveLength(1);
  expect(await idsOf(path, searchRule('sla ', true).sql)).toEqual([]);
});

test('pages of a sorted filter agree with the command line, at the start and deep down', async () => {
  const path = await makeDataset(untidy(20_000));
  const rules = ['bytes >= 500', "has_words('cat*')", "(rating = 1 OR has_box('dog'))"];
  for (const where of [rules[0], rules.join(' AND '), rules.slice(1).join(' AND '), undefined]) {
    const { count, samples } = await runOperation('dataset list', {
      dataset: path,
      where,
      sort: 'score desc',
      limit: 4000,
    });
    for (const offset of [0, 3000, 1000]) {
      const { total, items } = await page(path, { where, sort: 'score desc', offset });
      expect([total, items.map(({ id }) => id)]).toEqual([
        count,
        samples.slice(offset, offset + 1000).map(({ id }) => id),
      ]);
    }
    expect((await counts(path, field('rating', 'integer'), { where })).missing).toBe(
      (await idsOf(path, `rating IS NULL AND ${where ?? 'true'}`)).length,
    );
  }
  const { items } = await page(path, { ids: ['9', 'unknown', '2', '9'], keepOrder: true });
  expect(items.map(({ id }) => id)).toEqual(['9', '2']);
});

test('counts and pages follow a change of tags, by the window or by a command', async () => {
  const path = await makeDataset([{ tags: ['a'] }, {}, {}]);
  const seen = async () => [
    (await counts(path, { of: 'tags' })).values,
    (await page(path, { where: "has_tag('a')" })).total,
  ];
  expect(await seen()).toEqual([[['a', 1]], 1]);
  await runOperation('lookup tag samples', { path, tag: 'a', tagged: true, ids: ['1'] });
  expect(await seen()).toEqual([[['a', 2]], 2]);
  await runOperation('dataset tag', { dataset: path, add: ['a'] });
  expect(await seen()).toEqual([[['a', 3]], 3]);
});

test('saved views are kept in the dataset, and leave its fingerprint alone', async () => {
  const path = await makeDataset([{}]);
  const before = fingerprintOf(path);
  const view = {
    name: "Tom's",
    rules: [{ key: 'sql', label: 'all', sql: 'true' }],
    sort: { field: 'id', descending: true },
  };
  expect(await runOperation('lookup save view', { path, name: view.name, view })).toBeUndefined();
  expect(await runOperation('lookup saved views', { path })).toEqual([view]);
  expect(fingerprintOf(path)).toBe(before);
  expect(await runOperation('lookup save view', { path, name: view.name })).toEqual(view);
  expect(await runOperation('lookup saved views', { path })).toEqual([]);
});
