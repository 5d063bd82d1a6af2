import { expect, test } from 'vitest';
import { describeOperation } from '../../core/operations/operation.ts';
import { amountOf, listingOf } from '../../core/workbench/listing.ts';
import { groupOf, OPERATION_GROUPS, STEPS } from '../../core/workbench/menus.ts';
import { allOperations } from '../support/operations.ts';

const item = (path, kind, more = {}) => ({
  path,
  kind,
  name: path.split('/').at(-1),
  title: kind,
  sources: [],
  ...more,
});
const outline = (rows) => rows.flatMap(({ label, under }) => [label, ...under.map((row) => `  ${row.label}`)]);

test('attachments and exports stand under their dataset, named by what they are, and its source is not listed', () => {
  const own = { owner: '/pets' };
  const regions = (variant) => item(`/img/pets/${variant}`, 'image-db', { ...own, name: 'pets', variant });
  const items = [
    item('/photos', 'samples'),
    item('/pets', 'dataset', { sources: ['/photos'] }),
    item('/index', 'index', { sources: ['/store'] }),
    item('/index-2', 'index', { sources: ['/img/pets/feat_numbb36'] }),
    item('/store', 'vectors', { ...own, model: 'openai/clip' }),
    item('/map', 'map', own),
    item('/map-2', 'map', own),
    regions('feat_numbb36'),
    regions('feat_th0.2_max100_min10'),
    item('/shards', 'samples', { madeBy: 7 }),
    item('/data/sample/scenes', 'dataset'),
    item('/data/sample-2', 'text-db'),
  ];
  const jobs = [{ id: 7, operation: 'dataset export', input: { dataset: '/pets' } }];
  const { datasets, files, sample } = listingOf(items, jobs, '/data/sample');
  expect(outline(datasets)).toEqual([
    'pets',
    '  Regions · 36 boxes',
    '  Regions · 0.2, 10–100',
    '  Vectors · clip',
    '  map',
    '  map-2',
    '  Index · clip',
    '  Index · regions',
    '  Export',
  ]);
  expect([outline(files), outline(sample)]).toEqual([['sample-2'], ['scenes']]);
});

test('files of one name are told apart by their kind, or else by their folder', () => {
  const items = [item('/a/x/ann', 'text-db'), item('/b/x/ann', 'text-db'), item('/c/ann', 'index')];
  expect(outline(listingOf(items, [], '/sample').files)).toEqual(['ann · a/x', 'ann · b/x', 'ann · index']);
});

test('exports are told apart by their format, and an unpacked copy by where it lies', () => {
  const exported = (path, title) => item(path, 'samples', { madeBy: 7, title });
  const items = [
    item('/out/datasets/pets', 'dataset'),
    item('/out/unpacked/pets/pets', 'dataset'),
    exported('/pets', 'WebDataset shards'),
    exported('/pets-2', 'Parquet'),
  ];
  const jobs = [{ id: 7, operation: 'dataset export', input: { dataset: items[0].path } }];
  expect(outline(listingOf(items, jobs, '/sample').datasets)).toEqual([
    'pets · datasets',
    '  WebDataset shards',
    '  Parquet',
    'pets · unpacked',
  ]);
});

test('a count has its unit', () => {
  const amounts = [
    { kind: 'plan', count: 1200 },
    { kind: 'dataset', count: 1_230_000 },
    { kind: 'map', count: 1 },
  ];
  expect(amounts.map(amountOf)).toEqual(['1,200 batches', '1.2M samples', '1 point']);
});

test('a menu offers a kind only what takes it, under a heading', () => {
  const specs = allOperations().map(describeOperation);
  expect(specs.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.values(OPERATION_GROUPS).flat()));
  for (const [kind, operations] of Object.entries(STEPS)) {
    for (const operation of operations) {
      const accepted = specs.find(({ name }) => name === operation).fields.flatMap(({ accepts = [] }) => accepts);
      // A plan's index is built from its image DB.
      if (accepted.length > 0 && `${kind} ${operation}` !== 'plan index build')
        expect(accepted, operation).toContain(kind);
      expect(groupOf(operation)).not.toBe('Other');
    }
  }
  expect(STEPS['image-db']).not.toContain('records convert');
});
