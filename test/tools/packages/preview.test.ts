import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { extractionWorkspace } from '../../support/extraction.ts';
import { makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { makeTextDb } from '../../support/texts.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';

/** Previews, packs and unpacks. The two cards must be the same. */
async function pack(input) {
  const folder = tempFolder();
  const out = join(folder, 'set.tar');
  const { forecast, notes } = await runOperation('lookup form outlook', {
    operation: 'export',
    input: { ...input, out },
  });
  await runOperation('export', { ...input, out });
  execFileSync('tar', ['-xf', out], { cwd: folder });
  const there = (name) => join(folder, 'set', name);
  expect(forecast.package.card).toBe(readFileSync(there('README.md'), 'utf8'));
  return { ...forecast.package, notes, there };
}

const planned = (path) => JSON.parse(readFileSync(path, 'utf8')).batches.flat();

test('with records left out, the preview is the packed card, and the plan names none of them', async () => {
  const folder = tempFolder();
  const at = (name) => join(folder, name);
  const images = await makeImageDb(folder);
  const texts = await makeTextDb(folder, {}, { images: images.path });
  await runOperation('buckets', { text: [texts.path], maxTokens: 128, multiple: 1, epochs: 2, out: at('plan.json') });
  await runOperation('index build', { sources: [images.path], out: at('index') });
  writeFileSync(at('images.txt'), images.keys[0]);
  writeFileSync(at('texts.txt'), '5');
  const paths = [images.path, texts.path, at('plan.json'), at('index')];

  const both = await pack({ paths, exclude: [at('images.txt'), at('texts.txt')], excludeFrom: paths.slice(0, 2) });
  expect(both.replanned).toEqual(['plan.json']);
  expect(both.notes).toEqual([expect.stringMatching(/^index is packed as it is/)]);
  const kept = Object.keys(JSON.parse(readFileSync(both.there('text.db/id2len.json'), 'utf8')));
  expect(kept).toHaveLength(7);
  expect(planned(both.there('plan.json')).sort()).toEqual(kept.sort());

  // The index is of the image DB, which stays whole.
  expect((await pack({ paths, exclude: [at('texts.txt')], excludeFrom: [texts.path] })).notes).toEqual([]);
  const withoutTexts = await pack({ paths: [images.path, at('plan.json')], exclude: [at('images.txt')] });
  expect(planned(withoutTexts.there('plan.json'))).toHaveLength(8);
});

test('a model that was given by its path is named on the card, and is found once it is packed too', async () => {
  const { at, run, extract, photos, model } = await extractionWorkspace({ 'a.png': 50, 'b.png': 250 });
  writeFileSync(at('model/objects_vocab.txt'), 'reddish\ngreenish\nbluish\n');
  const { path } = await extract();
  await run('index build', { sources: [path], pool: 'regions', metric: 'l2', out: at('regions') });
  await run('vectors embed', { source: photos, model: writeTinyClip(at('clip')), out: at('store') });
  await run('index build', { sources: [at('store')], out: at('wholes') });
  const paths = [path, at('regions'), at('store'), at('wholes')];

  const bare = await pack({ paths });
  expect(bare.card).toMatch(/\| Detector \| quarters\.onnx .*\| Model \| clip \|/s);
  expect(bare.card).not.toContain(at(''));
  const lacking = bare.notPacked.flatMap((one) => one.paths);
  expect(lacking).toEqual([photos, model, at('model/objects_vocab.txt'), at('clip')]);
  const whole = await pack({ paths: [...paths, ...lacking] });
  expect(whole.notPacked).toEqual([]);

  const image = at('query.png');
  copyFileSync(join(photos, 'a.png'), image);
  for (const name of ['model', 'clip', 'db', 'store', 'photos']) rmSync(at(name), { recursive: true });
  const search = (index, more) => run('index search', { index, image, k: 1, ...more });
  expect((await search(whole.there('regions'))).results[0][0].id).toMatch(/^a\.npz#/);
  expect((await search(whole.there('wholes'))).results[0][0].score).toBeCloseTo(1, 2);
  expect((await failureOf(() => search(bare.there('regions')))).hint).toContain('--model');
  const { results } = await search(bare.there('regions'), { model: whole.there('quarters.onnx') });
  expect(results[0][0].id).toMatch(/^a\.npz#/);
});
