import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { failureOf } from '../support/errors.ts';
import { makeImageDb } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';

/** As `img_db` holds `coco_train2014` and `coco_val2014`. */
async function folderOfDbs(...names) {
  const folder = join(tempFolder(), 'img_db');
  mkdirSync(folder);
  for (const name of names) renameSync((await makeImageDb(tempFolder(), { count: 3 })).root, join(folder, name));
  return folder;
}

test('a DB may be named by its data.mdb, or by a folder that holds nothing else', async () => {
  const folder = await folderOfDbs('train');
  const file = join(folder, 'train/feat_th0.2_max100_min10/data.mdb');
  for (const path of [folder, file]) {
    expect(await runOperation('inspect', { path })).toMatchObject({ kind: 'image-db', count: 3 });
    expect(await runOperation('check', { paths: [path] })).toMatchObject({ checked: [{ kind: 'image-db' }] });
  }
  expect(await runOperation('diff', { a: folder, b: file })).toMatchObject({ unchanged: 3 });
});

test('a folder of several DBs is refused with their names', async () => {
  const folder = await folderOfDbs('train', 'val');
  expect((await failureOf(runOperation('diff', { a: folder, b: folder }))).message).toContain('it holds train, val');
});

test('an exported folder of DBs keeps its layout, and each is described and trimmed', async () => {
  const folder = await folderOfDbs('train');
  const [out, list] = [join(tempFolder(), 'all.tar'), join(tempFolder(), 'ids.txt')];
  const { keys } = await makeImageDb(tempFolder(), { count: 3 });
  writeFileSync(list, keys[0]);
  const { datasets } = await runOperation('export', { paths: [folder], out, exclude: [list] });
  expect(datasets).toMatchObject([{ path: 'img_db/train/feat_th0.2_max100_min10', kind: 'image-db', count: 2 }]);
  const { files } = await runOperation('inspect', { path: out });
  expect(files.map(({ path }) => path)).toContain('img_db/train/nbb_th0.2_max100_min10.json');
  expect(await runOperation('verify', { path: out })).toMatchObject({ ok: true });
});
