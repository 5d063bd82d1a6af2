import { appendFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../core/base/random.ts';
import { makeTextDb } from '../support/texts.ts';
import { afresh, boxwoodCommand, cachedInput, inTurns, peerCommand } from './harness.ts';

const [ITEMS, BUDGET, BLOCK] = [5_000_000, 10240, 1_000_000];

export async function lengthsInput(items, scratch) {
  mkdirSync(scratch, { recursive: true });
  const small = await makeTextDb(scratch);
  // Planning reads only the lengths, so a small DB's records will do.
  return cachedInput(`lengths-${items}`, (folder) => {
    const [random, path] = [new Random(1), join(folder, 'id2len.json')];
    const member = (id) => `"${id}": ${Math.ceil(12 * Math.exp(0.35 * random.normal()))}`;
    cpSync(small.path, folder, { recursive: true });
    writeFileSync(path, '{');
    for (let first = 0; first < items; first += BLOCK) {
      const members = Array.from({ length: BLOCK }, (_, index) => member(first + index));
      appendFileSync(path, members.join(', ') + (first + BLOCK < items ? ', ' : '}'));
    }
  });
}

export function planCommand(text, out) {
  return boxwoodCommand(['buckets', '--text', text, '--num-bb=36', `--max-tokens=${BUDGET}`, '--out', out]);
}

export default async function* (scratch) {
  const [text, out] = [await lengthsInput(ITEMS, scratch), join(scratch, 'plan.json')];
  const sides = [afresh(out, peerCommand('buckets.py', [text, BUDGET, out])), afresh(out, planCommand(text, out))];
  const [peer, ours] = await inTurns(3, sides);
  yield { work: 'Bucket plan, 5M items', peer, ours, note: 'from id2len.json to plan.json' };
}
