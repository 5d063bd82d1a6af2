import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { makeTextDb } from '../support/texts.ts';
import { boxwoodCommand, cachedInput, measure, peerCommand } from './harness.ts';

export default async function* (scratch) {
  const inputs = cachedInput('vector-files', (folder) => {
    const [program, ...args] = peerCommand('vectors.py', ['make', folder]);
    if (spawnSync(program, args, { stdio: 'inherit' }).status !== 0) throw new Error('The inputs could not be made');
  });
  const [words, texts, images] = ['words.txt', 'texts.npy', 'images.npy'].map((name) => join(inputs, name));
  yield {
    work: 'Import GloVe text, 50k × 300',
    peer: await measure(peerCommand('vectors.py', ['import', words, join(scratch, 'words.npy')])),
    ours: await measure(boxwoodCommand(['vectors', 'import', words, '--out', join(scratch, 'store')])),
  };
  const { path } = await makeTextDb(scratch, { images: 5000, perImage: 5 });
  yield {
    work: 'Retrieval scores, 25k texts × 5k images × 512',
    peer: await measure(peerCommand('vectors.py', ['eval', texts, images])),
    ours: await measure(
      boxwoodCommand(['retrieval', 'eval', '--text', path, '--text-vectors', texts, '--image-vectors', images]),
    ),
    note: "both find each query's exact rank",
  };
}
