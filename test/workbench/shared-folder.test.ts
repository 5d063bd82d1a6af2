// Several workbenches on one data folder, as on login nodes that share a home folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { packageRoot } from '../../core/setup/places.js';
import { openSqlite } from '../../core/storage/sqlite.ts';
import { CATALOG_FILE } from '../../core/workbench/catalog-file.ts';
import { Catalog } from '../../core/workbench/catalog.ts';
import { engineCommand } from '../../core/workbench/launch.ts';
import { Workbench } from '../../core/workbench/workbench.ts';
import { need } from '../support/prerequisites.ts';
import { tempFolder } from '../support/files.ts';

const machine = vi.hoisted(() => ({ name: undefined, mounts: undefined }));
vi.mock('node:os', async (original) => {
  const os = await original();
  return { ...os, hostname: () => machine.name ?? os.hostname() };
});
vi.mock('node:fs', async (original) => {
  const fs = await original();
  const read = (path, ...rest) => (path === '/proc/self/mountinfo' && machine.mounts) || fs.readFileSync(path, ...rest);
  return { ...fs, readFileSync: read };
});

const JOB = { operation: 'doctor', input: {}, status: 'running', warnings: [], made: [], next: [] };

function start(folder) {
  const workbench = new Workbench({ engine: engineCommand(), dataFolder: folder, outputFolder: folder, emit() {} });
  onTestFinished(() => workbench.close());
  return workbench;
}

/** Another process, which opens the catalog at `go`, runs `code`, says so and stays. */
async function otherProcess(folder, code) {
  const script = `
    import { once } from 'node:events';
    import { Catalog } from ${JSON.stringify(join(packageRoot, 'core/workbench/catalog.ts'))};
    process.send('ready');
    await once(process, 'message');
    const [catalog, job] = [new Catalog(${JSON.stringify(folder)}), ${JSON.stringify(JOB)}];
    ${code};
    process.on('message', () => {}).send({ notice: catalog.notice });`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script], { stdio: [0, 1, 2, 'ipc'] });
  onTestFinished(() => void child.kill());
  await once(child, 'message');
  return { child, go: async () => (child.send('go'), (await once(child, 'message'))[0]) };
}

test("another's running job and previews are left alone, until it is killed", async () => {
  const folder = tempFolder();
  const other = await otherProcess(folder, 'catalog.addJob({ ...job, owner: catalog.user })');
  await other.go();
  const preview = join(folder, 'previews', 'being-shown');
  mkdirSync(preview, { recursive: true });

  const { jobs, catalog } = start(folder);
  jobs.hideFinished();
  expect(() => jobs.retry(1)).toThrow('Only a job that has ended');
  expect([jobs.list(), catalog.jobs(), existsSync(preview)]).toMatchObject([[], [{ status: 'running' }], true]);

  other.child.kill('SIGKILL');
  await once(other.child, 'exit');
  expect(jobs.list()).toMatchObject([{ id: 1, status: 'interrupted' }]);
  expect(readdirSync(join(folder, 'workbenches'))).toEqual([catalog.user]);
});

test('each keeps its own results, and sees the jobs that the other has finished', async () => {
  const folder = tempFolder();
  const both = [start(folder), start(folder)];
  const submitted = both.map(({ jobs }, at) => jobs.submit('loader', { out: join(folder, `${at}.py`) }));
  expect(both.map(({ jobs }) => jobs.list().map(({ id }) => id))).toEqual([[1], [2]]);
  await Promise.all(submitted.map(({ finished }) => finished));
  for (const { jobs, files } of both) {
    expect(jobs.list()).toMatchObject([1, 2].map((id) => ({ id, status: 'done' })));
    for (const at of [0, 1]) expect((await files.result(at + 1)).path).toBe(join(folder, `${at}.py`));
  }
});

