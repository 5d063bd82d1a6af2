import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { claimField } from '../../../core/data/datasets/fields.ts';
import { tarMembers } from '../../../core/formats/archives/tar.ts';
import { pyFloat } from '../../../core/formats/json/python-json.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { fingerprintOf } from '../../../core/storage/fingerprint.ts';
import { openSqlite } from '../../../core/storage/sqlite.ts';
import { idsOf, makeDataset, samplesOf } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';

const fieldsOf = async (dataset) => (await samplesOf(dataset)).map(({ fields }) => Object.fromEntries(fields));

function photoOf(folder, id) {
  return withDataset(folder, 'read', async (dataset) => {
    const reader = dataset.memberReader();
    return reader.read(dataset.sample(id).photos[0]).finally(() => reader.close());
  });
}

test('any column of values comes back with its types', async () => {
  const value = fc.oneof(
    fc.constantFrom(
      null,
      true,
      false,
      '[1]',
      '007',
      'true',
      2n ** 62n,
      2n ** 63n,
      Infinity,
      pyFloat(1),
      [],
      ['\ud83d', '\\u00e9'],
    ),
    fc.integer(),
    fc.double({ noNaN: true }).map(pyFloat),
    fc.string({ unit: 'binary' }).map((text) => new Map([[text, [text, 1.5]]])),
    fc.string({ unit: 'binary' }),
  );
  const check = fc.asyncProperty(fc.array(value, { minLength: 1, maxLength: 4 }), async (values) => {
    const dataset = await makeDataset(values.map((x) => ({ fields: { x } })));
    expect((await fieldsOf(dataset)).map(({ x }) => x)).toEqual(values);
  });
  await fc.assert(check, { seed: 1, numRuns: 100 });
});

test('columns whose names are taken or odd are all kept', async () => {
  const dataset = await makeDataset([
    { fields: { id: 5, URL: 'a', url: 'b', '': 'c', 'a"b': 'd', _row: 'e', width: 9 } },
  ]);
  const warnings = [];
  await withDataset(dataset, 'write', ({ db }) =>
    claimField(db, { name: 'width', type: 'integer', origin: 'dataset scan' }, (message) => warnings.push(message)),
  );
  expect(await fieldsOf(dataset)).toEqual([
    {
      source_id: 5,
      URL: 'a',
      source_url: 'b',
      source_: 'c',
      'a"b': 'd',
      source__row: 'e',
      source_width: 9,
      width: null,
    },
  ]);
  expect(warnings).toEqual([expect.stringContaining('source_width')]);
});

test('columns of a file without types become numbers only if every cell is one', async () => {
  const columns = { n: ['1', ''], x: ['1', '2.5'], code: ['1', '007'], flag: ['True', 'false'], word: ['1', 'NA?'] };
  const dataset = await makeDataset((writer) => {
    writer.noteTextColumns(Object.keys(columns));
    return [0, 1].map((row) => ({
      fields: Object.fromEntries(Object.entries(columns).map(([name, cells]) => [name, cells[row]])),
    }));
  });
  expect(await fieldsOf(dataset)).toEqual([
    { n: 1, x: pyFloat(1), code: '1', flag: true, word: '1' },
    { n: null, x: 2.5, code: '007', flag: false, word: 'NA?' },
  ]);
});

test('repeated ids are told apart, and never take an id of the source', async () => {
  const warnings = [];
  const context = { ...silentContext(), warn: (message) => warnings.push(message) };
  const dataset = await makeDataset(
    ['a', 'a', 'a~2', 'b', 'a'].map((id) => ({ id })),
    { context },
  );
  expect(await idsOf(dataset)).toEqual(['a', 'a~2~2', 'a~2', 'b', 'a~3']);
  expect(await idsOf(dataset, "original_id = 'a'")).toEqual(['a~2~2', 'a~3']);
  expect(warnings).toEqual([expect.stringContaining('2 samples')]);
});

test('tags leave the fingerprint as it is, and other texts do not', async () => {
  const [dataset, other] = [await makeDataset([{ texts: ['a'] }]), await makeDataset([{ texts: ['b'] }])];
  const before = fingerprintOf(dataset);
  await runOperation('dataset tag', { dataset, add: ['x'] });
  expect(fingerprintOf(dataset)).toBe(before);
  expect(fingerprintOf(other)).not.toBe(before);
});

