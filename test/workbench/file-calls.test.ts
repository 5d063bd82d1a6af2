import { chmodSync, existsSync, linkSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { answer, WORKBENCH_CALLS } from '../../core/workbench/calls.ts';
import { LARGEST_UPLOAD_BYTES } from '../../core/workbench/folder-entries.ts';
import { MOST_LISTED } from '../../core/workbench/folder-listing.ts';
import { KeptFiles } from '../../core/workbench/kept-files.ts';
import { tempFolder } from '../support/files.ts';

async function call(name, args, dataFolder?) {
  const workbench = { files: dataFolder && new KeptFiles(dataFolder) };
  const { value, error } = await answer(WORKBENCH_CALLS, name, args, { workbench });
  if (error) throw new Error(error.message);
  return value;
}

const names = async (args) => (await call('files.list', args)).entries.map(({ name }) => name);

test('folders come first, numbers are in order, and links are what they lead to', async () => {
  const path = tempFolder();
  for (const name of ['shard-10.tar', 'shard-2.tar', '.hidden', 'A shard']) writeFileSync(join(path, name), 'abc');
  mkdirSync(join(path, 'val'));
  symlinkSync('val', join(path, 'linked'));
  symlinkSync('/nowhere/at/all', join(path, 'dangling'));
  symlinkSync('loop', join(path, 'loop'));
  expect(await call('files.list', { path: `${path}/val/../` })).toMatchObject({
    folder: path,
    total: 7,
    reading: 'done',
    entries: [
      { name: 'linked', kind: 'folder' },
      { name: 'val', kind: 'folder' },
      { name: 'A shard', kind: 'file', bytes: 3 },
      { name: 'dangling', kind: 'unusable', note: 'a link to /nowhere/at/all, which is missing' },
      { name: 'loop', kind: 'unusable', note: 'a link to loop, which cannot be reached' },
      { name: 'shard-2.tar' },
      { name: 'shard-10.tar' },
    ],
  });
  expect(await names({ path, filter: 'SHARD' })).toEqual(['shard-2.tar', 'shard-10.tar', 'A shard']);
  expect(await names({ path, filter: '.h' })).toEqual(['.hidden']);
  expect(await names({ path, hidden: true })).toContain('.hidden');
  expect(await names({ path, filter: '..' })).toEqual([]);
  const paths = ['linked', 'A shard', 'dangling'].map((name) => join(path, name));
  expect(await call('files.kinds', { paths })).toEqual(['folder', 'file', null]);
});

test('a path may start at home or at the working folder, and one that is no folder says so', async () => {
  const folderOf = async (path) => (await call('files.list', { path, filter: 'no such name' })).folder;
  expect([await folderOf('~/'), await folderOf('./'), await folderOf('~x/')]).toEqual([
    homedir(),
    process.cwd(),
    join(process.cwd(), '~x'),
  ]);
  const path = tempFolder();
  writeFileSync(join(path, 'file'), '');
  const problemOf = async (name) => (await call('files.list', { path: join(path, name) })).problem;
  expect(await problemOf('gone')).toEqual({ reason: 'no such file or folder', isMissing: true });
  expect((await problemOf('file')).reason).toBe('a part of this path is a file, not a folder');
});

test('a folder that cannot be listed says so, and still gives a file by its name', async () => {
  const path = tempFolder();
  writeFileSync(join(path, 'shared.json'), '');
  chmodSync(path, 0o311);
  onTestFinished(() => chmodSync(path, 0o700));
  // Root may read anything.
  const isRoot = process.geteuid() === 0;
  if (isRoot) process.seteuid(65534);
  const listing = await call('files.list', { path, filter: 'shared.json' }).finally(() => isRoot && process.seteuid(0));
  expect(listing).toMatchObject({
    problem: { reason: 'permission denied', isMissing: false },
    entries: [{ name: 'shared.json', kind: 'file' }],
  });
});

test('of a large folder only the first names are sent, and a filter reaches all the others', async () => {
  const path = tempFolder();
  writeFileSync(join(path, '0.jpg'), '');
  for (let index = 1; index < 12_000; index++) linkSync(join(path, '0.jpg'), join(path, `${index}.jpg`));
  mkdirSync(join(path, 'zoo'));
  await expect.poll(() => call('files.list', { path })).toMatchObject({ total: 12_001, reading: 'done' });
  const first = Array.from({ length: MOST_LISTED - 1 }, (_, index) => `${index}.jpg`);
  expect(await names({ path })).toEqual(['zoo', ...first]);
  expect(await names({ path, filter: '1999.jpg' })).toEqual(['1999.jpg', '11999.jpg']);
  await call('files.makeFolder', { path, name: 'new' });
  await expect.poll(() => names({ path, filter: 'ne' })).toEqual(['new']);
});

test('a new folder gets one name that is free', async () => {
  const path = tempFolder();
  expect(await call('files.makeFolder', { path, name: "it's $new" })).toBe(join(path, "it's $new"));
  await expect(call('files.makeFolder', { path, name: "it's $new" })).rejects.toThrow('this name is taken');
  for (const name of ['', '..', '../up', 'a/b'])
    await expect(call('files.makeFolder', { path, name })).rejects.toThrow('needs a name');
  expect(readdirSync(path)).toEqual(["it's $new"]);
});

test('an upload is kept by its content, within a limit, and old ones make room', async () => {
  const data = tempFolder();
  const upload = (name, bytes) => call('files.upload', { name, bytes }, data);
  const path = await upload('../../cat.JPG', Uint8Array.of(1, 2));
  expect([dirname(path), [...readFileSync(path)]]).toEqual([join(data, 'uploads'), [1, 2]]);
  expect(basename(path)).toMatch(/^[0-9a-f]{32}\.jpg$/);
  expect(await upload('same.jpg', Uint8Array.of(1, 2))).toBe(path);
  expect(basename(await upload('run.sh', Uint8Array.of(3)))).toMatch(/^[0-9a-f]{32}$/);
  await expect(upload('huge.png', new Uint8Array(LARGEST_UPLOAD_BYTES + 1))).rejects.toThrow('may take 32.0 MiB');

  for (let index = 0; index < 120; index++) {
    writeFileSync(join(data, 'uploads', `old-${index}`), '');
    utimesSync(join(data, 'uploads', `old-${index}`), index, index);
  }
  await upload('next.png', Uint8Array.of(4));
  expect([readdirSync(join(data, 'uploads')).length, existsSync(path)]).toEqual([100, true]);
  truncateSync(path, 256 << 20);
  const last = await upload('last.png', Uint8Array.of(5));
  expect([existsSync(path), existsSync(last)]).toEqual([false, true]);
});
