// Each job at its usual size and at ten times that. The "peer" is the larger run, so a ratio of 10 is linear growth.
// It needs about 30 GB in the temporary folder.
import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runProgram } from '../../core/setup/steps.js';
import { clusteredInput } from './approximate.ts';
import { lengthsInput, planCommand } from './buckets.bench.ts';
import { afresh, boxwoodCommand, measure } from './harness.ts';
import { npzInput } from './images.bench.ts';
import { searchInput } from './search.bench.ts';
import { captionsInput } from './text.bench.ts';
import { tsvInput } from './tsv.bench.ts';

/** A folder with `times` links to each file. */
function linked(folder, files, times) {
  mkdirSync(folder);
  for (let copy = 0; copy < times; copy++) {
    files.forEach((file, index) => symlinkSync(file, join(folder, `${copy}-${index}${/\.\w+$/.exec(file)[0]}`)));
  }
  return folder;
}

/** Each takes a multiple of the usual size and two paths that it may use, and gives the run to report. */
const JOBS = {
  'Image DB from npz': (times, input, out, flags = []) => {
    const source = npzInput();
    const files = readdirSync(source).map((name) => join(source, name));
    return afresh(out, boxwoodCommand(['images', 'build', linked(input, files, times), '--out', out, ...flags]))();
  },
  'The same, compressed': (times, input, out) => JOBS['Image DB from npz'](times, input, out, ['--compress']),
  'Image DB from a TSV': (times, input, out) => {
    const script = 'for copy in $(seq "$1"); do sed "s/^/$copy/" "$2"; done > "$3"';
    runProgram('sh', ['-c', script, 'sh', String(times), tsvInput(), input]);
    return afresh(out, boxwoodCommand(['images', 'build', input, '--out', out]))();
  },
  'Text DB': (times, _, out) => {
    const { captions, vocabulary } = captionsInput(times * 500_000);
    return afresh(out, boxwoodCommand(['text', 'build', captions, '--tokenizer', vocabulary, '--out', out]))();
  },
  'Bucket plan': async (times, input, out) =>
    afresh(out, planCommand(await lengthsInput(times * 5_000_000, input), out))(),
  'Exact search, 1,000 queries': async (times, input, out) => {
    const folder = searchInput();
    await measure(
      boxwoodCommand(['index', 'build', linked(input, [join(folder, 'vectors.npy')], times), '--out', out]),
    );
    return measure(
      boxwoodCommand(['index', 'search', out, '--queries', join(folder, '1000.npy'), '--batch-size=1000']),
    );
  },
  'Build IVF1024,PQ32np': (times, _, out) => {
    const { vectors } = clusteredInput(times * 200_000, 128);
    const flags = ['--metric=l2', '--factory=IVF1024,PQ32np', '--nprobe=16'];
    return afresh(out, boxwoodCommand(['index', 'build', vectors, '--out', out, ...flags]))();
  },
};

export default async function* (scratch) {
  const [input, out] = [join(scratch, 'input'), join(scratch, 'out')];
  for (const [work, job] of Object.entries(JOBS)) {
    const runs = [];
    for (const times of [1, 10]) {
      runs.push(await job(times, input, out));
      for (const path of [input, out]) rmSync(path, { recursive: true, force: true });
    }
    yield { work, ours: runs[0], peer: runs[1], note: 'the peer is Boxwood at ten times the size' };
  }
}
