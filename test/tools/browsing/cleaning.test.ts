import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { recordDuplicates } from '../../../core/data/datasets/duplicates.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { idsOf, makeDataset } from '../../support/datasets.ts';
import { tempFolder } from '../../support/files.ts';
import { writeUntidy } from '../../support/untidy.ts';

const ALL = { offset: 0, limit: 100 };
const COPIES = 'duplicate_of NOT NULL';

async function scanned() {
  const folder = tempFolder();
  const sources = await writeUntidy(folder);
  const [path, against] = [join(folder, 'train'), join(folder, 'test')];
  await runOperation('dataset create', { sources: [sources.train], out: path });
  await runOperation('dataset create', { sources: [sources.test], out: against });
  const scan = () => runOperation('dataset scan', { dataset: path, against, threads: 1 });
  await scan();
  const decide = (decision) => runOperation('lookup decide copies', { path, decision });
  const groups = async (more = {}) =>
    (await runOperation('lookup copy groups', { path, rules: [], members: ALL, ...ALL, ...more })).items;
  return { folder, path, against, scan, decide, groups };
}

test('the account is that of the exported card, and says what a rule that is off would remove', async () => {
  const { folder, path, against } = await scanned();
  const on = ['problem IS NULL', 'leak IS NULL', 'duplicate_of IS NULL', 'similarity >= 0.2'];
  const rules = [{ sql: 'width >= 200', isOn: false }, ...on.map((sql) => ({ sql, isOn: true }))];
  expect(await runOperation('lookup account', { path, rules })).toEqual({
    total: 15,
    removed: [1, 3, 2, 3, 3],
    matched: [2, 3, 2, 4, 3],
    left: 4,
  });

  const out = join(folder, 'shards');
  const where = on.join(' AND ');
  const written = await runOperation('dataset export', { dataset: path, format: 'webdataset', where, out });
  expect(written.removed.map(({ removed }) => removed)).toEqual([3, 2, 3, 3]);
  expect(readFileSync(join(out, 'README.md'), 'utf8')).toContain('| 3 | 4 |');
  expect(await runOperation('lookup bytes left', { path, rules: on })).toBe(written.splits[0].bytes);

  const problems = ['not-a-photo', 'truncated', 'empty-text'].map((code) => ({ code, count: 1 }));
  expect(await runOperation('lookup scan findings', { path })).toEqual({ problems, against });
  const leaks = () => runOperation('lookup leaks', { path, offset: 1, limit: 5 });
  expect(await leaks()).toEqual({ total: 2, items: [{ id: 'leaked_same', other: 't1.jpg', otherIn: against }] });
  rmSync(against, { recursive: true });
  expect((await leaks()).items[0].otherIn).toBeUndefined();
});

test('a choice among duplicates can be undone, and outlasts a new scan and a subset', async () => {
  const { folder, path, scan, decide, groups } = await scanned();
  const summary = async () => (await groups()).map(({ members, keptFor }) => [members[0].id, keptFor]);
  expect(await summary()).toEqual([
    ['a', 'compression'],
    ['b', 'order'],
    ['leaked', 'order'],
  ]);
  const found = await idsOf(path, COPIES);

  await decide({ action: 'set apart', id: 'a_coarse' });
  expect((await summary())[0]).toEqual(['a', 'pixels']);
  await decide({ action: 'reset', id: 'a' });
  expect(await idsOf(path, COPIES)).toEqual(found);

  await decide({ action: 'keep', id: 'a_coarse' });
  const undo = await decide({ action: 'keep', id: 'a_half' });
  expect((await summary())[0]).toEqual(['a_half', 'hand']);
  await decide({ action: 'restore', choices: undo });
  await decide({ action: 'set all apart', id: 'b' });
  const chosen = ['a', 'a_half', 'leaked_same'];
  expect(await idsOf(path, COPIES)).toEqual(chosen);

  expect(await scan()).toMatchObject({ duplicates: 3, duplicateGroups: 2 });
  expect(await idsOf(path, COPIES)).toEqual(chosen);
  const out = join(folder, 'subset');
  await runOperation('subset', { source: path, where: "id != 'a_half'", out });
  expect(await idsOf(out, COPIES)).toEqual(['a', 'leaked_same']);
});

test('a group whose kept one another rule removes is found and can keep a copy, unless it is a leak', async () => {
  const { path, decide, groups } = await scanned();
  // As where vectors find a leak in one copy only.
  await withDataset(path, 'write', ({ db }) => db.exec("UPDATE short_fields SET leak = NULL WHERE id = 'leaked_same'"));
  const rules = ['leak IS NULL', 'similarity >= 0.2'];
  expect((await groups({ rules, onlyLost: true })).map(({ members }) => members)).toMatchObject([
    [
      { id: 'b', role: 'kept', removedBy: 1 },
      { id: 'b_same', role: 'copy', removedBy: undefined, measures: [480, 400, expect.any(Number)] },
    ],
  ]);
  await decide({ action: 'rescue', rules });
  expect(await runOperation('lookup lost groups', { path, rules })).toBe(0);
  expect(await idsOf(path, [...rules, 'duplicate_of IS NULL', "id LIKE 'b_s%'"].join(' AND '))).toEqual(['b_same']);
});

test('a group of 10,000 comes in pages, with its kept one first', async () => {
  const path = await makeDataset(Array.from({ length: 10_002 }, () => ({})));
  const rows = Array.from({ length: 10_000 }, (_, row) => row + 2);
  await withDataset(path, 'write', (dataset) => recordDuplicates(dataset, [[0, 1], rows], () => {}));
  await runOperation('lookup decide copies', { path, decision: { action: 'keep', id: '7000' } });
  const page = (members, of) => runOperation('lookup copy groups', { path, rules: [], members, of, ...ALL });
  const { total, items } = await page({ offset: 0, limit: 2 });
  expect([total, items[0].size, items[0].members.map(({ id }) => id)]).toEqual([2, 10_000, ['7000', '2']]);
  expect((await page({ offset: 9999, limit: 50 }, '5')).items[0].members).toEqual([{ id: '10001', role: 'copy' }]);
});

test('the samples at a cut are the nearest that other rules leave, and a score equal to it is kept', async () => {
  const scores = [0.5, 0.2, null, 0.19, 0.1, 0.21, 0.195, 0.3];
  const path = await makeDataset(scores.map((score) => ({ fields: { 'my score': score } })));
  const asked = { path, field: 'my score', rules: ["id != '6'"] };
  const atCut = await runOperation('lookup at cut', { ...asked, cut: 0.2, limit: 2 });
  expect(atCut).toEqual({ kept: ['1', '5'], removed: ['3', '4'], below: 2 });
  const { bars, ...spread } = await runOperation('lookup score spread', asked);
  expect(spread).toEqual({ low: 0.1, high: 0.501, step: 0.001, scored: 6, unscored: 1, suggested: 0.1 });
  expect(bars.reduce((sum, count) => sum + count)).toBe(6);
});
