// Other programs, and file systems that fill up or refuse.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { temporaryFolder } from '../../core/storage/temporary-folder.ts';
import { launcher } from '../support/cli.ts';
import { snapshot, tempFolder } from '../support/files.ts';
import { python } from '../support/python.ts';
import { hiddenIn } from './contents.ts';
import { argumentsOf, chmodTree, needFaults, run, start } from './processes.ts';
import { sharedSources } from './sources.ts';

const at = sharedSources();
const VARIANT = 'feat_th0.2_max100_min10';

/** An image DB of one image, and the command that replaces it with one of six. */
async function rebuild() {
  const folder = realpathSync(tempFolder());
  const out = join(folder, 'out');
  await runOperation('images build', { sources: [at('features/shapes_000000000001.npz')], out, threads: 1 });
  const args = argumentsOf('images build', { sources: [at('features')], out, force: true, threads: 1 });
  return { folder, out, args };
}

const countOf = async (path) => (await runOperation('inspect', { path })).count;

/** Runs a script with a file system of its own at `$DISK`, which nothing outside sees. */
function onOwnDisk(context, script) {
  const inNamespace = (text) =>
    spawnSync('unshare', ['--map-root-user', '--mount', 'bash', '-c', text], {
      encoding: 'utf8',
      env: { ...process.env, DISK: tempFolder(), NODE: process.execPath, LAUNCHER: launcher, SOURCES: at() },
    });
  const mount = 'mount -t tmpfs -o size=8m none "$DISK"';
  // No package can supply this right. stopped-commands.test.ts covers full disks without it.
  if (inNamespace(mount).status !== 0) context.skip('this machine does not let a test mount a file system');
  const { stdout, stderr } = inNamespace(
    `${mount}; cd "$DISK"; boxwood() { "$NODE" "$LAUNCHER" "$@" --json; }\n${script}`,
  );
  return { lines: stdout.trim().split('\n'), stderr };
}

test.for([
  ['images build "$SOURCES/features"', 300],
  ['text build "$SOURCES/captions.json" --tokenizer "$SOURCES/vocab.txt"', 8],
  ['index build "$SOURCES/vectors.npy" --factory HNSW8', 12],
  ['export "$SOURCES/images"', 300],
])('on a disk that really fills, %s keeps the old output and frees what it took', ([command, freeKib], context) => {
  const { lines, stderr } = onOwnDisk(
    context,
    `state() { find . -type f -exec sha1sum {} + -o -print | sort | sha1sum; }
    boxwood ${command} --out out >/dev/null
    head -c 8M /dev/zero >filler 2>/dev/null; truncate -s -${freeKib}K filler
    state; boxwood ${command} --out out --force; state
    rm filler; boxwood ${command} --out out --force >/dev/null; echo $?`,
  );
  const [before, answer, after, status] = lines;
  expect(JSON.parse(answer).error, stderr).toMatchObject({
    code: 'disk-full',
    message: expect.stringMatching(/\/out\b/),
  });
  expect([after, status]).toEqual([before, '0']);
});

test('a file system that is mounted read-only is read, and refused as a target', (context) => {
  const { lines } = onOwnDisk(
    context,
    `cp -r "$SOURCES/images" "$SOURCES/texts" .; mount -o remount,ro,bind "$DISK"
    boxwood check images texts; boxwood subset texts --count 2 --out few`,
  );
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { ok: true },
    { error: { code: 'permission-denied', message: expect.stringMatching(/few: the file system is read-only/) } },
  ]);
});

test('a source without permission is named', async (context) => {
  needFaults(context);
  const { out } = await rebuild();
  const file = join(out, VARIANT, 'data.mdb');
  chmodSync(file, 0);
  expect(await run(['inspect', out, '--json'])).toMatchObject({
    status: 1,
    error: { code: 'permission-denied', place: { path: file } },
  });
});

test('an old output with a write-protected folder inside is replaced without leftovers', async (context) => {
  needFaults(context);
  const { folder, out, args } = await rebuild();
  mkdirSync(join(out, VARIANT, 'notes'));
  writeFileSync(join(out, VARIANT, 'notes/a.txt'), '');
  chmodTree('a-w', join(out, VARIANT, 'notes'));
  expect(await run(args)).toMatchObject({ status: 0 });
  expect(hiddenIn(folder)).toEqual([]);
});

test('a second build of a target is refused, and disturbs neither the first nor the old output', async (context) => {
  needFaults(context);
  const { folder, out, args } = await rebuild();
  const first = start(args, { watch: folder, fault: 'pause', call: 'fsync', step: 1 });
  await expect.poll(first.isPaused).toBe(true);
  try {
    expect(await run(args)).toMatchObject({ status: 1, error: { code: 'output-busy' } });
    expect(await countOf(out)).toBe(1);
  } finally {
    first.resume();
  }
  expect(await first.ended).toMatchObject({ status: 0 });
  expect([await countOf(out), hiddenIn(folder)]).toEqual([6, []]);
});

test('of several builds that start together, each succeeds or is told why not', async (context) => {
  needFaults(context);
  const { folder, out, args } = await rebuild();
  const outcomes = await Promise.all([1, 2, 3].map(() => run(args)));
  const answers = outcomes.map(({ status, error }) => error?.code ?? status);
  expect(answers).toContain(0);
  expect(answers.filter((answer) => answer !== 0 && answer !== 'output-busy')).toEqual([]);
  expect([await countOf(out), hiddenIn(folder)]).toEqual([6, []]);
});

