// Photos with captions beside them, as untidy as those from the web. They are other scenes than the sample's own.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../base/random.ts';
import { describeScene } from './captions.ts';
import { drawScene } from './draw.ts';
import { composeScene } from './scene.ts';

const SCENES = 22;
/** Beyond the streams of the sample's own scenes. */
const FIRST_STREAM = 2 ** 30;
const ERROR_PAGE = '<!DOCTYPE html>\n<html><body><h1>404 Not Found</h1></body></html>\n';

/** 25 samples, of which 20 are sound. */
export function writeScraped(folder: string, seed: number): void {
  const scenes = Array.from({ length: SCENES }, (_, index) => composeScene(new Random(seed, FIRST_STREAM + index)));
  const samples = scenes.map((scene) => ({ photo: drawScene(scene), caption: describeScene(scene)[0] }));
  const [copied, halved, cut, blank] = [0, 1, 2, 5];
  samples.push(
    samples[copied],
    { ...samples[halved], photo: drawScene(scenes[halved], 0.5) },
    { photo: Buffer.from(ERROR_PAGE), caption: 'A red circle.' },
  );
  samples[cut].photo = samples[cut].photo.subarray(0, samples[cut].photo.length >> 1);
  samples[blank].caption = '';
  mkdirSync(folder);
  for (const [index, { photo, caption }] of samples.entries()) {
    const stem = join(folder, `scene_${String(index + 1).padStart(2, '0')}`);
    writeFileSync(`${stem}.png`, photo);
    writeFileSync(`${stem}.txt`, caption);
  }
}