test("processes that start together migrate the first release's catalog once, and lose no write", async () => {
  const folder = tempFolder();
  cpSync(join(packageRoot, 'fixtures/data/v1/catalog-1'), folder, { recursive: true });
  const gate = openSqlite(join(folder, CATALOG_FILE));
  const earlier = gate.prepare('SELECT count(*) FROM jobs').pluck().get();
  const work = `for (let n = 0; n < 10; n++) catalog.setTag('/a', 'tag', [String(catalog.addJob(job).id)], true)`;
  const others = await Promise.all([1, 2, 3].map(() => otherProcess(folder, work)));
  // They can all read the old version, but none can write yet.
  gate.exec('BEGIN IMMEDIATE');
  const ends = others.map(({ go }) => go());
  const present = join(folder, 'workbenches');
  await vi.waitUntil(() => existsSync(present) && readdirSync(present).length === 3, { timeout: 4000 });
  gate.close();
  expect(await Promise.all(ends)).toEqual([{}, {}, {}]);
  const { catalog } = start(folder);
  expect([catalog.jobs().length, catalog.tags('/a')[0].ids.length]).toEqual([earlier + 30, 30]);
});

test('a catalog that was put in WAL mode leaves it, with what only its log held', () => {
  const [source, folder] = [tempFolder(), tempFolder()];
  cpSync(join(packageRoot, 'fixtures/data/v1/catalog-1'), source, { recursive: true });
  const db = openSqlite(join(source, CATALOG_FILE)).exec('PRAGMA journal_mode = WAL');
  db.prepare('INSERT INTO jobs (data) VALUES (?)').run(JSON.stringify({ ...JOB, operation: 'logged' }));
  const count = db.prepare('SELECT count(*) FROM jobs').pluck().get();
  cpSync(source, folder, { recursive: true });
  db.close();
  const { catalog } = start(folder);
  expect([catalog.notice, catalog.jobs().length, catalog.jobs().at(-1).operation]).toEqual([
    undefined,
    count,
    'logged',
  ]);
  expect(readdirSync(folder).sort()).toEqual([CATALOG_FILE, 'workbenches']);
});

test('a workbench without the catalog touches neither its results nor its previews', async () => {
  const folder = tempFolder();
  openSqlite(join(folder, CATALOG_FILE)).exec('PRAGMA user_version = 999').close();
  for (const name of ['results', 'previews/kept']) mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, 'results/1.json'), 'theirs');
  const { jobs, files } = start(folder);
  const { id } = await jobs.submit('loader', { out: join(folder, 'a.py') }).finished;
  expect([id, (await files.result(id)).path]).toEqual([1, join(folder, 'a.py')]);
  expect(readFileSync(join(folder, 'results/1.json'), 'utf8')).toBe('theirs');
  expect(readdirSync(join(folder, 'previews'))).toEqual(['kept']);
});

test('a damaged catalog is not moved from under another workbench', () => {
  const folder = tempFolder();
  start(folder);
  openSqlite(join(folder, CATALOG_FILE)).exec('DROP TABLE tags').close();
  expect(start(folder).catalog.notice).toMatch(/damaged, and another workbench has it open/);
  expect(readdirSync(folder).sort()).toEqual([CATALOG_FILE, 'workbenches']);
});

test.for([
  ['rw,vers=4.2,local_lock=none', undefined],
  ['rw,vers=3,nolock,local_lock=all', expect.stringContaining('it is open on login1')],
  ['rw,localflock,lazystatfs', expect.stringContaining('it is open on login1')],
])('mounted with %s, a second machine gets the notice %s', ([options, notice], context) => {
  need(context, process.platform === 'linux', 'mounts are read only on Linux');
  const folder = join(realpathSync(tempFolder()), 'my home');
  onTestFinished(() => void Object.assign(machine, { name: undefined, mounts: undefined }));
  machine.mounts = `1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 0:9 / ${folder.replaceAll(' ', '\\040')} rw - nfs h:/ ${options}\n`;
  const open = (name) => ((machine.name = name), new Catalog(folder));
  const catalogs = ['login1', 'login2', 'login1'].map(open);
  expect(catalogs.map((catalog) => catalog.notice)).toEqual([undefined, notice, undefined]);
  for (const catalog of catalogs) catalog.close();
  const later = open('login2');
  expect(later.notice).toBeUndefined();
  later.close();
});
