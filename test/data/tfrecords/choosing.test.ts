import { mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { chooseFiles } from '../../../core/data/tfrecords/choose-files.ts';
import { periodFolders } from '../../../core/data/tfrecords/periods.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { ints, writeRecords } from '../../support/records.ts';

afterEach(() => vi.unstubAllEnvs());

function rootWith(...names) {
  const root = join(tempFolder(), 'logs [v2]');
  for (const name of names) writeRecords(join(root, name), [{ id: ints(1) }]);
  return root;
}
const namesOf = (root, choice) => chooseFiles(choice).files.map((file) => relative(root, file));

test.each([
  ['2023/03/01/02', 'hours', ['2023/02/28/23', '2023/03/01/00', '2023/03/01/01']],
  ['2024-03-01T01:00', 'hours', ['2024/02/29/23', '2024/03/01/00']],
  ['2024/01/01/01', 'hours', ['2023/12/31/23', '2024/01/01/00']],
  ['2023/03/12/04', 'hours', ['2023/03/12/01', '2023/03/12/02', '2023/03/12/03']],
  ['2023/11/05/03', 'hours', ['2023/11/05/00', '2023/11/05/01', '2023/11/05/02']],
  ['2023-03-01T02:00:00+02:00', 'hours', ['2023/02/28/23']],
  ['2024/01/02', 'days', ['2023/12/31', '2024/01/01']],
  ['2023-03-14', 'days', ['2023/03/11', '2023/03/12', '2023/03/13']],
])('the window before %s in %s is the same in every time zone', (end, unit, folders) => {
  for (const zone of ['UTC', 'America/New_York', 'Australia/Lord_Howe']) {
    vi.stubEnv('TZ', zone);
    expect(periodFolders(end, unit, folders.length)).toEqual(folders);
  }
});

test.each(['2023/02/30/00', '2023/03/01/24', '2023-03-01T02:30', '01/03/2023'])('%s is no end', async (end) => {
  expect((await failureOf(() => periodFolders(end, 'hours', 1))).code).toBe('usage');
});

test('a period with no data file is missing; the tolerance is inclusive, and too many are listed', async () => {
  const root = rootWith('2023/02/28/22/a.gz', '2023/03/01/01/b.gz', '2023/03/01/01/a.gz', '2023/03/01/02/late.gz');
  mkdirSync(join(root, '2023/02/28/23'));
  writeFileSync(join(root, '2023/02/28/23/_SUCCESS'), '');
  const window = { root, end: '2023/03/01/02', hours: 4 };
  expect(chooseFiles({ ...window, missingOk: 2 }).missing).toEqual(['2023/02/28/23', '2023/03/01/00']);
  expect(namesOf(root, { ...window, missingOk: 2, maxFiles: 2 })).toEqual(['2023/02/28/22/a.gz', '2023/03/01/01/a.gz']);
  expect((await failureOf(() => chooseFiles({ ...window, missingOk: 1 }))).message).toContain(
    '2 of 4 hours, where --missing-ok allows 1: 2023/02/28/23, 2023/03/01/00',
  );
});

test('a day takes its own files and those of its hours', () => {
  const root = rootWith('2023/02/28/all.tfrecord', '2023/03/01/07/a.gz', '2023/03/02/00/late.gz');
  expect(namesOf(root, { root, end: '2023/03/02', days: 2 })).toEqual([
    '2023/02/28/all.tfrecord',
    '2023/03/01/07/a.gz',
  ]);
});

test('patterns match within one name, and a missing shard is listed', async () => {
  const root = rootWith('a/train-00000-of-00003.gz', 'a/train-00002-of-00003.gz', 'b/x1', 'b/x2', 'b/xy', 'b/deep/x3');
  const matching = (pattern) => namesOf(root, { sources: [join(root, pattern)] });
  expect(['*/x[0-9]', 'b/x[!1-2]', '**/x?'].map(matching)).toEqual([
    ['b/x1', 'b/x2'],
    ['b/xy'],
    ['b/x1', 'b/x2', 'b/xy'],
  ]);
  expect(chooseFiles({ sources: [join(root, 'a/train-*')] }).missing).toEqual([
    join(root, 'a/train-00001-of-00003.gz'),
  ]);
  expect((await failureOf(() => matching('c*'))).code).toBe('not-found');
});
