// Commands on network file systems, which nfs.cc imitates.
import { closeSync, cpSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { realpathSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { ensureTransformers } from '../../core/setup/transformers.js';
import { tempFolder } from '../support/files.ts';
import { findOperation } from '../support/operations.ts';
import { operationOf, WRITING_CASES, writingCases } from './commands.ts';
import { contentsOf, hiddenIn } from './contents.ts';
import { argumentsOf, needFaults, preloadable, rounds, start } from './processes.ts';
import { sharedSources } from './sources.ts';

/** A long run takes every command. */
const CASES =
  rounds(1) > 1
    ? WRITING_CASES
    : [
        ...['dataset create', 'dataset scan', 'dataset export, as an imagefolder'],
        ...['images build', 'images extract', 'index build, in blocks', 'index add'],
      ];

beforeAll(() => void ensureTransformers(), 600_000);
const at = sharedSources();

const isSilly = (name) => basename(name).startsWith('.nfs');

/** A folder on NFS with a command's old output, and what the command makes of it on a local disk. */
async function stage(name, context) {
  needFaults(context);
  const [root, saved] = [realpathSync(tempFolder()), tempFolder()];
  const [folder, temporary] = [join(root, 'work'), join(root, 'tmp')];
  const to = (...names) => join(folder, ...names);
  const { input: given, old, prepare, resumes } = writingCases(at, to)[name];
  const operation = operationOf(name);
  const input = 'force' in findOperation(operation).input.shape ? { force: true, ...given } : given;
  for (const each of [folder, temporary]) mkdirSync(each);
  await (prepare ? prepare() : runOperation(operation, { ...input, ...old }));
  cpSync(folder, saved, { recursive: true, preserveTimestamps: true });
  const before = contentsOf(folder);
  await runOperation(operation, input);
  const after = contentsOf(folder);
  rmSync(folder, { recursive: true });
  cpSync(saved, folder, { recursive: true, preserveTimestamps: true });

  const env = { NFS_FOLDER: root, NFS_OTHER: process.pid, TMPDIR: temporary };
  const begin = (lacks = '', { more = {}, ...fault } = {}) =>
    start(argumentsOf(operation, { ...input, ...more }), {
      ...fault,
      watch: root,
      preload: preloadable('nfs'),
      env: { ...env, NFS_LACKS: lacks },
    });
  return {
    to,
    before,
    after,
    begin,
    run: (...args) => begin(...args).ended,
    contents: () => contentsOf(folder),
    // The client itself removes a silly name, when the last user of the file has ended.
    leftovers: () => [...hiddenIn(folder), ...readdirSync(temporary)].filter((one) => one !== resumes && !isSilly(one)),

    /** As a trainer or the window would. Returns what ends that. */
    holdOpen() {
      const files = Object.keys(before).map((file) => openSync(to(file), 'r'));
      const release = () => files.splice(0).forEach((file) => closeSync(file));
      onTestFinished(release);
      return release;
    },
  };
}

const NO_WARNING = expect.not.stringContaining('could not be removed');

test.for(CASES)('%s replaces an output that is in use, and leaves nothing', async (name, context) => {
  const staged = await stage(name, context);
  staged.holdOpen();
  expect(await staged.run('links')).toMatchObject({ status: 0, stderr: NO_WARNING });
  expect([staged.contents(), staged.leftovers()]).toEqual([staged.after, []]);
  expect(readdirSync(staged.to()).filter((entry) => entry.endsWith('.blocks'))).toEqual([]);
});

test('merged shards that are in use are removed, with their folder', async (context) => {
  const { to, run } = await stage('vectors merge', context);
  for (const [rank, store] of ['few', 'six'].entries())
    await runOperation('vectors import', { files: [at(store)], out: to('shards', `rank${rank}`) });
  const held = openSync(to('shards/rank0/vectors.npy'), 'r');
  onTestFinished(() => closeSync(held));
  const { status, stderr } = await run('', { more: { folder: to('shards'), removeShards: true } });
  expect([status, stderr, existsSync(to('shards'))]).toEqual([0, expect.not.stringContaining('warning'), false]);
});

test('what cannot be removed after the commit is a warning, and hinders no later build', async (context) => {
  const staged = await stage('index build', context);
  const release = staged.holdOpen();
  const warning = expect.stringMatching(/^warning: Some working files in .*\.out\.partial could not be removed/m);
  expect(await staged.run('type')).toMatchObject({ status: 0, stderr: warning });
  expect(staged.contents()).toEqual(staged.after);
  // The remains of the old output must not pass for one that a kill left aside.
  rmSync(staged.to('out'), { recursive: true });
  expect(await staged.run('type', { more: { force: false } })).toMatchObject({ status: 0 });
  release();
  expect(await staged.run('type')).toMatchObject({ status: 0, stderr: NO_WARNING });
  expect([staged.contents(), staged.leftovers()]).toEqual([staged.after, []]);
});

test('a quota that shows only when the file is synced is named, and the old output stays', async (context) => {
  const staged = await stage('index build', context);
  const error = { code: 'disk-full', message: `${staged.to('out')}: the disk quota is used up` };
  expect(await staged.run('quota')).toMatchObject({ status: 1, error });
  expect([staged.contents(), staged.leftovers()]).toEqual([staged.before, []]);
});

test.for(['', 'locks'])('lacking "%s", a second build is refused, but not after a kill', async (lacks, context) => {
  const staged = await stage('index build', context);
  const first = staged.begin(lacks, { fault: 'pause', call: 'fsync', step: 1 });
  await vi.waitUntil(first.isPaused, { timeout: 60_000 });
  const second = await staged.run(lacks);
  first.kill();
  await first.ended;
  expect(second).toMatchObject({ status: 1, error: { code: 'output-busy' } });
  expect(await staged.run(lacks)).toMatchObject({ status: 0 });
  expect([staged.contents(), staged.leftovers()]).toEqual([staged.after, []]);
});

test("without locks, another node's lease holds until it is five minutes old", async (context) => {
  const staged = await stage('index build', context);
  const lease = staged.to('.out.partial/lock');
  mkdirSync(staged.to('.out.partial'));
  writeFileSync(lease, 'other-node 99999999\n');
  expect(await staged.run('locks')).toMatchObject({ error: { code: 'output-busy' } });
  expect(readFileSync(lease, 'utf8')).toMatch(/^other-node/);
  const then = new Date(statSync(lease).mtimeMs - 301_000);
  utimesSync(lease, then, then);
  expect(await staged.run('locks')).toMatchObject({ status: 0 });
  expect([staged.contents(), staged.leftovers()]).toEqual([staged.after, []]);
});

test('without locks, ranks that start together build the same index', async (context) => {
  const staged = await stage('index build, in blocks', context);
  const ranks = await Promise.all([0, 1, 2].map((rank) => staged.run('locks', { more: { rank, world: 3 } })));
  expect(ranks).toMatchObject([{ status: 0 }, { status: 0 }, { status: 0 }]);
  expect([staged.contents(), staged.leftovers()]).toEqual([staged.after, []]);
});

test.for(['dataset create', 'dataset tag'])('without locks, %s says why it cannot work', async (name, context) => {
  const staged = await stage(name, context);
  const error = { code: 'io-error', message: expect.stringContaining('has no working locks') };
  expect(await staged.run('locks')).toMatchObject({ status: 1, error });
  expect([staged.contents(), staged.leftovers()]).toEqual([staged.before, []]);
});
