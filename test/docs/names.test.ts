// Whatever the manual names must exist: pages, pictures, commands, flags, scripts and source files.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../core/setup/places.js';
import { allOperations } from '../support/operations.ts';
import { commandsIn, PAGES, readPage } from './pages.ts';
import { COMMANDS, program } from './reference.ts';
import { UNRUNNABLE } from './unrunnable.ts';

const LANGUAGES = ['', 'sh', 'python', 'js', 'text', 'json'];
const OTHER_PROGRAMS_FLAGS = ['--ignore-scripts'];
const SOURCE_PATH = /^(bin|core|electron|fixtures|renderer|scripts|test|\.ci)\/[\w./-]*$/;

const read = (path) => readFileSync(join(packageRoot, path), 'utf8');
const exists = (path) => existsSync(join(packageRoot, path));
const flagsIn = (code) => code.match(/(?<=^|\s)--?[a-z][\w-]*/g) ?? [];
const flagsOf = (command) => ['--help', ...command.options.flatMap(({ long, short }) => [long, short])];
const isLocal = (link) => !/^\w+:/.test(link);
const targetOf = (page, link) => (link.startsWith('#') ? page : join(dirname(page), link.split('#')[0]));

/** What is wrong with a `boxwood` command line, in which placeholders may stand for the values. */
function faultsOfBoxwood(line) {
  const words = line.replace(/^boxwood ?/, '');
  const name = [...COMMANDS.keys()].find((each) => `${words} `.startsWith(`${each} `));
  if (!name && /^[a-z]/.test(words)) return [`${line}: no such command`];
  const known = [program, COMMANDS.get(name) ?? program].flatMap(flagsOf);
  return flagsIn(words)
    .filter((flag) => !known.includes(flag))
    .map((flag) => `${line}: no ${flag}`);
}

/** A script's flags must be among those that the program behind it parses. */
function faultsOfNpm(line) {
  const [, name, rest] = /^npm (?:run |(?=start|test))(\S+)(.*)/.exec(line) ?? [];
  if (!name) return [];
  if (!(name in JSON.parse(read('package.json')).scripts)) return [`${line}: no such script`];
  const paths = rest.match(/test\/\S+/g) ?? [];
  const [, source] = new RegExp(`^ +'?${name}'?: .*?\\[\\['([\\w/.-]+)'`, 'm').exec(read('scripts/run.js')) ?? [];
  if (source && !exists(source)) return [`${line}: no ${source}`];
  const flags = source ? flagsIn(rest) : [];
  return [
    ...paths.filter((path) => !exists(path) && !exists(`${path}.test.ts`)),
    ...flags.filter((flag) => !new RegExp(`[{,]\\s+'?${flag.slice(2)}'?: `).test(read(source))),
  ].map((missing) => `${line}: no ${missing}`);
}

function faultsOf(given) {
  const code = given.replace(/^(\w+=\S+ )+/, '');
  if (/^boxwood( |$)/.test(code)) return faultsOfBoxwood(code);
  if (code.startsWith('npm ')) return faultsOfNpm(code);
  if (SOURCE_PATH.test(code)) return exists(code) ? [] : [`${code}: no such file`];
  if ([...COMMANDS.keys()].some((name) => code.startsWith(`${name} `))) return faultsOfBoxwood(`boxwood ${code}`);
  if (!code.startsWith('--')) return [];
  const known = [program, ...COMMANDS.values()].flatMap(flagsOf);
  return flagsIn(code).filter((flag) => !known.includes(flag) && !OTHER_PROGRAMS_FLAGS.includes(flag));
}

const pages = new Map(PAGES.map((page) => [page, readPage(page)]));

function codeOf(page) {
  const { blocks, spans } = pages.get(page);
  return [...blocks.flatMap(commandsIn), ...spans];
}

test.for(PAGES)('%s names only what exists', (page) => {
  const { links, blocks } = pages.get(page);
  const broken = links.filter(isLocal).filter((link) => {
    const [target, anchor] = [targetOf(page, link), link.split('#')[1]];
    return !exists(target) || (anchor && !pages.get(target)?.anchors.includes(anchor));
  });
  expect([...broken, ...codeOf(page).flatMap(faultsOf)]).toEqual([]);
  // A block in any other language would go unrun without notice.
  expect(blocks.filter(({ language, file }) => !file && !LANGUAGES.includes(language))).toEqual([]);
  for (const { language, code } of blocks) if (language === 'json') JSON.parse(code);
});

test('the examples in --help name only commands and flags that exist', () => {
  expect(allOperations().flatMap(({ examples }) => examples.flatMap(faultsOfBoxwood))).toEqual([]);
});

test('the README lists every page, and every picture is shown somewhere', () => {
  const targetsOf = (page) => pages.get(page).links.map((link) => targetOf(page, link));
  expect(PAGES.slice(1).filter((page) => !targetsOf('README.md').includes(page))).toEqual([]);
  const pictures = readdirSync(join(packageRoot, 'docs/pictures')).map((name) => `docs/pictures/${name}`);
  expect(pictures.filter((picture) => !PAGES.flatMap(targetsOf).includes(picture))).toEqual([]);
});

test('each excuse for not running an example is still needed', () => {
  const examples = [...pages.values()].flatMap(({ blocks }) =>
    blocks.flatMap((block) => (block.language === 'sh' ? commandsIn(block) : block.code)),
  );
  expect(UNRUNNABLE.filter(([pattern]) => !examples.some((code) => pattern.test(code)))).toEqual([]);
});
