// Set-up on machines that lack something. conda and the compiler are stand-ins here; `npm run test:fresh` has real ones.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { findProgram, packageRoot } from '../../core/setup/places.js';
import { usersNode } from '../support/bare-machine.ts';
import { launcher } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';

beforeEach((context) => process.platform === 'linux' || context.skip('these are the ways of Linux'));

/** Notes its arguments and makes its output. Given GATE, it goes on only when a second compiler has started. */
const COMPILER = `
for last; do :; done
[ "$last" = - ] && exit 0
echo "$*" >> "$HOME/compiled"
: > "$last"
[ -z "$GATE" ] && exit 0
for _ in $(seq 400); do [ "$(wc -l < "$HOME/compiled")" -gt 1 ] && exit 0; sleep 0.05; done
echo alone >&2; exit 1`;
const CONDA = `
prefix=$5
mkdir -p "$prefix/bin" "$prefix/include/faiss" "$prefix/lib"
case $* in
*nodejs*) ln -s '${process.execPath}' "$prefix/bin/node"; touch "$prefix/include/faiss/Index.h" "$prefix/lib/libfaiss_avx2.so";;
*) for triple in x86_64-conda-linux-gnu aarch64-conda-linux-gnu; do
  mkdir -p "$prefix/lib/gcc/$triple"; ln -s "$HOME/compiler" "$prefix/bin/$triple-g++"
done;;
esac`;

/** `programs` are shell scripts, by their paths in the home folder. Its `bin` is all of PATH. */
function machine(programs, { glibc = '2.36', ...variables } = {}) {
  const home = tempFolder();
  const scripts = { 'bin/getconf': `echo glibc ${glibc}`, compiler: COMPILER, ...programs };
  const install = (path, script) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  };
  for (const [path, script] of Object.entries(scripts)) install(path, script);
  for (const name of ['mkdir', 'ln', 'touch', 'seq', 'wc', 'sleep'])
    symlinkSync(findProgram(name), join(home, 'bin', name));
  const env = { HOME: home, PATH: join(home, 'bin'), BOXWOOD_HOME: join(home, 'cache'), ...variables };
  const node = (args, program = usersNode) => spawnSync(program, args, { cwd: packageRoot, env, encoding: 'utf8' });
  const evaluate = (file, code) => {
    const program = `const it = await import('./core/setup/${file}'); console.log(JSON.stringify(${code} ?? null))`;
    const { stdout, stderr } = node(['--input-type=module', '-e', program], process.execPath);
    return { value: stdout && JSON.parse(stdout), stderr: stderr.replace(/… \d+ s/g, '') };
  };
  const compiled = () => readFileSync(join(home, 'compiled'), 'utf8').trim().split('\n');
  return {
    home,
    env,
    install,
    node,
    evaluate,
    compiled,
    setUp: () => evaluate('engine.js', 'it.prepareEngine("cli")'),
  };
}

describe('with neither conda nor a compiler', () => {
  test.for([
    ['apt', '2.36', 'sudo apt install g++'],
    ['dnf', '2.34', 'sudo dnf install gcc-c++'],
    ['dnf', '2.28', 'sudo dnf install gcc-toolset-13-gcc-c++'],
    ['zypper', '2.38', 'sudo zypper install gcc13-c++'],
    ['pacman', '2.42', 'sudo pacman -S gcc'],
  ])('one message gives the line for %s with glibc %s, before any download', ([manager, glibc, line]) => {
    const { home, node } = machine({ [`bin/${manager}`]: 'exit 1' }, { glibc });
    const { status, stderr } = node([launcher]);
    expect(stderr.split('\n')).toEqual([
      'error: Boxwood needs either a C++ compiler or conda, and found neither.',
      'To install a compiler, run:',
      `  ${line}`,
      'Or install micromamba, which needs no root and also brings FAISS:',
      '  bash <(curl -L https://micro.mamba.pm/install.sh)',
      'Then run this command again.',
      '',
    ]);
    expect(status).toBe(1);
    expect(existsSync(join(home, 'cache'))).toBe(false);
  });

  test('npm test says the same, names a compiler that is too old, and offers no package that is', () => {
    const { home, node } = machine({ 'bin/g++': 'exit 1', 'bin/apt': 'exit 1' }, { glibc: '2.31' });
    const { status, stderr } = node(['scripts/run.js', 'test']);
    expect(stderr).toContain(`${home}/bin/g++ does not compile C++20`);
    expect(stderr).toContain('\nInstall micromamba');
    expect(stderr).not.toContain('apt');
    expect(status).toBe(1);
  });
});

