import { expect, test } from 'vitest';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { recordDuplicates, replaceLinks } from '../../../core/data/datasets/duplicates.ts';
import { makeDataset, samplesOf } from '../../support/datasets.ts';

const column = async (folder, name) => (await samplesOf(folder)).map(({ fields }) => fields.get(name));
const record = (folder, groups) =>
  withDataset(folder, 'write', (dataset) => recordDuplicates(dataset, groups, () => {}));

test("a finder replaces its own groups, and keeps another's", async () => {
  const folder = await makeDataset([...'abcdefg'].map((id) => ({ id })));
  await withDataset(folder, 'write', (dataset) => {
    replaceLinks(dataset, 'dataset scan', [[0, 1]]);
    replaceLinks(dataset, 'shared photos', [[6, 4]]);
  });
  const groups = [
    [0, 2],
    [4, 3],
  ];
  expect(await record(folder, groups)).toEqual({ duplicates: 3, groups: 2 });
  expect(await column(folder, 'duplicate_of')).toEqual(['b', null, 'b', 'e', null, null, null]);
  expect(await column(folder, 'photo_group')).toEqual(['a', 'a', 'a', 'd', 'd', null, 'd']);

  expect(await record(folder, [])).toEqual({ duplicates: 1, groups: 1 });
  expect(await column(folder, 'duplicate_of')).toEqual(['b', null, null, null, null, null, null]);
  expect(await column(folder, 'photo_group')).toEqual(['a', 'a', null, null, 'e', null, 'e']);
});
