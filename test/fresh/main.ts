// npm run test:fresh: the README's two commands in a fresh clone with empty caches, on a machine that lacks something.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { findConda, packageRoot } from '../../core/setup/places.js';
import { isGlibcBelow, PREBUILT_GLIBC } from '../../core/setup/system.js';
import { COMPILERS, CONDAS, machineWithout } from '../support/bare-machine.ts';

const CASES = {
  'no-conda': {
    machine: (folder) => machineWithout(folder, [CONDAS]),
    says: [/Without conda, image DBs build more slowly, and only exact indexes work/],
    check({ boxwood, attempt, check }) {
      assert.match(check('Runtime').detail, /^Node \d\d.* without conda/);
      assert.match(check('FAISS').detail, /^No backend/);
      const refused = attempt('index', 'build', 'built/shapes', '--factory', 'HNSW8', '--out', 'graph');
      assert.equal(refused.error.code, 'unavailable');
      assert.equal(boxwood('doctor').engine, 'none');
    },
  },
  'no-compiler': {
    machine(folder) {
      const conda = findConda();
      assert.ok(conda, 'This case needs conda.');
      return machineWithout(folder, [COMPILERS], { [basename(conda)]: conda });
    },
    says: [/step 3 of 4: Installing a C\+\+ compiler from conda-forge/],
    check({ boxwood, check, nearest }) {
      assert.match(check('Compiler').detail, /conda-linux-gnu-g\+\+$/);
      boxwood('index', 'build', 'built/shapes', '--metric', 'cosine', '--factory', 'HNSW16', '--out', 'graph');
      assert.deepEqual(nearest('graph'), NEAREST);
    },
  },
};
/** Of image 7 in the sample, on a machine that has everything. */
const NEAREST = ['shapes_000000000007.npz 1.0000', 'shapes_000000000170.npz 0.9325', 'shapes_000000000134.npz 0.9219'];
/** Enough to show that `npm test` starts. */
const SOME_TESTS = ['test/setup/prerequisites', 'test/compute/faiss/backend'];

const { values, positionals } = parseArgs({ options: { keep: { type: 'boolean' } }, allowPositionals: true });
const unknown = positionals.find((name) => !Object.hasOwn(CASES, name));
assert.ok(!unknown, `Usage: npm run test:fresh -- [${Object.keys(CASES).join(' | ')}] [--keep]`);

for (const name of positionals.length > 0 ? positionals : Object.keys(CASES)) {
  const folder = mkdtempSync(join(tmpdir(), `boxwood fresh ${name}-`));
  console.log(`${name}, in ${folder}`);
  try {
    runCase(CASES[name], folder);
    console.log(`${name}: passed\n`);
  } finally {
    if (!values.keep) rmSync(folder, { recursive: true, force: true });
  }
}

function runCase({ machine, says, check: checkCase }, folder) {
  const [env, clone] = [{ ...machine(folder), NO_COLOR: '1' }, join(folder, 'clone')];
  const run = (cwd, program, ...args) => spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  const succeed = (...command) => {
    const { status, stdout, stderr, error } = run(...command);
    assert.equal(status, 0, `${command.slice(1).join(' ')} failed: ${error ?? ''}\n${stdout}${stderr}`);
    return { stdout, stderr };
  };
  succeed(folder, 'git', 'clone', '--quiet', packageRoot, clone);

  const { stdout, stderr } = succeed(clone, 'npm', 'start');
  console.log(stderr.trimEnd());
  const steps = Array.from(stderr.matchAll(/^Set-up, step (\d+ of \d+):/gm), ([, place]) => place);
  assert.ok(steps.length >= 2);
  assert.deepEqual(
    steps,
    steps.map((_, at) => `${at + 1} of ${steps.length}`),
  );
  for (const pattern of says) assert.match(stderr, pattern);
  assert.equal(stdout.match(/ done\b/g).length, 9);

  const sample = join(env.HOME, '.local/share/boxwood/sample');
  const command = (args) => [sample, 'node', join(clone, 'bin/boxwood.js'), ...args, '--json'];
  const attempt = (...args) => JSON.parse(run(...command(args)).stdout);
  const boxwood = (...args) => {
    const printed = succeed(...command(args));
    assert.doesNotMatch(printed.stderr, /Set-up/);
    return JSON.parse(printed.stdout);
  };
  const nearest = (index) =>
    boxwood('index', 'search', index, '--id', 'shapes_000000000007.npz', '-k', '3').results[0].map(
      ({ id, score }) => `${id} ${score.toFixed(4)}`,
    );
  const [images, texts] = ['built/shapes', 'built/captions.db'].map((path) => boxwood('inspect', path));
  assert.deepEqual([images.count, images.boxes.mean, texts.count, texts.tokens.mean], [200, 14.465, 1000, 15.404]);
  assert.deepEqual(nearest('built/index'), NEAREST);
  assert.equal(boxwood('inspect', 'curated/shards').photoCount, 20);
  assert.deepEqual(boxwood('check', 'built').problems, []);
  boxwood('images', 'build', 'features', '--compress', '--out', 'small');
  boxwood('index', 'build', 'small', '--metric', 'cosine', '--out', 'small-index');
  assert.deepEqual(nearest('small-index'), NEAREST);

  const { checks } = boxwood('doctor');
  const check = (name) => checks.find((each) => each.name === name);
  checkCase({ boxwood, attempt, check, nearest });
  const isOld = isGlibcBelow(PREBUILT_GLIBC);
  assert.equal(check('SQLite').status, 'ok');
  assert.equal(
    readdirSync(join(env.HOME, '.cache/boxwood')).some((piece) => piece.startsWith('sqlite-')),
    isOld,
  );
  assert.equal(stderr.includes('WebGPU needs glibc') && Boolean(check('C library')), isOld);

  // The page is bundled by binaries that npm leaves out on an early Node 20.
  const bundle = "(await import('./core/setup/window-bundle.js')).ensureWindowBundle()";
  const window = succeed(clone, 'node', '--input-type=module', '-e', `console.log(${bundle})`).stdout.trim();
  assert.ok(existsSync(join(window, 'page/index.js')));

  console.log(succeed(clone, 'npm', 'test', '--', ...SOME_TESTS).stdout.match(/^ *Tests .*/m)[0]);
}
