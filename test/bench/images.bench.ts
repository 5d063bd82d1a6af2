// BOXWOOD_BENCH_ONLY=plain or =compressed chooses one encoding.
import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { runProgram } from '../../core/setup/steps.js';
import { afresh, boxwoodCommand, cachedInput, inTurns, peerCommand, shareOfCopying } from './harness.ts';

const IMAGES = 2000;
const ONLY = new RegExp(process.env.BOXWOOD_BENCH_ONLY ?? '');
const PEERS = { parent: "peer built like UNITER's converter", workers: 'peer that encodes in its workers' };

export function npzInput() {
  const input = cachedInput(`npz-${IMAGES}`, (folder) => {
    mkdirSync(join(folder, 'npz'));
    const [program, ...args] = peerCommand('make_features.py', [join(folder, 'npz'), IMAGES]);
    runProgram(program, args);
  });
  return join(input, 'npz');
}

export default async function* (scratch) {
  const [source, ourOut, peerOut] = [npzInput(), join(scratch, 'ours'), join(scratch, 'peer')];
  for (const encoding of ['plain', 'compressed'].filter((name) => ONLY.test(name))) {
    const flags = encoding === 'plain' ? [] : ['--compress'];
    const [ours, ...peers] = await inTurns(encoding === 'plain' ? 5 : 3, [
      afresh(ourOut, boxwoodCommand(['images', 'build', source, '--out', ourOut, ...flags])),
      ...Object.keys(PEERS).map((encoder) =>
        afresh(peerOut, peerCommand('build_images.py', [source, peerOut, encoding, encoder])),
      ),
    ]);
    const size = (100 * JSON.parse(ours.stdout).bytes) / statSync(join(peerOut, 'data.mdb')).size;
    const facts = [`ours is ${size.toFixed(1)}% of its size`, await shareOfCopying(ours, source, ourOut, scratch)];
    for (const [index, name] of Object.values(PEERS).entries()) {
      const note = `${name}; ${facts[index]}`;
      yield { work: `Image DB from ${IMAGES} npz, ${encoding}`, peer: peers[index], ours, note };
    }
  }
}
