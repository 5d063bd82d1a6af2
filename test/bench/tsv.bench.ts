import { join } from 'node:path';
import { runProgram } from '../../core/setup/steps.js';
import { withLmdb } from '../../core/storage/lmdb/lmdb-reader.ts';
import { afresh, boxwoodCommand, cachedInput, inTurns, peerCommand, shareOfCopying } from './harness.ts';

const IMAGES = 4000;
const PEERS = { csv: 'peer that reads rows with csv', offsets: 'peer whose workers read their own stretches' };

export function tsvInput() {
  const input = cachedInput(`tsv-${IMAGES}`, (folder) => {
    const [program, ...args] = peerCommand('make_tsv.py', [join(folder, 'obj36.tsv'), IMAGES]);
    runProgram(program, args);
  });
  return join(input, 'obj36.tsv');
}

export default async function* (scratch) {
  const [source, ourOut] = [tsvInput(), join(scratch, 'ours')];
  const [ours, ...peers] = await inTurns(3, [
    afresh(ourOut, boxwoodCommand(['images', 'build', source, '--out', ourOut])),
    ...Object.keys(PEERS).map((reader) =>
      afresh(join(scratch, reader), peerCommand('build_tsv.py', [source, join(scratch, reader), reader])),
    ),
  ]);
  const share = await shareOfCopying(ours, source, ourOut, scratch);
  for (const [index, [reader, name]] of Object.entries(PEERS).entries()) {
    requireSameRecords(JSON.parse(ours.stdout).path, join(scratch, reader));
    yield { work: `Image DB from a TSV of ${IMAGES} images`, peer: peers[index], ours, note: `${name}; ${share}` };
  }
}

function requireSameRecords(ourPath, peerPath) {
  const differs = (ours, peer) => peer.entries().some((entry) => !ours.get(entry.key)?.equals(entry.value()));
  if (withLmdb(ourPath, (ours) => withLmdb(peerPath, (peer) => differs(ours, peer))))
    throw new Error('The two DBs differ');
}
