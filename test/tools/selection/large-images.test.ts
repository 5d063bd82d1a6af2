// What lets image DBs have tens of millions of images.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { Random } from '../../../core/base/random.ts';
import { indexNames } from '../../../core/data/images/key-finder.ts';
import { NameIndex } from '../../../core/data/images/name-index.ts';
import { encodeImageRecord } from '../../../core/data/images/record.ts';
import { writeVariant } from '../../../core/data/images/write-variant.ts';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { KeyTable, rowRange } from '../../../core/formats/text/key-table.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { tempFolder } from '../../support/files.ts';

const context = silentContext();

test('names that are fetched by their hashes match as names that are held', async () => {
  const random = new Random(1);
  const pick = (items) => items[random.below(items.length)];
  const stem = () => pick(['', 'cat_', 'Cat_', 'coco_val2014_0000', 'é-']) + random.below(pick([3, 400]));
  const name = () => `${pick(['', 'a/', 'b/', 'a/val/', `f${random.below(60)}/`])}${stem()}${pick(['.jpg', '.png'])}`;
  const names = new Map(Array.from({ length: 900 }, (_, row) => [`key${row}`, name()]));
  const keys = new KeyTable();
  for (const key of names.keys()) keys.add(key);
  const fetching = await indexNames(keys, rowRange(100, 900), (key) => names.get(key), context);
  const holding = new NameIndex([...names].slice(100));
  const queries = Array.from({ length: 600 }, () => ({ name: name() }));
  const expected = queries.map((query) => holding.match(query));
  expect(queries.map((query) => fetching.match(query))).toEqual(expected);
  expect(new Set(expected.map(({ length }) => Math.min(2, length))).size).toBe(3);
});

test('a key that only the nbb file has is no image of a subset, a split or a merge', async () => {
  const out = join(tempFolder(), 'images');
  const variant = { rule: { mode: 'threshold', confTh: 0.2, minBb: 1, maxBb: 100 }, compressed: false };
  const record = encodeImageRecord(new Map([['features', ndarray('float32', [1, 2], new Float32Array(2))]]), false);
  await writeVariant({ out, variant, force: false, sources: [], options: {} }, context, async (writer) => {
    ['c', 'é', 'a', 'b'].forEach((key, row) => writer.add(key, record, row + 1));
  });
  const nbbIn = (root) => join(root, 'nbb_th0.2_max100_min1.json');
  const counts = readFileSync(nbbIn(out), 'utf8');
  expect(counts).toBe('{"c": 1, "\\u00e9": 2, "a": 3, "b": 4}');
  writeFileSync(nbbIn(out), counts.replace('{', '{"stray": 9, '));

  const [subset, split, merged] = ['subset', 'split', 'merged'].map((name) => join(tempFolder(), name));
  expect(await runOperation('subset', { source: out, minBoxes: 3, out: subset })).toMatchObject({ count: 2, total: 4 });
  const { parts } = await runOperation('split', { source: out, parts: 2, out: split });
  expect(parts.map(({ count }) => count)).toEqual([2, 2]);
  await runOperation('merge', { sources: [subset, out], keepFirst: true, out: merged });
  expect(readFileSync(nbbIn(merged), 'utf8')).toBe('{"a": 3, "b": 4, "c": 1, "\\u00e9": 2}');
});
