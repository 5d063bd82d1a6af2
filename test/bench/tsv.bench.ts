import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { runProgram } from '../../core/setup/steps.js';
import { withLmdb } from '../../core/storage/lmdb-reader.ts';
import { boxwoodCommand, cachedInput, measure, medianOf, peerCommand } from './harness.ts';

const IMAGES = 4000;
const PEERS = { csv: 'peer that reads rows with csv', offsets: 'peer whose workers read their own stretches' };

export default async function* (scratch) {
  const input = cachedInput(`tsv-${IMAGES}`, (folder) => {
    const [program, ...args] = peerCommand('make_tsv.py', [join(folder, 'obj36.tsv'), IMAGES]);
    runProgram(program, args);
  });
  const source = join(input, 'obj36.tsv');
  const [ourOut, peerOut] = [join(scratch, 'ours'), join(scratch, 'peer')];
  const afresh = (out, command) => () => {
    rmSync(out, { recursive: true, force: true });
    return measure(command);
  };
  const ours = await medianOf(3, afresh(ourOut, boxwoodCommand(['images', 'build', source, '--out', ourOut])));
  for (const [reader, note] of Object.entries(PEERS)) {
    const peer = await afresh(peerOut, peerCommand('build_tsv.py', [source, peerOut, reader]))();
    requireSameRecords(JSON.parse(ours.stdout).path, peerOut);
    yield { work: `Image DB from a TSV of ${IMAGES} images`, peer, ours, note };
  }
}

function requireSameRecords(ourPath, peerPath) {
  const differs = (ours, peer) => peer.entries().some((entry) => !ours.get(entry.key)?.equals(entry.value()));
  if (withLmdb(ourPath, (ours) => withLmdb(peerPath, (peer) => differs(ours, peer))))
    throw new Error('The two DBs differ');
}
