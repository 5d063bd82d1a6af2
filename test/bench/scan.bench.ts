import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatCount } from '../../core/base/wording.ts';
import { runProgram } from '../../core/setup/steps.js';
import { SCAN_FOLDER } from '../../core/storage/layouts.ts';
import { boxwoodCommand, cachedInput, inTurns, measure, peerCommand } from './harness.ts';

const PHOTOS = 10_000;
const HALF_SIZE_COPIES = PHOTOS / 50;

export default async function* (scratch) {
  const photos = cachedInput(`photos-${PHOTOS}`, (folder) => {
    const [program, ...args] = peerCommand('scan_photos.py', ['make', folder, PHOTOS]);
    runProgram(program, args);
  });
  const dataset = join(scratch, 'dataset');
  await measure(boxwoodCommand(['dataset', 'create', photos, '--out', dataset]));
  const scan = () => measure(boxwoodCommand(['dataset', 'scan', dataset]));
  const [ours, plain, draft] = await inTurns(3, [
    () => (rmSync(join(dataset, SCAN_FOLDER), { recursive: true, force: true }), scan()),
    () => measure(peerCommand('scan_photos.py', ['scan', photos])),
    () => measure(peerCommand('scan_photos.py', ['scan', photos, 'draft'])),
  ]);
  const { count, problems, duplicates } = JSON.parse(ours.stdout);
  if (problems > 0 || duplicates !== HALF_SIZE_COPIES) throw new Error(`The scan is wrong: ${ours.stdout}`);
  const work = `Scan of ${formatCount(count)} photos`;
  const found = ({ stdout }) => `finds ${stdout.trim().split(' ')[1]} of ${duplicates} copies by equal hashes`;
  yield { work, peer: plain, ours, note: `Pillow, imagehash and SHA-256; ${found(plain)}` };
  yield { work, peer: draft, ours, note: `the same with Image.draft, in grey at an eighth; ${found(draft)}` };
  yield { work: 'The same scan again', ours: await scan() };
}
