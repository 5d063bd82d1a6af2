import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../core/base/random.ts';
import { makeTextDb } from '../support/texts.ts';
import { boxwoodCommand, cachedInput, measure, medianOf, peerCommand } from './harness.ts';

const [ITEMS, BUDGET] = [5_000_000, 10240];

export default async function* (scratch) {
  const small = await makeTextDb(scratch);
  // Planning reads only the lengths, so a small DB's records will do.
  const text = cachedInput('lengths-5m', (folder) => {
    const random = new Random(1);
    const members = Array.from(
      { length: ITEMS },
      (_, id) => `"${id}": ${Math.ceil(12 * Math.exp(0.35 * random.normal()))}`,
    );
    cpSync(small.path, folder, { recursive: true });
    writeFileSync(join(folder, 'id2len.json'), `{${members.join(', ')}}`);
  });
  const out = join(scratch, 'plan.json');
  const command = boxwoodCommand([
    'buckets',
    '--text',
    text,
    '--num-bb',
    36,
    '--max-tokens',
    BUDGET,
    '--out',
    out,
    '--force',
  ]);
  yield {
    work: 'Bucket plan, 5M items',
    peer: await measure(peerCommand('buckets.py', [text, BUDGET, out])),
    ours: await medianOf(3, () => measure(command)),
    note: 'from id2len.json to plan.json',
  };
}
