import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { countBoxes } from '../../../core/data/images/box-rule.ts';
import { ImageDb } from '../../../core/data/images/image-db.ts';
import { DEFAULT_RULE } from '../../../core/data/images/variants.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { classesOf, readClassNames } from '../../../core/tools/browsing/box-labels.ts';
import { allMatches, filteredPage } from '../../../core/tools/browsing/filtered-page.ts';
import { floats, makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { cocoCaptions, textBuildInput } from '../../support/texts.ts';

const range = { offset: 0, limit: 100 };

test('a slow filter answers with what it has, and goes on from there', async () => {
  const seen = [];
  const entriesAt = (index) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    return seen.push(index) && index % 3;
  };
  const sieve = { owner: {}, filter: 'thirds', count: 90, prepare: () => entriesAt, measure: (index) => index % 3 };
  const page = (offset) => filteredPage(sieve, { offset, limit: 4 }, (index, entry) => `${index}.${entry}`);
  expect(page(0).searched).toBeLessThan(1);
  expect(await allMatches(() => sieve, silentContext())).toHaveLength(60);
  expect(page(2)).toEqual({
    total: 90,
    items: ['2.1', '4.0', '5.0', '5.1'],
    tally: [
      [1, 30],
      [2, 30],
    ],
  });
  expect(seen).toHaveLength(90);
});

test('filters by key, box count and ids all apply, and regions follow their images', async () => {
  const { path, keys } = await makeImageDb(tempFolder());
  const filter = { key: 'COCO_', boxes: [11, 13], ids: [keys[0], keys[2], keys[4], 'absent'] };
  expect(await runOperation('lookup image keys', { path, filter })).toEqual([keys[2], keys[4]]);
  const { total, items } = await runOperation('lookup images', {
    source: { path },
    filter,
    regions: true,
    offset: 10,
    limit: 2,
  });
  expect([total, items.map(({ key, row }) => [key, row])]).toEqual([
    11 + 13,
    [
      [keys[2], 10],
      [keys[4], 0],
    ],
  ]);
});

test('the class of soft labels is the best one after the background', () => {
  expect(classesOf(new Map([['soft_labels', floats([2, 3], [0.9, 0.02, 0.08, 0, 0.6, 0.4])]]))).toEqual([1, 0]);
});

test('real class names are read by line, and an answer table is refused', async (context) => {
  const names = await readClassNames(realData(context, 'label-vocabs/objects_vocab.txt'));
  expect([names.length, names[0]]).toEqual([1600, 'yolk']);
  await expect(readClassNames(realData(context, 'label-vocabs/vqa_ans2label.json'))).rejects.toThrow(
    'one name on each line',
  );
});

test('a search takes words in any order, and signs and quoted phrases as they are', async () => {
  const annotations = cocoCaptions({ images: 3, perImage: 1 });
  ['A red dog', 'A dog, red (c++)', 'Cafe\u0301 cat'].forEach(
    (text, at) => (annotations.annotations[at].caption = text),
  );
  const { path } = await runOperation('text build', textBuildInput(tempFolder(), annotations));
  const find = async (search) =>
    (await runOperation('lookup texts', { path, filter: { search }, ...range })).items.map(({ id }) => id);
  const found = await Promise.all(['DOG red', '"red dog"', '(c++', '.*', 'café', '000002.npz'].map(find));
  expect(found).toEqual([['1', '2'], ['1'], ['2'], [], ['3'], ['2']]);
});

test("thresholds are explored on a DB's features while they exist, and previews count as the build did", async () => {
  const folder = tempFolder();
  const { path, root } = await makeImageDb(folder);
  using db = new ImageDb(path);
  const { origin, previews, cutBy, isWhole } = await runOperation('lookup threshold sample', { path });
  expect([origin.source, cutBy, isWhole]).toEqual([join(folder, 'npz'), undefined, true]);
  expect(previews.map(({ scores, storedAs }) => countBoxes(scores, storedAs, DEFAULT_RULE))).toEqual(
    db.keys().map((key) => db.nbb(key)),
  );
  rmSync(join(folder, 'npz'), { recursive: true });
  expect(await runOperation('lookup threshold sample', { path })).toMatchObject({
    origin: { source: root },
    cutBy: DEFAULT_RULE,
  });
});

test('an array is not saved over a file that the dialog did not name', async () => {
  const folder = tempFolder();
  const { path, keys } = await makeImageDb(folder);
  writeFileSync(join(folder, 'mine.npy'), 'mine');
  const saving = runOperation('lookup save array', { path, key: keys[0], name: 'conf', out: join(folder, 'mine') });
  await expect(saving).rejects.toMatchObject({ code: 'output-exists' });
  expect(readFileSync(join(folder, 'mine.npy'), 'utf8')).toBe('mine');
});
