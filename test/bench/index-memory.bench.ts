// The memory of a compressed build does not follow the size of its vectors.
import { join } from 'node:path';
import { formatBytes } from '../../core/base/wording.ts';
import { buildOurs, clusteredInput } from './approximate.ts';

const LIMIT = 1.5e9;

export default async function* (scratch) {
  const input = clusteredInput(2 ** 21, 512, 16);
  const ours = await buildOurs(input, join(scratch, 'index'), ['--factory=IVF1024,PQ64np', '--block-size=100000']);
  if (ours.peakBytes > LIMIT) throw new Error(`The build took ${formatBytes(ours.peakBytes)}`);
  yield { work: 'IVF1024,PQ64np from 4 GiB of vectors, in blocks, tuned', ours };
}
