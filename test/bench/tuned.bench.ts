// The index that --recall 0.95 chooses, beside the quickest faiss index and USearch at the recall that it reaches.
// BOXWOOD_BENCH_VECTORS sets the number of clustered vectors. The captions need BOXWOOD_REAL_DATA.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { formatCount, formatShare } from '../../core/base/wording.ts';
import { formatParameters } from '../../core/compute/vectors/hits.ts';
import { runProgram } from '../../core/setup/steps.js';
import { realDataFolder } from '../support/prerequisites.ts';
import { clusteredInput, recallNote } from './approximate.ts';
import { boxwoodCommand, cachedInput, inTurns, measure, peerCommand } from './harness.ts';

const COUNT = Number(process.env.BOXWOOD_BENCH_VECTORS ?? 200_000);
const QUERIES = 2000;
const CC3M = join(realDataFolder, 'cc3m-val/Validation_GCC-1.1.0-Validation.tsv');
const FLICKR = join(realDataFolder, 'flickr30k-captions/test_ann.jsonl');

const peer = (...args) => peerCommand('tuned.py', args, 'usearch');
const run = ([program, ...args]) => runProgram(program, args);
const printed = async (command) => JSON.parse((await measure(command)).stdout);
const linesOf = (path) => readFileSync(path, 'utf8').trim().split('\n');

function embeddedCaptions() {
  const folder = cachedInput('minilm-captions', (made) => {
    const captions = new Set([
      ...linesOf(CC3M).map((line) => line.split('\t')[0]),
      ...linesOf(FLICKR).flatMap((line) => JSON.parse(line).sentences),
    ]);
    const texts = join(made, 'captions.jsonl');
    writeFileSync(texts, [...captions].map((caption, id) => JSON.stringify({ id, caption })).join('\n'));
    run(boxwoodCommand(['vectors', 'embed', texts, '--model=Xenova/all-MiniLM-L6-v2', '--out', join(made, 'store')]));
  });
  return join(folder, 'store/vectors.npy');
}

async function* compare(name, source, scratch) {
  const data = cachedInput(`tuned-${name}`, (made) => run(peer('split', source, made)));
  const peers = cachedInput(`tuned-${name}-peers`, (made) => run(peer('build', data, made)));
  const [index, hits] = [join(scratch, name), join(scratch, 'hits.json')];
  const build = await measure(
    boxwoodCommand(['index', 'build', join(data, 'vectors.npy'), '--recall=0.95', '--out', index]),
  );
  const { factory, tuning, count, dim } = JSON.parse(build.stdout);
  const search = boxwoodCommand([
    'index',
    'search',
    index,
    '--queries',
    join(data, 'queries.npy'),
    '--batch-size',
    QUERIES,
  ]);
  const { results } = await printed(search);
  writeFileSync(hits, JSON.stringify(results.map((found) => found.map(({ id }) => Number(id)))));
  const recall = await printed(peer('recall', data, hits));
  if (recall < 0.945) throw new Error(`The recall on new queries is only ${formatShare(recall)}`);
  yield {
    work: `Build for recall 0.95, ${name}, ${formatCount(count)} × ${dim}`,
    ours: build,
    note: `${factory}, ${formatParameters(tuning.parameters)}; reports ${formatShare(tuning.recall)}`,
  };
  for (const library of ['faiss', 'usearch']) {
    const best = await printed(peer('best', data, join(peers, `*.${library}`), recall));
    const [theirs, ours] = await inTurns(library === 'faiss' ? 7 : 3, [
      async () => ({ seconds: await printed(peer('search', data, best.path, best.width, best.factor)) }),
      async () => ({ seconds: (await printed(search)).searchMs / 1000 }),
    ]);
    const setting = `${basename(best.path)}, width ${best.width}${best.factor ? `, k factor ${best.factor}` : ''}`;
    const note = `${setting}; ${recallNote(recall, best.recall)}`;
    yield { work: `Search it, ${formatCount(QUERIES)} queries, beside ${library}`, peer: theirs, ours, note };
  }
}

export default async function* (scratch) {
  yield* compare(`clustered-${COUNT}`, join(clusteredInput(COUNT + QUERIES, 256).vectors, '000.npy'), scratch);
  if ([CC3M, FLICKR].every(existsSync)) yield* compare('captions', embeddedCaptions(), scratch);
  else console.error('The captions are left out: set BOXWOOD_REAL_DATA');
}
