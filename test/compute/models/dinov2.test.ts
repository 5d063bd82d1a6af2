// The expected values are those of transformers 5.27 with its Pillow processor.
import { beforeAll, expect, test } from 'vitest';
import { ensureTransformers } from '../../../core/setup/transformers.js';
import { workspace } from '../../data/vectors/workspace.ts';
import { failureOf } from '../../support/errors.ts';
import { blotches, rectangles, writeFiles } from '../../support/photos.ts';
import { realData } from '../../support/prerequisites.ts';
import { readAll } from '../../support/read-vectors.ts';
import { writeTinyDinov2 } from '../../support/tiny-dinov2.ts';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';

beforeAll(() => void ensureTransformers(), 600_000);

const near = (values) => values.map((value) => expect.closeTo(value, 3));

async function embedding(files = { 'a.png': blotches(1).png().toBuffer() }) {
  const space = workspace();
  const input = { source: await writeFiles(space.at('photos'), files), out: space.at('store'), force: true };
  const embed = async (more) => {
    const result = await space.run('vectors embed', { ...input, ...more });
    return { ...(await readAll(input.out)), ...result };
  };
  return { ...space, embed };
}

test.for([
  ['a plain model', {}, [-0.28047, 0.0887, -0.2343, -0.09816], [0.32074, -0.29076, -0.2337, 0.08486]],
  [
    "a classifier's gated model, on an oblong input",
    {
      config: { use_swiglu_ffn: true },
      root: 'dinov2.',
      preprocessor: { size: { height: 36, width: 18 }, do_center_crop: false, resample: 2 },
    },
    [-0.09711, -0.07405, 0.24699, -0.00278],
    [0.06463, 0.04622, -0.16055, -0.09292],
  ],
  [
    'a model with registers',
    { config: { model_type: 'dinov2_with_registers', num_register_tokens: 2 } },
    [-0.10107, -0.39726, -0.01534, -0.16918],
    [0.25847, -0.37082, 0.28763, 0.0234],
  ],
])("%s gives Python's vectors", async ([, design, classToken, mean]) => {
  const { at, embed } = await embedding();
  const model = writeTinyDinov2(at('model'), design);
  expect((await embed({ model })).rows[0].slice(0, 4)).toEqual(near(classToken));
  expect((await embed({ model, pooling: 'mean' })).rows[0].slice(0, 4)).toEqual(near(mean));
});

test('turned and transparent photos are embedded as they are seen, and bad ones are named', async () => {
  const square = (background) => rectangles([{ x: 50, y: 90, width: 200, height: 100 }], { background });
  const turned = sharp(await square().rotate(270).png().toBuffer());
  const { at, embed } = await embedding({
    'clear.png': square([200, 0, 0, 0]).png().toBuffer(),
    'plain.png': square().png().toBuffer(),
    'turned.png': turned.withMetadata({ orientation: 6 }).png().toBuffer(),
    'empty.jpg': '',
    'strip.png': blotches(1, 2, 500).png().toBuffer(),
  });
  const model = writeTinyDinov2(at('model'));
  expect((await failureOf(embed({ model }))).message).toMatch(/empty\.jpg: .*no bytes/);
  const { rows, skipped } = await embed({ model, skipBad: true });
  expect(rows).toEqual(Array(3).fill(rows[1]));
  expect(skipped.map(({ code }) => code)).toEqual(['corrupt', 'limit-exceeded']);
});

test.for([
  [{ change: (weights) => weights.delete('encoder.layer.1.norm2.bias') }, /norm2\.bias.*lack this tensor/],
  [{ config: { hidden_size: 24 } }, /projection\.weight.*must be \[24, 3, 4, 4\]/],
  [{ config: { num_hidden_layers: 1 } }, /no place for these tensors: encoder\.layer\.1/],
  [{ config: { hidden_act: 'relu' } }, /config\.json.*hidden_act.*only gelu/],
  [{ config: { num_attention_heads: 5 } }, /num_attention_heads.*must divide/],
  [{ preprocessor: { do_center_crop: false } }, /preprocessor_config\.json.*crop_size/],
  [{ config: { model_type: 'vit' } }, /has no onnx\/model\.onnx/],
])('a model that is not what it says is refused: %#', async ([design, message]) => {
  const { at, embed } = await embedding();
  expect((await failureOf(embed({ model: writeTinyDinov2(at('model'), design) }))).message).toMatch(message);
});

test('its index takes neither a text nor a query by other weights', async () => {
  const { at, embed, run } = await embedding();
  await embed({ model: writeTinyDinov2(at('model')) });
  await run('index build', { sources: [at('store')], out: at('index') });
  const refusal = (query) => failureOf(run('index search', { index: at('index'), ...query }));
  expect(await refusal({ text: 'a cat' })).toMatchObject({ code: 'usage', hint: expect.stringContaining('clip') });
  writeTinyDinov2(at('model'), { change: (weights) => weights.norm('layernorm', 12) });
  expect(await refusal({ image: at('photos/a.png') })).toMatchObject({ code: 'model-mismatch' });
});

test(
  'photos get the real DINOv2 by default, and a mirrored part of one finds it',
  { timeout: 300_000 },
  async (context) => {
    const folder = realData(context, 'coco-val2017-tiny', 'images');
    const names = readdirSync(folder).sort().slice(0, 6);
    const { at, embed, run } = await embedding({
      ...Object.fromEntries(names.map((name) => [name, sharp(join(folder, name)).toBuffer()])),
      'a.png': blotches(1).png().toBuffer(),
    });
    const { rows, model, dim } = await embed();
    expect([model, dim]).toEqual(['facebook/dinov2-small', 384]);
    expect(rows.at(-1).slice(0, 6)).toEqual(near([0.06764, -0.04141, 0.04365, -0.02334, -0.01493, 0.00675]));
    await run('index build', { sources: [at('store')], out: at('index') });
    for (const name of names) {
      const photo = sharp(join(folder, name));
      const { width, height } = await photo.metadata();
      const part = { left: width >> 2, top: 0, width: (3 * width) >> 2, height: (3 * height) >> 2 };
      await photo.extract(part).greyscale().flop().toFile(at('query.jpg'));
      const { results } = await run('index search', { index: at('index'), image: at('query.jpg') });
      expect(results[0][0].id).toBe(name);
    }
  },
);
