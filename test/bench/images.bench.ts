import { mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { runProgram } from '../../core/setup/steps.js';
import { boxwoodCommand, cachedInput, measure, medianOf, peerCommand } from './harness.ts';

const IMAGES = 2000;
const PEERS = { parent: "peer built like UNITER's converter", workers: 'peer that encodes in its workers' };

export default async function* (scratch) {
  const input = cachedInput(`npz-${IMAGES}`, (folder) => {
    mkdirSync(join(folder, 'npz'));
    const [program, ...args] = peerCommand('make_features.py', [join(folder, 'npz'), IMAGES]);
    runProgram(program, args);
  });
  const [source, out] = [join(input, 'npz'), join(scratch, 'out')];
  const afresh = (command) => () => {
    rmSync(out, { recursive: true, force: true });
    return measure(command);
  };
  for (const encoding of ['plain', 'compressed']) {
    const flags = encoding === 'plain' ? [] : ['--compress'];
    const ours = await medianOf(3, afresh(boxwoodCommand(['images', 'build', source, '--out', out, ...flags])));
    for (const [encoder, peerName] of Object.entries(PEERS)) {
      const peer = await medianOf(
        encoding === 'plain' ? 3 : 1,
        afresh(peerCommand('build_images.py', [source, out, encoding, encoder])),
      );
      const sizeRatio = JSON.parse(ours.stdout).bytes / statSync(join(out, 'data.mdb')).size;
      const note = `${peerName}; ours is ${(sizeRatio * 100).toFixed(1)}% of its size`;
      yield { work: `Image DB from ${IMAGES} npz, ${encoding}`, peer, ours, note };
    }
  }
}
