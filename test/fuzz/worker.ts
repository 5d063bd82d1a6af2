// Runs cases for fuzzer.ts. It notes each case in a file first, since after a crash or a hang it can say nothing.
import { mkdirSync, openSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';
import { TARGETS } from './targets.ts';

const [folder, notePath] = process.argv.slice(2);
const note = openSync(notePath, 'w');
const NOTE_BYTES = 1024;

const send = (message) => new Promise((sent) => process.send(message, sent));

async function prepare(name) {
  const own = join(folder, name);
  rmSync(own, { recursive: true, force: true });
  mkdirSync(own);
  return TARGETS[name].prepare(own);
}

let tidyBytes = 0;

/** The collector does not see native memory, and what earlier cases left must not count against the cap. */
async function tidy() {
  if (process.memoryUsage.rss() < tidyBytes + (64 << 20)) return;
  globalThis.gc();
  await setImmediate();
  tidyBytes = process.memoryUsage.rss();
}

async function runCases({ name, seed: first, cases, seconds }) {
  const target = await prepare(name);
  const deadline = performance.now() + 1000 * (seconds ?? Infinity);
  const tally = { read: 0, refused: 0, failed: 0 };
  for (let seed = first; seed < first + cases && performance.now() < deadline; seed++) {
    let file;
    const writeNote = () => writeSync(note, JSON.stringify({ seed, file, tally }).padEnd(NOTE_BYTES), 0);
    const [value] = await fc.sample(target.cases, { seed, numRuns: 1, unbiased: seed % 2 === 0 });
    writeNote();
    try {
      tally[await target.run(value, (path) => writeNote((file = path)))]++;
    } catch (error) {
      tally.failed++;
      const detail = `${error.message}\n${
        error.stack
          ?.match(/^ +at .*/gm)
          ?.slice(0, 5)
          .join('\n') ?? ''
      }`;
      // The fuzzer copies the file, and says when it has.
      const copied = new Promise((resume) => process.once('message', resume));
      await send({ finding: { seed, file, detail: file ? detail : `${detail}\n  of ${fc.stringify(value)}` } });
      await copied;
    }
    target.restore?.(value);
    await tidy();
  }
  return tally;
}

process.on('message', async (job) => job.name && send({ tally: await runCases(job) }));
process.on('disconnect', () => process.exit());
