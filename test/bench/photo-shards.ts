// Shards whose photos can be shown, and a dataset of them. Both are kept in the cache: 3 GB for a million samples.
import { join } from 'node:path';
import { sharp } from '../../core/formats/photos/sharp.ts';
import { runProgram } from '../../core/setup/steps.js';
import { createCommand } from './datasets.bench.ts';
import { cachedInput } from './harness.ts';
import { writeWebShards } from './web-shards.ts';

const SIDE = 256;
const DIFFERENT_PHOTOS = 61;

/** As large as img2dataset makes them, but smooth, so that a million take little room. */
function smoothPhoto(number) {
  const corners = Buffer.from(Array.from({ length: 12 }, (_, index) => (number * 97 + index * index * 53) % 256));
  const raw = { width: 2, height: 2, channels: 3 };
  return sharp(corners, { raw }).resize(SIDE, SIDE).jpeg({ quality: 20 }).toBuffer();
}

export async function photoShards(count) {
  const photos = await Promise.all(Array.from({ length: DIFFERENT_PHOTOS }, (_, number) => smoothPhoto(number)));
  const shards = cachedInput(`photo-shards-${count}`, (folder) => writeWebShards(folder, count, 'small', photos));
  const holder = cachedInput(`photo-dataset-${count}`, (folder) => {
    const [program, ...args] = createCommand(shards, join(folder, 'web'));
    runProgram(program, args);
  });
  return { shards, dataset: join(holder, 'web') };
}
