import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { Random } from '../../base/random.ts';
import { batchesOf, mapInWorkers } from '../../base/threads/pool.ts';
import { defineTask } from '../../base/threads/tasks.ts';
import { imageKey } from '../../data/images/image-names.ts';
import { encodeNpz } from '../../formats/arrays/npz.ts';
import { writeOutput, type OutputChoice } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { CLASS_NAMES_FILE } from '../browsing/box-labels.ts';
import { describeScene, vocabularyFor } from './captions.ts';
import { CLASS_NAMES, detectRegions } from './detect.ts';
import { drawScene } from './draw.ts';
import { composeScene, SCENE_HEIGHT, SCENE_WIDTH } from './scene.ts';
import { writeScraped } from './scraped.ts';

const NOTICE_FILE = 'SYNTHETIC.txt';
const NOTICE = `This sample is synthetic. Boxwood drew the scenes, and made up the boxes, confidences,
features and captions to match them. No detector or person took part.
The folder scraped has faults on purpose, for boxwood dataset scan to find.

Build it with: boxwood run recipe.json
`;
const IMAGES_PER_BATCH = 16;

const SCRAPED = 'scraped';
/** Not in `built`, all of which passes `check`. */
const [DATASET, SHARDS] = ['curated/scenes', 'curated/shards'];
const IMAGE_DB = 'built/shapes';
const TEXT_DB = 'built/captions.db';
const PLAN = 'built/plan.json';
const INDEX = 'built/index';
const PACKAGE = 'built/shapes.tar';
const RECIPE = {
  formatVersion: 1,
  steps: [
    { operation: 'images build', input: { sources: ['features'], photos: 'photos', out: IMAGE_DB } },
    {
      operation: 'text build',
      input: { files: ['captions.json'], tokenizer: 'vocab.txt', images: IMAGE_DB, out: TEXT_DB },
    },
    { operation: 'buckets', input: { text: [TEXT_DB], images: [IMAGE_DB], maxTokens: 2048, out: PLAN } },
    { operation: 'index build', input: { sources: [IMAGE_DB], metric: 'cosine', out: INDEX } },
    {
      operation: 'export',
      input: { paths: [IMAGE_DB, TEXT_DB, PLAN, INDEX], title: 'Shapes, a synthetic sample', out: PACKAGE },
    },
    { operation: 'verify', input: { path: PACKAGE } },
    // Programs may know the steps above by their places.
    { operation: 'dataset create', input: { sources: [SCRAPED], out: DATASET } },
    { operation: 'dataset scan', input: { dataset: DATASET } },
    {
      operation: 'dataset export',
      input: { dataset: DATASET, where: 'problem IS NULL AND duplicate_of IS NULL', format: 'webdataset', out: SHARDS },
    },
  ],
};

export interface SampleOptions extends OutputChoice {
  count: number;
  seed: number;
  threads?: number;
}

interface WrittenScene {
  id: number;
  photo: string;
  captions: string[];
}

export const writeScenes = defineTask(
  import.meta.url,
  'writeScenes',
  ({ folder, seed }: { folder: string; seed: number }) =>
    (ids: number[]): WrittenScene[] =>
      ids.map((id) => {
        const random = new Random(seed, id);
        const scene = composeScene(random);
        const key = imageKey('shapes', id);
        const photo = key.replace(/npz$/, 'png');
        writeFileSync(join(folder, 'photos', photo), drawScene(scene));
        writeFileSync(join(folder, 'features', key), encodeNpz(detectRegions(scene, random), true));
        return { id, photo, captions: describeScene(scene) };
      }),
);

/** Writes the sample's sources, in the layouts of real data, and the recipe that builds them. */
export async function writeSample(
  options: SampleOptions,
  context: Context,
): Promise<{ folder: string; recipe: string; count: number }> {
  const { out, count, seed, force, threads } = options;
  await writeOutput({ path: out, force, folder: LAYOUTS.sample }, context, async ({ path: folder }) => {
    for (const name of ['photos', 'features']) mkdirSync(join(folder, name));
    const ids = Array.from({ length: count }, (_, index) => index + 1);
    const scenes: WrittenScene[] = [];
    const pool = { threads, signal: context.signal };
    for await (const batch of mapInWorkers(writeScenes, { folder, seed }, batchesOf(ids, IMAGES_PER_BATCH), pool)) {
      context.progress({ stage: 'Drawing', done: scenes.push(...batch), total: count, unit: 'scenes' });
    }
    writeScraped(join(folder, SCRAPED), seed);
    const vocabulary = vocabularyFor(scenes.flatMap(({ captions }) => captions));
    writeFileSync(join(folder, 'vocab.txt'), `${vocabulary.join('\n')}\n`);
    writeFileSync(join(folder, CLASS_NAMES_FILE), `${CLASS_NAMES.join('\n')}\n`);
    writeFileSync(join(folder, 'captions.json'), JSON.stringify(cocoCaptions(scenes)));
    writeFileSync(join(folder, 'recipe.json'), `${JSON.stringify(RECIPE, null, 2)}\n`);
    writeFileSync(join(folder, NOTICE_FILE), NOTICE);
  });
  return { folder: out, recipe: join(out, 'recipe.json'), count };
}

function cocoCaptions(scenes: WrittenScene[]): object {
  return {
    info: { description: 'Synthetic scenes drawn by Boxwood' },
    images: scenes.map(({ id, photo }) => ({ id, file_name: photo, width: SCENE_WIDTH, height: SCENE_HEIGHT })),
    annotations: scenes
      .flatMap(({ id, captions }) => captions.map((caption) => ({ image_id: id, caption })))
      .map(({ image_id, caption }, index) => ({ image_id, id: index + 1, caption })),
  };
}
