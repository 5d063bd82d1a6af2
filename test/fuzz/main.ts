// npm run fuzz: the targets of the quick tests, for longer and from a new seed.
import { randomInt } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Fuzzer } from './fuzzer.ts';
import { TARGETS } from './targets.ts';

const USAGE = `Usage: npm run fuzz -- [TARGET…] [--seconds 300] [--seed N] [--cases N] [--patience 20]

  --seconds   The time for all targets together
  --seed      The seed of the first case (default: a random one)
  --cases     Stop each target after this many cases
  --patience  The seconds after which a case counts as hung

Targets: ${Object.keys(TARGETS).join(' ')}`;

function quit(problem) {
  console.error(`error: ${problem}\n\n${USAGE}`);
  process.exit(2);
}

function parseOptions() {
  const defaults = { seconds: 300, seed: randomInt(2 ** 30), cases: 2 ** 30, patience: 20 };
  const options = Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: 'string' }]));
  const { values, positionals } = parseArgs({
    options: { ...options, help: { type: 'boolean' } },
    allowPositionals: true,
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  for (const [name, text] of Object.entries(values)) {
    if (!/^[1-9]\d{0,9}$/.test(text)) throw new Error(`--${name} takes a whole number above 0`);
    defaults[name] = Number(text);
  }
  const unknown = positionals.find((name) => !Object.hasOwn(TARGETS, name));
  if (unknown) throw new Error(`there is no target "${unknown}"`);
  return { ...defaults, names: positionals.length > 0 ? positionals : Object.keys(TARGETS) };
}

/** Findings that differ only in their numbers, texts and paths are one. */
function kindOf({ detail }) {
  const [message, frame] = detail.split('\n');
  return message.replace(/\/\S+|"[^"]*"|\d+/g, '').slice(0, 80) + frame;
}

let options;
try {
  options = parseOptions();
} catch (error) {
  quit(error.message);
}
const { names, seed, cases, seconds, patience } = options;
const fuzzer = new Fuzzer({ patience, keepIn: join(tmpdir(), 'boxwood-findings') });
console.log(`Seed ${seed}`);
try {
  for (const name of names) {
    const { read, refused, failed, findings } = await fuzzer.run(name, {
      seed,
      cases,
      seconds: seconds / names.length,
    });
    console.log(`${name.padEnd(24)} ${read} read, ${refused} refused, ${failed} failed`);
    for (const [{ detail, input, replay }] of Map.groupBy(findings, kindOf).values()) {
      const lines = [...detail.split('\n').map((line) => line.slice(0, 300)), input && `Input: ${input}`];
      console.log(`${[...lines, `Replay: ${replay}`].filter(Boolean).join('\n').replace(/^/gm, '  ')}\n`);
      process.exitCode = 1;
    }
  }
} finally {
  await fuzzer.close();
}
