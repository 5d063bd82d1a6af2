// Writes the window benchmark's input: node window-input.ts FOLDER FINAL_FOLDER IMAGES. Features are narrow, since the
// window reads none of them, and the photos are links to a few drawn scenes.
import { linkSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { silentContext } from '../../core/base/context.ts';
import { Random } from '../../core/base/random.ts';
import { imageKey } from '../../core/data/images/image-names.ts';
import { cutRecord } from '../../core/data/images/cut-record.ts';
import { DEFAULT_RULE } from '../../core/data/images/variants.ts';
import { writeVariant } from '../../core/data/images/write-variant.ts';
import { ndarray } from '../../core/formats/arrays/ndarray.ts';
import { runOperation } from '../../core/operations/run.ts';
import { describeScene, vocabularyFor } from '../../core/tools/sample/captions.ts';
import { drawScene } from '../../core/tools/sample/draw.ts';
import { composeScene } from '../../core/tools/sample/scene.ts';
import { featureArrays } from '../support/features.ts';

const [folder, finalFolder, images] = process.argv.slice(2);
const [KINDS, MOST_BOXES] = [91, 100];

const kinds = Array.from({ length: KINDS }, (_, seed) => {
  const scene = composeScene(new Random(seed));
  const arrays = featureArrays({ seed, rows: MOST_BOXES, dim: 8, confident: 10 + seed });
  const classes = ndarray(
    'int32',
    [MOST_BOXES],
    Int32Array.from({ length: MOST_BOXES }, (_, row) => (seed * row) % 1600),
  );
  const { bytes, nbb } = cutRecord(
    new Map(Object.entries({ ...arrays, objects_id: classes })),
    { rule: DEFAULT_RULE, compressed: false },
    true,
  );
  writeFileSync(join(folder, `${seed}.png`), drawScene(scene));
  return {
    photo: join(folder, `${seed}.png`),
    captions: describeScene(scene),
    bytes,
    nbb,
  };
});

mkdirSync(join(folder, 'photos'));
const lines = [];
const options = { photos: join(finalFolder, 'photos') };
const output = {
  out: join(folder, 'images'),
  variant: { rule: DEFAULT_RULE, compressed: false },
  force: false,
  sources: [],
  options,
};
await writeVariant(output, silentContext(), async (writer) => {
  for (let id = 1; id <= Number(images); id++) {
    const [key, { photo, captions, bytes, nbb }] = [imageKey('coco_train2014', id), kinds[id % KINDS]];
    writer.add(key, bytes, nbb);
    linkSync(photo, join(folder, 'photos', key.replace('npz', 'png')));
    lines.push(...captions.map((caption) => JSON.stringify({ caption, img_fname: key })));
  }
});

const [file, tokenizer] = [join(folder, 'captions.jsonl'), join(folder, 'vocab.txt')];
writeFileSync(file, lines.join('\n'));
writeFileSync(tokenizer, vocabularyFor(kinds.flatMap(({ captions }) => captions)).join('\n'));
await runOperation('text build', { files: [file], tokenizer, out: join(folder, 'captions.db') });
for (const { photo } of kinds) rmSync(photo);