test.for([{}, { TRIP_NO_EXCHANGE: '1' }])(
  'a kill at any step of the commit leaves a DB with its box counts (%j)',
  async (env, context) => {
    needFaults(context);
    const traced = await rebuild();
    const renames = (await run(traced.args, { watch: traced.folder, env })).steps.filter((step) =>
      step.startsWith('rename'),
    );
    expect(renames.length).toBeGreaterThanOrEqual(3);
    for (const number of renames.keys()) {
      const { folder, out, args } = await rebuild();
      const stopped = await run(args, { watch: folder, fault: 'kill-both', call: 'rename', step: number + 1, env });
      expect(stopped).toMatchObject({ tripped: true, status: 'SIGKILL' });
      const counts = JSON.parse(readFileSync(join(out, 'nbb_th0.2_max100_min10.json'), 'utf8'));
      expect(Object.keys(counts)).toHaveLength(await countOf(out));
    }
  },
);

test('a kill of the renaming child too never pairs a DB with the box counts of another', async (context) => {
  needFaults(context);
  const traced = await rebuild();
  const { steps } = await run(traced.args, { watch: traced.folder });
  const renames = steps.filter((step) => step.startsWith('rename'));
  expect(renames).toHaveLength(3);
  for (const number of renames.keys()) {
    const { folder, out, args } = await rebuild();
    expect(await run(args, { watch: folder, fault: 'kill-all', call: 'rename', step: number + 1 })).toMatchObject({
      tripped: true,
    });
    const counts = join(out, 'nbb_th0.2_max100_min10.json');
    if (!existsSync(counts)) await runOperation('check', { paths: [out], repair: true });
    expect(Object.keys(JSON.parse(readFileSync(counts, 'utf8')))).toHaveLength([1, 1, 6][number]);
    expect(await runOperation('check', { paths: [out] })).toMatchObject({ errors: 0 });
  }
});

test.for([1, 2])('where folders cannot be exchanged, a kill at rename %i leaves the new one', async (step, context) => {
  needFaults(context);
  const folder = realpathSync(tempFolder());
  const input = { source: at('texts'), count: 5, out: join(folder, 'out') };
  await runOperation('subset', input);
  const options = { watch: folder, fault: 'kill-both', call: 'rename', step, env: { TRIP_NO_EXCHANGE: '1' } };
  const stopped = await run(argumentsOf('subset', { ...input, count: 10, force: true }), options);
  expect(stopped).toMatchObject({ tripped: true, status: 'SIGKILL' });
  expect(await countOf(input.out)).toBe(10);
});

test('where folders cannot be exchanged, the next build puts back what a kill left aside', async (context) => {
  needFaults(context);
  const folder = realpathSync(tempFolder());
  const input = { source: at('texts'), count: 2, out: join(folder, 'out') };
  await runOperation('subset', input);
  const before = snapshot(folder);
  const options = { watch: folder, fault: 'kill-all', call: 'rename', step: 2, env: { TRIP_NO_EXCHANGE: '1' } };
  await run(argumentsOf('subset', { ...input, count: 3, force: true }), options);
  expect(existsSync(input.out)).toBe(false);
  expect((await run(argumentsOf('subset', input))).error.code).toBe('output-exists');
  expect(snapshot(folder)).toEqual(before);
});

test.for(['True', 'False'])(
  'py-lmdb (lock=%s) reads on through a rebuild, and then opens the new DB',
  async (lock, context) => {
    needFaults(context);
    const interpreter = python(context)('result = sys.executable');
    const { out, args } = await rebuild();
    const script = `
import hashlib, lmdb, sys
def report(txn):
    print(txn.stat()["entries"], hashlib.sha1(b"".join(key + value for key, value in txn.cursor())).hexdigest(), flush=True)
def open_db():
    return lmdb.open(sys.argv[1], readonly=True, lock=${lock})
env = open_db()
with env.begin() as txn:
    report(txn)
    input()
    report(txn)
report(env.begin())
env.close()
report(open_db().begin())`;
    const reader = spawn(interpreter, ['-c', script, join(out, VARIANT)], { stdio: ['pipe', 'pipe', 'inherit'] });
    onTestFinished(() => void reader.kill());
    const [ended, lines] = [once(reader, 'close'), createInterface(reader.stdout)[Symbol.asyncIterator]()];
    const { value: first } = await lines.next();
    expect(await countOf(out)).toBe(1);
    expect(await run(args)).toMatchObject({ status: 0 });
    reader.stdin.end('\n');
    expect(first).toMatch(/^2 /);
    expect(await Array.fromAsync(lines)).toEqual([first, first, expect.stringMatching(/^7 /)]);
    expect(await ended).toEqual([0, null]);
  },
);

test('an engine whose launcher is killed while it starts does not go on alone', async (context) => {
  needFaults(context);
  const { folder, args } = await rebuild();
  const [before, hook] = [snapshot(folder), join(tempFolder(), 'orphan.cjs')];
  writeFileSync(
    hook,
    `if (process.env.BOXWOOD_LAUNCHER_PID === String(process.ppid)) {
      const parent = process.ppid;
      process.kill(parent, 'SIGKILL');
      while (process.ppid === parent);
    }`,
  );
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(hook)}` };
  expect(await run(args, { watch: folder, env })).toMatchObject({ status: 'SIGKILL', steps: [] });
  expect(snapshot(folder)).toEqual(before);
});

test('a temporary folder that is in use is left alone', async (context) => {
  needFaults(context);
  const folder = temporaryFolder();
  writeFileSync(join(folder.path, 'mine'), '');
  temporaryFolder().remove();
  expect(await run(argumentsOf('images compression', { source: at('features') }))).toMatchObject({ status: 0 });
  expect(readdirSync(folder.path)).toEqual(['mine']);
  folder.remove();
  expect(existsSync(folder.path)).toBe(false);
});