test('a C library that is too old for Node 24 is refused at once', () => {
  const { stdout } = machine({ 'bin/conda': CONDA }, { glibc: '2.17' }).node([launcher, 'doctor', '--json']);
  expect(JSON.parse(stdout).error).toMatchObject({ code: 'setup-failed' });
  expect(stdout).toContain('glibc 2.28 or later, and this system has 2.17');
});

test('on RHEL 8, conda supplies the compiler, SQLite is built, steps are counted, and the loss is named', () => {
  const GATE = availableParallelism() > 1 ? '1' : '';
  const { setUp, compiled } = machine({ 'bin/micromamba': CONDA, 'bin/g++': 'exit 1' }, { glibc: '2.28', GATE });
  // The npm packages, which are step 2, are here already.
  expect(setUp().stderr.split('\n')).toEqual([
    'Set-up, step 1 of 4: Installing Node 24 and FAISS from conda-forge',
    'Set-up, step 3 of 4: Installing a C++ compiler from conda-forge',
    'Set-up, step 4 of 4: Compiling native code',
    expect.stringMatching(/^Set-up: WebGPU needs glibc 2.34, and this system has 2.28/),
    '',
  ]);
  const using = (text) => compiled().filter((line) => line.includes(text));
  expect(using('sqlite3.c -o')).toEqual([expect.stringContaining('-DSQLITE_DEFAULT_CACHE_SIZE=-16000 ')]);
  expect([using('faiss/module.cc -o').length, using('-lfaiss').length]).toEqual([1, 2]);
  expect(setUp().stderr).toBe('');
});

test('without conda it says what is limited, starts warm, and notices when conda comes', () => {
  const { setUp, evaluate, install, compiled } = machine({ 'bin/g++': 'exit 1', 'bin/g++-13': COMPILER });
  const recalled = () => evaluate('launch-cache.js', 'it.recallLaunch(it.sourceStamp())').value;
  expect(setUp().stderr).toMatch(/^Set-up, step 2 of 2: Compiling native code\nSet-up: Without conda, image DBs/);
  expect(compiled().join()).not.toMatch(/sqlite|faiss|deflate /);
  expect(recalled().node).toBe(process.execPath);
  install('.local/bin/micromamba', CONDA);
  expect(recalled()).toBeNull();
});

test('a failed compilation shows its first errors, and leaves nothing that looks built', () => {
  const { home, setUp } = machine({ 'bin/g++': `case $* in *fsyntax-only*) exit 0;; esac; seq 100 >&2; exit 1` });
  expect(setUp().stderr).toMatch(/Compiling native code… failed\n[^]*\.cc -o \S+ failed:\n1\n2\n/);
  expect(readdirSync(join(home, 'cache'), { recursive: true }).filter((path) => /ready|lock/.test(path))).toEqual([]);
});

test('conda is found where its installer and its shell hooks leave it', () => {
  const order = ['mamba-exe', 'bin/micromamba', '.local/bin/micromamba', 'conda-exe', 'bin/conda'];
  const { home, env, evaluate } = machine(Object.fromEntries(order.map((path) => [path, ''])));
  Object.assign(env, { MAMBA_EXE: join(home, 'mamba-exe'), CONDA_EXE: join(home, 'conda-exe') });
  for (const path of order) {
    expect(evaluate('places.js', 'it.findConda()').value).toBe(join(home, path));
    rmSync(join(home, path));
  }
  expect(evaluate('places.js', 'it.findConda()').value).toBeNull();
});
