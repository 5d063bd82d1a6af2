// DETR beside a PyTorch script. Both have the model on disk already, and both times include loading it.
import { join } from 'node:path';
import { runProgram } from '../../core/setup/steps.js';
import { afresh, boxwoodCommand, cachedInput, peerCommand } from './harness.ts';

const PHOTOS = 30;

/** The generator adds a half-size copy of every fiftieth photo. */
const photosOf = (count) =>
  cachedInput(`photos-${count}`, (folder) => {
    const [program, ...args] = peerCommand('scan_photos.py', ['make', folder, count]);
    runProgram(program, args);
  });

export default async function* (scratch) {
  const out = join(scratch, 'out');
  const extract = (photos) =>
    afresh(out, boxwoodCommand(['images', 'extract', photos, '--out', out, '--device', 'cpu']))();
  const script = (photos, ...how) => afresh(out, peerCommand('extract_detr.py', [photos, out, ...how], 'detr'))();
  await extract(photosOf(1));
  await script(photosOf(1));

  const ours = await extract(photosOf(PHOTOS));
  const work = `DETR on ${JSON.parse(ours.stdout).count} photos`;
  yield { work, peer: await script(photosOf(PHOTOS)), ours, note: 'transformers, with a DataLoader' };
  yield { work, peer: await script(photosOf(PHOTOS), 'tuned'), ours, note: 'the same with channels_last' };
  const more = await extract(photosOf(4 * PHOTOS));
  yield { work: `DETR on ${JSON.parse(more.stdout).count} photos`, ours: more };
}
