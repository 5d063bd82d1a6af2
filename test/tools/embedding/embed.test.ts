import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { encodePng } from '../../../core/formats/photos/png.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { ensureTransformers } from '../../../core/setup/transformers.js';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { readAll } from '../../support/read-vectors.ts';
import { makeTextDb } from '../../support/texts.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';

beforeAll(() => void ensureTransformers(), 600_000);

function workspace() {
  const folder = tempFolder();
  const at = (name) => join(folder, name);
  return { folder, at, model: writeTinyClip(at('model')) };
}

test('photos are found by a text and by a photo, and a broken one is named or skipped', async () => {
  const { at, model } = workspace();
  mkdirSync(at('photos/more'), { recursive: true });
  for (const [name, colour] of Object.entries({
    'a.png': [250, 0, 9],
    'b.png': [0, 250, 9],
    'more/c.png': [9, 0, 250],
  })) {
    writeFileSync(at(`photos/${name}`), encodePng(4, 4, Uint8Array.from(Array(16).fill(colour).flat())));
  }
  writeFileSync(at('photos/broken.jpg'), 'not a photo');
  const input = { source: at('photos'), model, out: at('store') };
  expect((await failureOf(runOperation('vectors embed', input))).message).toMatch(
    /broken\.jpg: the photo cannot be decoded/,
  );
  expect(await runOperation('vectors embed', { ...input, skipBad: true })).toMatchObject({
    count: 3,
    dim: 3,
    skipped: [{ code: 'corrupt' }],
  });
  await runOperation('index build', { sources: [at('store')], out: at('index') });
  const best = async (query) => (await runOperation('index search', { index: at('index'), ...query })).results[0][0].id;
  expect(await best({ text: 'something blue' })).toBe('more/c.png');
  expect(await best({ image: at('photos/b.png') })).toBe('b.png');
});

test('ranks give the store that one run gives, keeping finished blocks and redoing damaged ones', async () => {
  const { folder, at, model } = workspace();
  const input = { source: (await makeTextDb(folder)).path, model, blockSize: 2 };
  await runOperation('vectors embed', { ...input, out: at('whole') });
  const run = (rank) => runOperation('vectors embed', { ...input, out: at('split'), rank, world: 2 });
  expect((await run(0)).blocks).toEqual({ total: 5, embedded: 3, missing: 2 });
  expect(existsSync(at('split'))).toBe(false);
  writeFileSync(join(at('.split.blocks'), readdirSync(at('.split.blocks'))[0]), 'damaged');
  expect((await run(0)).blocks.embedded).toBe(1);
  expect(await run(1)).toMatchObject({ path: at('split'), count: 10 });
  expect(await run(0)).toMatchObject({ path: at('split'), blocks: { embedded: 0 } });
  expect(await readAll(at('split'))).toEqual(await readAll(at('whole')));
  expect(existsSync(at('.split.blocks'))).toBe(false);
  expect((await failureOf(runOperation('vectors embed', { ...input, out: at('whole') }))).code).toBe('output-exists');
});

test('Flickr30k captions, embedded with MiniLM, answer a typed query', { timeout: 300_000 }, async (context) => {
  const { at } = workspace();
  const lines = readFileSync(realData(context, 'flickr30k-captions/test_ann.jsonl'), 'utf8').split('\n');
  writeFileSync(at('captions.jsonl'), lines.slice(0, 60).join('\n'));
  await runOperation('vectors embed', {
    source: at('captions.jsonl'),
    model: 'Xenova/all-MiniLM-L6-v2',
    out: at('store'),
  });
  await runOperation('index build', { sources: [at('store')], out: at('index') });
  const { results } = await runOperation('index search', { index: at('index'), text: 'a puppy on a lawn', k: 3 });
  expect(results[0].map(({ text }) => text)).toEqual(Array(3).fill(expect.stringMatching(/dog|terrier/i)));
});
