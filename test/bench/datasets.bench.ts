// Creating a dataset from shards, and filtering one of 1M samples in an engine that is running, as the window's is.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatCount } from '../../core/base/wording.ts';
import { runOperation } from '../../core/operations/run.ts';
import { afresh, boxwoodCommand, cachedInput, inTurns, measure, medianOf, peerCommand } from './harness.ts';
import { wordOfRank, writeWebShards } from './web-shards.ts';

const WALKED = 100_000;

const FILTERS = {
  'Filter on numbers': "min(original_width, original_height) >= 200 AND status = 'success' AND similarity > 0.28",
  'Filter on numbers and captions': 'original_width >= 200 AND length(caption) > 60',
  'Text search, the commonest word': `has_words('${wordOfRank(1)}')`,
  'Text search, two words': `has_words('${wordOfRank(3)} ${wordOfRank(200)}')`,
  'Text search with a filter': `has_words('${wordOfRank(5)}') AND original_width >= 200`,
  'Filter by a part of a word': "caption LIKE '%wab%'",
};

export const createCommand = (shards, out) => boxwoodCommand(['dataset', 'create', shards, '--out', out]);

export default async function* (scratch) {
  const shards = cachedInput(`web-shards-${WALKED}`, (folder) => writeWebShards(folder, WALKED, 'python'));
  const dataset = join(scratch, 'dataset');
  const sides = [
    () => measure(peerCommand('walk_shards.py', [shards])),
    afresh(dataset, createCommand(shards, dataset)),
  ];
  const [peer, ours] = await inTurns(3, sides);
  if (Number(peer.stdout) !== JSON.parse(ours.stdout).count) throw new Error('The two sides count different samples');
  yield { work: 'Dataset from shards, 100,000 samples', peer, ours, note: 'the peer only walks them' };

  const million = writeWebShards(join(scratch, 'shards'), 1_000_000, 'small');
  await afresh(dataset, createCommand(million, dataset))();
  rmSync(million, { recursive: true });
  for (const [work, where] of Object.entries(FILTERS)) {
    const run = await medianOf(5, async () => {
      const started = performance.now();
      const { count } = await runOperation('dataset list', { dataset, where, limit: 50 });
      return { seconds: (performance.now() - started) / 1000, count };
    });
    yield { work: `${work}, 1M samples`, ours: run, note: `counts ${formatCount(run.count)}, lists 50` };
  }
}
