import { formatDuration } from '../../core/base/wording.ts';
import { makeImageDb } from '../support/features.ts';
import { boxwoodCommand, inTurns, measure, usersNode } from './harness.ts';

export default async function* (scratch) {
  const inspect = boxwoodCommand(['inspect', (await makeImageDb(scratch)).path]);
  const [peer, ours] = await inTurns(21, [() => measure([usersNode, '-e', '0']), () => measure(inspect)]);
  const note = `beside node -e 0; four times that plus 150 ms is ${formatDuration(4000 * peer.seconds + 150)}`;
  yield { work: 'Inspect a small DB', peer, ours, note };
}
