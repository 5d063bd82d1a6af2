// Running out of memory, in each of the ways there are.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { BadItems } from '../../core/base/bad-items.ts';
import { BoxwoodError, toBoxwoodError } from '../../core/base/errors.ts';
import { LastWords } from '../../core/base/last-words.js';
import { packageRoot } from '../../core/setup/places.js';
import { readSide } from '../../core/tools/checking/read-side.ts';
import { Findings } from '../../core/tools/checking/problems.ts';
import { boxwood } from '../support/cli.ts';
import { failureOf } from '../support/errors.ts';
import { tempFolder } from '../support/files.ts';
import { textBuildInput } from '../support/texts.ts';

const FILL_HEAP = 'for (const kept = []; ; ) kept.push(new Array(1e5).fill(0.5));';
const HEAP_ERROR = /^out of memory: Node's heap is full$/;

/** An environment in which an engine runs `code` when it has built an output and is about to sync it. */
function failingWith(folder, code) {
  const script = join(folder, 'fail.cjs');
  writeFileSync(script, `if (process.env.BOXWOOD_ADDONS) require('node:fs').fsyncSync = () => { ${code} };`);
  return { NODE_OPTIONS: `--max-old-space-size=64 --require ${script}`, BOXWOOD_ADDONS: '' };
}

test.each([
  ['a full heap', FILL_HEAP, HEAP_ERROR, /--max-old-space-size/],
  ['a refused buffer', 'new ArrayBuffer(2 ** 52);', /the system refused/, /more memory/],
])('on the command line, %s is one message and no output', (_, code, message, hint) => {
  const folder = tempFolder();
  const { files, out, tokenizer } = textBuildInput(folder);
  const args = ['text', 'build', ...files, '--out', out, '--tokenizer', tokenizer, '--json'];
  const { status, stdout, stderr } = boxwood(args, { env: failingWith(folder, code) });
  const { error } = JSON.parse(stdout);
  expect(error).toMatchObject({
    code: 'out-of-memory',
    message: expect.stringMatching(message),
    hint: expect.stringMatching(hint),
  });
  expect(stderr.replace(/^warning: .*\n/gm, '')).toBe(`error: ${error.message}\n${error.hint}\n`);
  expect([status, existsSync(out)]).toEqual([1, false]);
});

test('the library rejects with the same error, and prints no dump', () => {
  const folder = tempFolder();
  const script = `import { run } from ${JSON.stringify(join(packageRoot, 'core/library/index.js'))};
    await run('text build', ${JSON.stringify(textBuildInput(folder))}).catch((error) => console.log(error.code, error.message));`;
  const env = { ...process.env, ...failingWith(folder, FILL_HEAP) };
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    env,
    encoding: 'utf8',
  });
  expect({ stdout, stderr }).toEqual({ stdout: "out-of-memory out of memory: Node's heap is full\n", stderr: '' });
});

test("a worker's full heap is the same error", async () => {
  const worker = new Worker(FILL_HEAP, { eval: true, execArgv: [], resourceLimits: { maxOldGenerationSizeMb: 16 } });
  const [error] = await once(worker, 'error');
  expect(toBoxwoodError(error).message).toMatch(HEAP_ERROR);
});

test('it is never taken for a bad item, a broken file or a finding', async () => {
  const tooLong = () => 'x'.repeat(2 ** 30);
  const cause = await failureOf(tooLong);
  const failures = [
    toBoxwoodError(new BoxwoodError('bad-json', 'broken JSON', {}, { cause })),
    await failureOf(() => new BadItems(true).attempt({}, tooLong)),
    toBoxwoodError(await failureOf(() => readSide(import.meta.filename, tooLong, new Findings('')))),
  ];
  for (const { code, reason } of failures) {
    expect([code, reason]).toEqual(['out-of-memory', 'out of memory: a text is longer than Node can hold']);
  }
  expect(toBoxwoodError(new RangeError('Map maximum size exceeded')).reason).toMatch(/more entries/);
  expect(toBoxwoodError(new BoxwoodError('bad-key', 'Invalid string length')).code).toBe('bad-key');
});

test('a kill counts only if the system has killed something since the start', () => {
  let kills = 3;
  const words = new LastWords(undefined, () => String(kills));
  expect(words.end('SIGKILL')).toBeUndefined();
  kills++;
  expect(words.end('SIGSEGV')).toBeUndefined();
  expect(words.end('SIGKILL').reason).toMatch(/the system killed/);
});

test('what native code prints is passed on, but for a dump about memory, wherever it is cut', () => {
  const heard = (text, signal) => {
    let told = '';
    const words = new LastWords((part) => (told += part));
    for (const character of text) words.hear(character);
    return [words.end(signal)?.code, told];
  };
  const abort = (what) => `WARNING few points\nterminate called after throwing an instance of '${what}'\n`;
  expect(heard(abort('std::bad_alloc'), 'SIGABRT')).toEqual(['out-of-memory', 'WARNING few points\n']);
  expect(heard(abort('std::logic_error'), 'SIGABRT')).toEqual([undefined, abort('std::logic_error')]);
  expect(heard('\n\n#\n# Fatal process out of memory: Zone\n#\n', 'SIGTRAP')).toEqual(['out-of-memory', '']);
  expect(heard('std::bad_alloc was handled\n\nend', null)).toEqual([undefined, 'std::bad_alloc was handled\n\nend']);
});
