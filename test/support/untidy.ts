import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { coarseCopy, halfSizeCopy, jpegOf, writeFiles } from './photos.ts';

/**
 * Captioned photos with planted faults, and a test set that has one of them. `similarity` is a source's own score.
 * `photoOf(n)` gives the nth of 12 different JPEG files.
 */
export async function writeUntidy(folder, photoOf = (seed) => jpegOf(seed, 480, 400)) {
  const photos = await Promise.all(Array.from({ length: 12 }, (_, seed) => photoOf(seed)));
  const samples = {
    a: [photos[0], 0.3],
    a_half: [halfSizeCopy(photos[0]), 0.3],
    a_coarse: [coarseCopy(photos[0]), 0.3],
    b: [photos[1], 0.1],
    b_same: [photos[1], 0.35],
    c: [photos[2], 0.2],
    d: [photos[3], 0.19],
    e: [photos[4], 0.4],
    unscored: [photos[5], null],
    leaked: [photos[6], 0.3],
    leaked_same: [photos[6], 0.3],
    cut: [photos[7].subarray(0, photos[7].length >> 1), 0.3],
    page: ['<html>Not found</html>', 0.3],
    blank: [photos[8], 0.3, ' '],
    tiny: [jpegOf(99, 90, 60), 0.3],
  };
  const train = await writeFiles(
    join(folder, 'untidy'),
    Object.fromEntries(Object.entries(samples).map(([id, [bytes]]) => [`${id}.jpg`, bytes])),
  );
  const rows = Object.entries(samples).map(([id, [, similarity, text = `The photo called ${id}`]]) =>
    JSON.stringify({ id, file_name: `${id}.jpg`, text, similarity }),
  );
  writeFileSync(join(train, 'metadata.jsonl'), rows.join('\n'));
  const test = await writeFiles(join(folder, 'held_out'), { 't1.jpg': halfSizeCopy(photos[6]), 't2.jpg': photos[9] });
  return { train, test };
}
