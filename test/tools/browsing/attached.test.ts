import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { idListText } from '../../../core/storage/id-list-text.ts';
import { readableValue } from '../../../core/tools/browsing/readable-value.ts';
import { attachedWorkspace } from '../../support/attached.ts';
import { idsOf, makeDataset } from '../../support/datasets.ts';
import { makeTextDb, captionText } from '../../support/texts.ts';

const PAGE = { offset: 0, limit: 100 };

test("a DB's records obey the dataset's filter as its tags change, and show their samples", async () => {
  const { run, dataset, images, texts, at } = await attachedWorkspace();
  const filter = { within: { dataset, where: "has_tag('few')" } };
  const textIds = () => run('lookup text ids', { path: texts, filter });
  expect(await textIds()).toEqual(['11', '12', '21', '22', '31', '32']);
  await run('lookup tag samples', { path: dataset, tag: 'few', tagged: false, of: texts, ids: ['11', '32'] });
  expect(await textIds()).toEqual(['21', '22']);

  const { items } = await run('lookup images', { source: { path: images, dataset }, filter, ...PAGE });
  expect(items).toMatchObject([{ samples: ['2'], captions: [captionText(21)], captionCount: 2 }]);
  const columns = { record: ['img_fname'], sample: ['place'] };
  const page = await run('lookup texts', { path: texts, dataset, columns, filter, ...PAGE });
  expect(page.items[0]).toMatchObject({ sample: { id: '2' }, cells: [items[0].key, 'room 2'] });
  expect(await run('lookup record tags', { path: dataset, of: texts, ids: ['12', '22', 'none'] })).toEqual([
    [],
    [{ tag: 'few' }],
    [],
  ]);
  expect(await run('lookup set tags', { path: dataset, where: "place > 'room 1'" })).toEqual({
    count: 5,
    tags: [['few', 1]],
  });

  await run('buckets', { text: [texts], maxTokens: 512, out: at('plan.json') });
  expect(await run('lookup data', { path: at('plan.json'), search: false })).toMatchObject([{ owner: dataset }]);
});

test('a DB that is not attached, or has changed, is never shown as filtered', async () => {
  const { run, dataset, texts, at } = await attachedWorkspace();
  const filter = { within: { dataset, where: "has_tag('few')" } };
  const other = (await makeTextDb(at('other'))).path;
  await expect(run('lookup texts', { path: other, filter, ...PAGE })).rejects.toThrow('is not attached');
  await run('lookup texts', { path: texts, filter, ...PAGE });
  appendFileSync(join(texts, 'id2len.json'), ' ');
  await expect(run('lookup texts', { path: texts, filter, ...PAGE })).rejects.toThrow('has changed');
  expect(await run('lookup attachment', { path: dataset, of: texts })).toMatchObject({ isLinked: false });
  expect(await run('lookup carry tag', { path: dataset, of: texts, tag: 'old', ids: ['61'] })).toEqual([]);
});

test('a tag is carried into the dataset only for whole samples, never for one caption of two or a region', async () => {
  const { run, dataset, images, texts, tagged } = await attachedWorkspace();
  const carry = (of, tag, ids) => run('lookup carry tag', { path: dataset, of, tag, ids });
  expect(await carry(texts, 'left out', ['11', '21', '22', '61', 'gone'])).toEqual(['21', '22', '61']);
  expect(await tagged('left out')).toEqual(['2', '6']);
  const keys = await run('lookup image keys', { path: images });
  expect(await carry(images, 'dark', [keys[0], `${keys[1]}#0`])).toEqual([keys[0]]);
  expect(await tagged('dark')).toEqual(['1']);
});

test('undoing a tag on a filter spares the samples that had it before', async () => {
  const { run, dataset, tagged } = await attachedWorkspace();
  const request = { path: dataset, tag: 'few' };
  const { count, packed } = await run('lookup tag samples', { ...request, tagged: true, where: "place > 'room 2'" });
  expect([count, (await tagged('few')).length]).toEqual([3, 6]);
  await run('lookup tag samples', { ...request, tagged: false, packed });
  expect(await tagged('few')).toEqual(['1', '2', '3']);
});

test('an export that holds samples which are marked as left out says so', async () => {
  const { dataset, at } = await attachedWorkspace();
  await runOperation('dataset tag', { dataset, where: "id IN ('1', '4')", add: ['left out'] });
  const warningsOf = async (operation, input) => {
    const warnings = [];
    await runOperation(
      operation,
      { ...input, force: true },
      { ...silentContext(), warn: (said) => warnings.push(said) },
    );
    return warnings.filter((said) => said.includes('tagged "left out"'));
  };
  const shards = { dataset, format: 'webdataset', out: at('shards'), threads: 1 };
  expect(await warningsOf('dataset export', { ...shards, where: "has_tag('few')" })).toEqual([
    expect.stringContaining('holds 1 sample'),
  ]);
  expect(await warningsOf('dataset export', { ...shards, where: "NOT has_tag('left out')" })).toEqual([]);
  expect(await warningsOf('export', { paths: [dataset], out: at('all.tar') })).toEqual([
    expect.stringContaining('holds 2 samples'),
  ]);
});

test.each([' a', '"a"', 'a\nb', '[1] a', '007', 'a#1', 'a~2', "a'"])(
  'the selection of %j reaches a subset as that sample',
  async (id) => {
    const dataset = await makeDataset([{ id: 'a' }, { id: '7' }, { id }]);
    const [ids, out] = ['ids.txt', 'subset'].map((name) => join(dataset, '..', name));
    writeFileSync(ids, idListText(await runOperation('lookup sample ids', { path: dataset, ids: [id] })));
    await runOperation('subset', { source: dataset, ids, out });
    expect(await idsOf(out)).toEqual([id]);
  },
);

test('a text says both its listed and its real length', async () => {
  const { run, texts } = await attachedWorkspace();
  const file = join(texts, 'id2len.json');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), 11: 24 }));
  expect(await run('lookup text', { path: texts, id: '11' })).toMatchObject({ tokenCount: 24, storedCount: 8 });
});

test("VQA's answers and targets are put into words", () => {
  const answers = ['no', 'yes', 'yes', 'maybe', 'yes', 'no'].map((answer, id) => ({ answer, answer_id: id }));
  expect(readableValue(answers)).toBe('yes ×3, no ×2, maybe');
  expect(readableValue({ labels: [3, 17], scores: [Math.fround(0.9), 0.3] })).toBe('label 3: 0.9, label 17: 0.3');
  expect(readableValue({ box: [1, 2], note: null })).toBe('box: (1, 2), note: –');
});
