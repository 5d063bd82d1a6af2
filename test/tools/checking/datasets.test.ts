import { appendFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLEAN, scannedWorkspace, scene } from '../../support/curated.ts';
import { workspace } from '../../support/colour-dataset.ts';
import { makeDataset } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';

const keysByCode = ({ problems }) => Object.fromEntries(problems.map(({ code, keys }) => [code, keys]));

test('what a scan found is reported, for the samples that the filter keeps', async () => {
  const { at, run, dataset } = await scannedWorkspace();
  await run('subset', { source: dataset, id: [scene(9)], out: at('test') });
  await run('dataset scan', { dataset, against: at('test'), threads: 1 });
  const result = await run('check', { paths: [dataset] });
  expect(result).toMatchObject({ ok: false, errors: 1, checked: [{ kind: 'dataset', count: 25 }] });
  expect(keysByCode(result)).toEqual({
    'broken-photo': [scene(3), scene(25)],
    'blank-text': [scene(6)],
    duplicate: [scene(23), scene(24)],
    leak: [scene(9)],
  });
  const clean = await run('check', { paths: [dataset], where: `${CLEAN} AND leak IS NULL` });
  expect(clean).toMatchObject({ ok: true, problems: [], checked: [{ count: 19 }] });
  expect(await failureOf(run('check', { paths: [at('photos')], where: CLEAN }))).toMatchObject({ code: 'usage' });
  expect((await failureOf(run('check', { paths: [dataset], where: 'widht > 1' }))).message).toContain('width');
});

test('photos that went or changed after the scan are errors', async () => {
  const { at, run, dataset } = await scannedWorkspace();
  const check = async () => keysByCode(await run('check', { paths: [dataset], where: CLEAN }));
  rmSync(at(`photos/${scene(7)}`));
  appendFileSync(at(`photos/${scene(8)}`), 'x');
  expect(await check()).toEqual({
    'photo-missing': [scene(7)],
    'photo-changed': [scene(8)],
    'link-changed': [at('photos')],
  });
  renameSync(at('photos'), at('elsewhere'));
  expect(await check()).toEqual({ 'photos-lost': [at('photos')] });
});

test('a changed shard is an error, and an unscanned dataset a warning', async () => {
  const { at, run, dataset } = await scannedWorkspace();
  await run('dataset export', { dataset, where: CLEAN, format: 'webdataset', out: at('shards') });
  const shard = at('shards/train-000000.tar');
  await run('dataset create', { sources: [shard], out: at('again') });
  expect(await run('check', { paths: [at('again')] })).toMatchObject({ ok: true, problems: [{ code: 'unscanned' }] });
  appendFileSync(shard, Buffer.alloc(512));
  expect((await run('check', { paths: [at('again')] })).problems).toMatchObject([
    { code: 'photos-changed', keys: [shard] },
    { code: 'unscanned' },
  ]);
});

test('what is attached is checked too, and is stale once it changes or goes', async () => {
  const { at, run, dataset } = await scannedWorkspace();
  await run('sample', { out: at('sample'), count: 40, threads: 1 });
  await run('dataset tag', { dataset, where: CLEAN, add: ['clean'] });
  await run('text build', {
    files: [dataset],
    where: "has_tag('clean')",
    tokenizer: at('sample/vocab.txt'),
    out: at('texts'),
    threads: 1,
  });
  const check = () => run('check', { paths: [dataset], where: CLEAN });
  expect(await check()).toMatchObject({ problems: [], checked: [{ kind: 'dataset' }, { kind: 'text-db', count: 20 }] });
  await run('dataset tag', { dataset, where: `id = '${scene(7)}'`, remove: ['clean'] });
  expect(keysByCode(await check())).toEqual({ 'attachment-filter': [at('texts')] });
  writeFileSync(at('texts/id2len.json'), '{');
  expect(Object.keys(keysByCode(await check()))).toEqual(['stale-attachment', 'broken-file']);
  rmSync(at('texts'), { recursive: true });
  expect(keysByCode(await check())).toEqual({ 'attachment-missing': [at('texts')] });
});

test('a fault in more samples than are listed is still counted exactly', async () => {
  const photos = [{ name: 'a.jpg' }, { name: 'b.jpg' }];
  const dataset = await makeDataset(
    Array.from({ length: 100_050 }, () => ({ photos, fields: { problem: '1 + 1', name: 'x' } })),
  );
  const { problems } = await workspace().run('check', { paths: [dataset] });
  expect(problems.map(({ code, count, keys }) => [code, count, keys.length])).toEqual([
    ['photo-missing', 100_050, 100_000],
    ['unscanned', 1, 1],
  ]);
});
