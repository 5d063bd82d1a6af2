import { join } from 'node:path';
import { formatCount } from '../../core/base/wording.ts';
import { afresh, boxwoodCommand, inTurns, peerCommand } from './harness.ts';
import { largeInput } from './large.bench.ts';

const TEXTS = Number(process.env.BOXWOOD_BENCH_TEXTS ?? 3_000_000);

export default async function* (scratch) {
  const [{ db }, out] = [largeInput(TEXTS), join(scratch, 'half.db')];
  const [peer, ours] = await inTurns(3, [
    afresh(out, peerCommand('subset_texts.py', [db, out])),
    afresh(out, boxwoodCommand(['subset', db, '--fraction', '0.5', '--out', out])),
  ]);
  yield { work: `Half of a text DB, ${formatCount(TEXTS)} texts`, peer, ours };
}
