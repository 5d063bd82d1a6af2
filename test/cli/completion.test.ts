// Types into the real shells on a terminal, and looks at the words that the command then gets.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { allCommands } from '../../core/cli/commands.ts';
import { spelledFlag } from '../../core/cli/flags.ts';
import { findProgram } from '../../core/setup/places.js';
import { boxwood } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { need } from '../support/prerequisites.ts';

const commands = await allCommands();

const CASES = [
  ['ima\tbu\t', 'images|build'],
  ['--json insp\t', '--json|inspect'],
  ['images build feat\t--conf-\t0.3 --ou\tx', 'images|build|features.tsv|--conf-th|0.3|--out|x'],
  ['index build a --metric co\t', 'index|build|a|--metric|cosine'],
  ['index build a --metric=co\t', 'index|build|a|--metric|cosine'],
  ['index build a --metric l2 feat\t', 'index|build|a|--metric|l2|features.tsv'],
  ['inspect my\t', 'inspect|my $(own) captions.json'],
  ['buckets --text a nest\tin\t', 'buckets|--text|a|nested/inner.db'],
  // A number is no path, and the command has no such flag.
  ['images build a --min-bb feat\t', 'images|build|a|--min-bb|feat'],
  ['inspect a --metr\t', 'inspect|a|--metr'],
  ['completion z\t', 'completion|zsh'],
];

const SHELLS = {
  bash: { command: 'bash --norc --noprofile -i', load: 'source ../_boxwood' },
  zsh: { command: 'zsh -f -i', load: 'autoload -U compinit; compinit -D -u; source ../_boxwood' },
  'zsh, from fpath': { command: 'zsh -f -i', load: 'fpath=(${PWD:h} $fpath); autoload -U compinit; compinit -D -u' },
};

async function typeInto({ command, load }, lines) {
  const folder = tempFolder();
  const cwd = join(folder, 'work');
  mkdirSync(join(cwd, 'nested'), { recursive: true });
  for (const name of ['features.tsv', 'my $(own) captions.json', 'nested/inner.db']) writeFileSync(join(cwd, name), '');
  writeFileSync(join(folder, '_boxwood'), boxwood(['completion', command.split(' ')[0]]).stdout);
  const env = { PATH: process.env.PATH, HOME: folder, TERM: 'xterm', INPUTRC: '/dev/null', LANG: 'C.UTF-8' };
  const terminal = spawn('script', ['-qc', command, '/dev/null'], { cwd, env });
  // Each line is typed once the shell has finished the one before.
  const recorder = `boxwood() { local IFS='|'; printf '%s\\n' "$*" >> ../got; echo DO''NE; }`;
  const keys = [`${load}; ${recorder}; echo DO''NE`, ...lines.map((line) => `boxwood ${line}`), 'exit'];
  let seen = '';
  let typed = 0;
  const typeNext = () => terminal.stdin.write(`${keys[typed++]}\n`);
  terminal.stdout.on('data', (text) => {
    seen += text;
    if (seen.split('DONE').length > typed) typeNext();
  });
  typeNext();
  await once(terminal, 'close');
  return readFileSync(join(folder, 'got'), 'utf8').trimEnd().split('\n');
}

test.for(Object.keys(SHELLS))('Tab completes commands, flags, choices and paths in %s', async (name, context) => {
  const shell = SHELLS[name];
  const programs = [shell.command.split(' ')[0], 'script'];
  need(
    context,
    process.platform === 'linux' && programs.every((each) => findProgram(each)),
    `${programs.join(' and ')} are needed`,
  );
  // Each command's longest flag, but for its last letter.
  const everyCommand = commands.flatMap((command) => {
    const flags = command
      .describe()
      .fields.filter(({ positional }) => !positional)
      .map(spelledFlag);
    const flag = [...flags, '--verbose'].toSorted((a, b) => b.length - a.length)[0];
    return [[`${command.name} ${flag.slice(0, -1)}\t`, [...command.name.split(' '), flag].join('|')]];
  });
  const cases = [...CASES, ...everyCommand];
  const got = await typeInto(
    shell,
    cases.map(([keys]) => keys),
  );
  // After a flag that takes a value, zsh adds a sign where bash adds a space.
  expect(got.map((line) => line.replace(/=$/, '').replaceAll('=', '|'))).toEqual(cases.map(([, words]) => words));
});
