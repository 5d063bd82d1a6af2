import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createProgram } from '../../core/cli/program.ts';
import { describeOperation } from '../../core/operations/operation.ts';
import { commandArguments, commandLine, parseSize } from '../../core/operations/spec.ts';
import { boxwood, boxwoodJson, launcher } from '../support/cli.ts';
import { featureArrays, makeImageDb, writeFeatureFolder, writeNpz } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { allOperations, findOperation } from '../support/operations.ts';

test('every command has help with an example, and text for every input', async () => {
  const leaves = (command) => (command.commands.length > 0 ? command.commands.flatMap(leaves) : [command]);
  for (const command of leaves(await createProgram({}))) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(new RegExp(`Examples?:\\n {2}boxwood (\\w+ )?${command.name()}`));
  }
  const fields = allOperations()
    .map(describeOperation)
    .filter(({ mode }) => mode !== 'lookup')
    .flatMap((spec) => spec.fields);
  expect(fields.filter(({ help }) => !help)).toEqual([]);
});

test.each([
  [['nonsense'], "unknown command 'nonsense'"],
  [['images', 'build', 'x'], '--out is required'],
  [['images', 'build', 'x', '--out', 'y', '--min-bb', 'ten'], '--min-bb'],
  [['images', 'build', 'x', '--out', 'y', '--keep-all', '--num-bb', '3'], 'Choose one of'],
])('wrong usage exits with 2: %j', (args, message) => {
  const { status, stdout } = boxwood([...args, '--json'], { cwd: tempFolder() });
  expect(status).toBe(2);
  expect(JSON.parse(stdout).error).toMatchObject({ code: 'usage', message: expect.stringContaining(message) });
});

test('a problem with the data exits with 1, and shows a stack only with --verbose', () => {
  const missing = join(tempFolder(), 'absent');
  expect(boxwood(['inspect', missing])).toEqual({
    status: 1,
    stdout: '',
    stderr: `error: ${missing}: no such file or folder\n`,
  });
  expect(boxwood(['inspect', missing, '--verbose']).stderr).toContain('    at ');
});

test('output for people suggests the next step, and control characters in names stay inert', () => {
  const cwd = tempFolder();
  writeFeatureFolder(join(cwd, 'npz'), { count: 1, prefix: '\x1b[2Jx' });
  expect(boxwood(['images', 'build', 'npz', '--out', 'db', '--seed', '1'], { cwd }).stdout).toContain(
    'boxwood index build db/feat_th0.2_max100_min10 --out DIR',
  );
  expect(boxwood(['inspect', 'db'], { cwd }).stdout).toContain('\\x1b[2Jx_000000000001.npz');
});

test('doctor names the engine and the devices', () => {
  expect(boxwoodJson(['doctor'])).toMatchObject({
    engine: 'native',
    devices: expect.arrayContaining([expect.objectContaining({ type: 'cpu' })]),
  });
});

test('a copied command reaches the shell as the same words', async () => {
  const spec = describeOperation(findOperation('images build'));
  const text = fc.string({ minLength: 1, unit: fc.constantFrom(...'a -\'"$`\\!*;&|<>()~#=\né') });
  const inputs = await fc.sample(fc.record({ sources: fc.array(text, { minLength: 1 }), out: text }));
  const script = `boxwood() { printf '%s\\0' "$@"; }\n${inputs.map((input) => commandLine(spec, input)).join('\n')}`;
  const words = execFileSync('bash', ['-c', script], { encoding: 'utf8', cwd: tempFolder() }).split('\0').slice(0, -1);
  expect(words).toEqual(inputs.flatMap((input) => commandArguments(spec, input)));
});

test('a copied command runs when its paths start with a dash', () => {
  const cwd = tempFolder();
  writeNpz(join(cwd, '-a.npz'), featureArrays());
  const args = commandArguments(describeOperation(findOperation('images build')), {
    sources: ['-a.npz'],
    out: '-db',
    numBb: 3,
  });
  expect(boxwood(args, { cwd }).status).toBe(0);
  expect(readdirSync(join(cwd, '-db'))).toEqual(['feat_numbb3']);
});

test('sizes are in powers of 1024', () => {
  expect(['512', '1k', '1.5M', '2GiB', 'lots'].map(parseSize)).toEqual([512, 1024, 1.5 * 2 ** 20, 2 ** 31, NaN]);
});

/** Starts a forced rebuild that takes a while, and waits until it is writing. */
async function rebuildInProgress() {
  const folder = tempFolder();
  const { root } = await makeImageDb(folder);
  const [key] = writeFeatureFolder(join(folder, 'big'), { count: 1, rows: 400, dim: 2048 });
  execFileSync('bash', ['-c', `for i in $(seq 500); do ln "$0" "$i.npz"; done`, key], { cwd: join(folder, 'big') });
  const args = ['images', 'build', join(folder, 'big'), '--out', root, '--force', '--threads', '1', '--json'];
  const child = spawn(process.execPath, [launcher, ...args]);
  let stdout = '';
  child.stdout.on('data', (chunk) => (stdout += chunk));
  const ended = once(child, 'close').then(([status]) => ({ status, stdout }));
  const staged = join(root, '.feat_th0.2_max100_min10.partial/new/data.mdb');
  await vi.waitUntil(() => existsSync(staged), { timeout: 60_000, interval: 2 });
  return { child, ended };
}

test('a crash of the engine is reported as an ordinary error', async () => {
  const { child, ended } = await rebuildInProgress();
  process.kill(Number(execFileSync('pgrep', ['-P', String(child.pid)], { encoding: 'utf8' })), 'SIGBUS');
  const { status, stdout } = await ended;
  expect(status).toBe(1);
  expect(JSON.parse(stdout).error).toMatchObject({
    code: 'engine-crashed',
    message: expect.stringContaining('SIGBUS'),
  });
});

test('inspect says why it does not know a file', () => {
  const path = join(tempFolder(), 'index.faiss');
  writeFileSync(path, 'version https://git-lfs.github.com/spec/v1\n');
  expect(boxwood(['inspect', path]).stderr).toContain('Git LFS pointer');
});
