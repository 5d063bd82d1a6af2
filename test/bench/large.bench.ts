// Commands on a text DB of CC12M's kind, with an image for each text, at 20M texts and at a tenth of that. The "peer" is
// the larger run, so a ratio of 10 is linear growth. It needs about 15 GB in the cache and 8 GB in the temporary folder.
// BOXWOOD_BENCH_TEXTS sets another size, and BOXWOOD_BENCH_ONLY is a pattern that chooses among the rows.
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../core/base/random.ts';
import { formatCount } from '../../core/base/wording.ts';
import { runProgram } from '../../core/setup/steps.js';
import { boxwoodCommand, cachedInput, measure, stopDelay } from './harness.ts';
import { largeImages } from './large-images.ts';
import { largeStores } from './large-stores.ts';

const TEXTS = Number(process.env.BOXWOOD_BENCH_TEXTS ?? 20_000_000);
const ONLY = new RegExp(process.env.BOXWOOD_BENCH_ONLY ?? '');
const LINES_PER_WRITE = 100_000;

const buildArgs = ({ captions, vocabulary }, out) => [
  'text',
  'build',
  captions,
  '--tokenizer',
  vocabulary,
  '--out',
  out,
];

/** `args` takes what `largeInput` gives, and a path that it may write to. */
const COMMANDS = [
  { work: 'text build', isExtra: true, args: buildArgs },
  { work: 'inspect', args: ({ db }) => ['inspect', db] },
  { work: 'subset, one id', args: ({ db }, out) => ['subset', db, '--id', '5', '--out', out] },
  { work: 'subset, half', args: ({ db }, out) => ['subset', db, '--fraction', '0.5', '--out', out] },
  { work: 'subset, less a list', args: ({ db, list }, out) => ['subset', db, '--exclude', list, '--out', out] },
  { work: 'split', args: ({ db }, out) => ['split', db, '--fractions', '0.9', '0.05', '0.05', '--out', out] },
  { work: 'merge', args: ({ halves }, out) => ['merge', ...halves, '--out', out] },
  { work: 'check', args: ({ db }) => ['check', db] },
  { work: 'diff', args: ({ db }) => ['diff', db, db] },
  { work: 'export', args: ({ db }, out) => ['export', db, '--out', out] },
  { work: 'export, less a list', args: ({ db, list }, out) => ['export', db, '--exclude', list, '--out', out] },
  // These run only where BOXWOOD_BENCH_ONLY chooses them. Their image DB takes 7 GB more in the cache.
  { work: 'with images: check', isExtra: true, args: (input) => ['check', input.db, largeImages(input).images] },
  { work: 'with images: check a plan', isExtra: true, args: (input) => ['check', largeImages(input).plan] },
  // Their stores take 4 GB.
  {
    work: 'stores: merge',
    isExtra: true,
    args: (input, out) => ['vectors', 'merge', largeStores(input).shards, '--out', out],
  },
  {
    work: 'stores: subset, less half',
    isExtra: true,
    args: (input, out) => ['subset', largeStores(input).store, '--exclude', largeStores(input).half, '--out', out],
  },
];

function generate({ captions, vocabulary, list }, count) {
  const random = new Random(1);
  const syllables = [...'bdfghklmnprstvw'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));
  const words = syllables.flatMap((first) => syllables.map((second) => first + second));
  writeFileSync(vocabulary, ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]', '!', ...words].join('\n'));
  const caption = () => Array.from({ length: 6 + random.below(8) }, () => words[random.below(words.length)]).join(' ');
  const pool = Array.from({ length: 50_000 }, caption);
  for (let first = 0; first < count; first += LINES_PER_WRITE) {
    const ids = Array.from({ length: Math.min(LINES_PER_WRITE, count - first) }, (_, row) => first + row);
    const lineOf = (id) =>
      `{"id":${id},"image":"cc12m_${String(id).padStart(12, '0')}.jpg","caption":"${pool[random.below(pool.length)]}"}\n`;
    appendFileSync(captions, ids.map(lineOf).join(''));
    appendFileSync(list, ids.flatMap((id) => (id % 10 === 0 ? `${id}\n` : [])).join(''));
  }
}

function runBoxwood(args) {
  const [program, ...rest] = boxwoodCommand(args);
  runProgram(program, rest);
}

/** A text DB, its two halves as DBs, the captions that it was built from, and a list of a tenth of its ids. */
export function largeInput(count) {
  const inputIn = (folder) => ({
    count,
    captions: join(folder, 'captions.jsonl'),
    vocabulary: join(folder, 'vocab.txt'),
    list: join(folder, 'tenth.txt'),
    db: join(folder, 'text.db'),
    halves: ['part0.db', 'part1.db'].map((name) => join(folder, 'halves', name)),
  });
  return inputIn(
    cachedInput(`large-texts-${count}`, (folder) => {
      const input = inputIn(folder);
      generate(input, count);
      runBoxwood(buildArgs(input, input.db));
      runBoxwood(['split', input.db, '--parts', 2, '--out', join(folder, 'halves')]);
    }),
  );
}

export default async function* (scratch) {
  const [out, pauses] = [join(scratch, 'out'), join(scratch, 'pauses')];
  const inputs = [TEXTS / 10, TEXTS].map(largeInput);
  const preload = JSON.stringify(join(import.meta.dirname, 'longest-pause.cjs'));
  const clear = () => {
    for (const path of [out, pauses]) rmSync(path, { recursive: true, force: true });
    runProgram('sync', []);
  };
  for (const { work, args } of COMMANDS.filter(({ work, isExtra }) => ONLY.test(work) && !(isExtra && ONLY.test('')))) {
    const commands = inputs.map((input) => boxwoodCommand(args(input, out)));
    const runs = [];
    for (const command of commands) {
      clear();
      runs.push(await measure(command, { NODE_OPTIONS: `--require ${preload}`, BOXWOOD_BENCH_PAUSES: pauses }));
    }
    const pause = Math.max(...readFileSync(pauses, 'utf8').split('\n').map(Number)) / 1000;
    clear();
    const delay = await stopDelay(commands[1], runs[1].seconds * 0.6);
    const note = `longest pause ${pause.toFixed(2)} s; stops ${delay?.toFixed(2) ?? '–'} s after a SIGTERM`;
    yield { work: `${work}, ${formatCount(TEXTS / 10)} and ${formatCount(TEXTS)}`, ours: runs[0], peer: runs[1], note };
  }
}