test.each([
  ['CREATE TRIGGER t AFTER INSERT ON tags BEGIN DELETE FROM texts; END', 'corrupt'],
  ['DROP TABLE tags; CREATE VIEW Tags AS SELECT 1 AS tag, 1 AS sample', 'corrupt'],
  ['DROP TABLE texts', 'corrupt'],
  ['PRAGMA user_version = 2', 'newer-format'],
])('a file changed by %s is refused', async (sql, code) => {
  const dataset = await makeDataset([{}]);
  openSqlite(join(dataset, 'dataset.sqlite')).exec(sql).close();
  expect(await failureOf(samplesOf(dataset))).toMatchObject({ code, message: expect.stringContaining(dataset) });
});

test('a change that was killed half way is undone', async () => {
  const dataset = await makeDataset(Array.from({ length: 3000 }, () => ({ fields: { x: 'x'.repeat(500) } })));
  const db = openSqlite(join(dataset, 'dataset.sqlite')).exec(
    "PRAGMA cache_size = 2; BEGIN; UPDATE long_fields SET x = 'y'",
  );
  const killed = join(tempFolder(), 'killed');
  cpSync(dataset, killed, { recursive: true });
  db.close();
  expect(await idsOf(killed, "x = 'y'")).toEqual([]);
});

test('photos in a folder follow a move, and one that changed is named', async () => {
  const root = tempFolder();
  mkdirSync(join(root, 'old/photos'), { recursive: true });
  writeFileSync(join(root, 'old/photos/a.jpg'), 'aaa');
  writeFileSync(join(root, 'old/secret'), 's');
  const samples = (writer) => {
    const container = writer.container('folder', join(root, 'old/photos'));
    return [{ photos: [{ name: 'a.jpg', container, size: 3 }] }, { photos: [{ name: '../secret', container }] }];
  };
  await makeDataset(samples, { out: join(root, 'old/dataset') });
  renameSync(join(root, 'old'), join(root, 'new'));
  const dataset = join(root, 'new/dataset');
  expect(String(await photoOf(dataset, '0'))).toBe('aaa');
  expect((await failureOf(photoOf(dataset, '1'))).message).toMatch(/leaves the photo folder/);

  renameSync(join(root, 'new/photos'), join(root, 'away'));
  expect(await failureOf(photoOf(dataset, '0'))).toMatchObject({
    code: 'not-found',
    hint: expect.stringContaining('relink'),
  });
  const relink = (to) => runOperation('dataset relink', { dataset, from: join(root, 'old/photos'), to });
  expect((await failureOf(relink(root))).code).toBe('changed-source');
  await relink(join(root, 'away'));
  expect(String(await photoOf(dataset, '0'))).toBe('aaa');

  writeFileSync(join(root, 'away/a.jpg'), 'other');
  expect((await failureOf(photoOf(dataset, '0'))).code).toBe('changed-source');
  rmSync(join(root, 'away/a.jpg'));
  expect((await failureOf(photoOf(dataset, '0'))).code).toBe('missing-image');
});

test.each(['tar', 'tar.gz'])('members of a %s are read in any order, until it changes', async (kind) => {
  const root = tempFolder();
  const files = [3_000_000, 0, 18_000_000, 700].map((size) => randomBytes(size));
  files.forEach((bytes, name) => writeFileSync(join(root, String(name)), bytes));
  const shard = join(root, 'shard');
  const pack = (names) => {
    execFileSync('tar', ['cf', shard, ...names], { cwd: root });
    if (kind === 'tar.gz') writeFileSync(shard, gzipSync(readFileSync(shard), { level: 0 }));
  };
  pack(['0', '1', '2', '3']);
  const members = [];
  for await (const { name, size, dataOffset } of tarMembers(shard)) members.push({ name, size, offset: dataOffset });
  const folder = await makeDataset((writer) =>
    members.map((member) => ({ photos: [{ ...member, container: writer.container(kind, shard) }] })),
  );
  await withDataset(folder, 'read', async (dataset) => {
    const reader = dataset.memberReader();
    for (const { row, photos } of dataset.samples([1, 0, 3, 0, 2, 2])) {
      expect((await reader.read(photos[0])).equals(files[row])).toBe(true);
    }
    reader.close();
  });
  pack(['3', '1', '2', '0']);
  expect((await failureOf(photoOf(folder, '0'))).code).toBe('changed-source');
});
