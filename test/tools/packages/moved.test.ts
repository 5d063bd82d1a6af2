// A package made in one folder works in another, after the first is deleted.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { ensureTransformers } from '../../../core/setup/transformers.js';
import { tempFolder } from '../../support/files.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';

beforeAll(() => void ensureTransformers(), 600_000);

const FIRST = 'shapes_000000000001';
/** The package is flat, and two of these share a name, so no relative path stays as it was. */
const PACKED = ['img/set', 'txt/set', 'plans/plan.json', 'photos', 'model', 'vec/texts', 'vec/pictures', 'idx'];

async function project() {
  const root = tempFolder();
  const at = (name) => join(root, 'first', name);
  const run = (name, input) => runOperation(name, input);
  await run('sample', { out: at(''), count: 8, threads: 1 });
  writeTinyClip(at('model'));
  await run('images build', { sources: [at('features')], photos: at('photos'), out: at('img/set'), threads: 1 });
  const captions = { files: [at('captions.json')], tokenizer: at('vocab.txt'), images: at('img/set'), threads: 1 };
  await run('text build', { ...captions, out: at('txt/set') });
  await run('buckets', { text: [at('txt/set')], maxTokens: 1024, out: at('plans/plan.json') });
  await run('vectors embed', { source: at('txt/set'), model: at('model'), out: at('vec/texts') });
  await run('vectors embed', { source: at('photos'), model: at('model'), out: at('vec/pictures') });
  for (const [name, source] of Object.entries({ texts: 'vec/texts', pictures: 'vec/pictures', regions: 'img/set' })) {
    await run('index build', { sources: [at(source)], factory: 'HNSW4', out: at(`idx/${name}`) });
  }
  async function ship(names = PACKED) {
    const exported = await run('export', { paths: names.map(at), out: join(root, 'set.tar') });
    rmSync(at(''), { recursive: true });
    mkdirSync(join(root, 'second/deeper'), { recursive: true });
    execFileSync('tar', ['-xf', exported.path, '-C', join(root, 'second/deeper')]);
    return { exported, there: (name) => join(root, 'second/deeper/set', name) };
  }
  return { at, ship };
}

async function useEverything(place, { images, texts, plan, indexes, stores }) {
  const warnings = [];
  const run = (name, input) => runOperation(name, input, { ...silentContext(), warn: (text) => warnings.push(text) });
  const hits = async (index, query) =>
    (await run('lookup neighbours', { index: place(`${indexes}/${index}`), k: 3, ...query })).hits;
  const byText = await hits('texts', { text: 'red' });
  const byPhoto = await hits('pictures', { image: place(`photos/${FIRST}.png`) });
  expect(byText.map(({ text }) => text)).toEqual(Array(3).fill(expect.stringContaining('red')));
  expect(byPhoto.map(({ card }) => card.photo)).toEqual(byPhoto.map(({ id }) => place(`photos/${id}`)));
  const used = {
    byText: byText.map(({ id, text }) => [id, text]),
    byPhoto: byPhoto.map(({ id }) => id),
    photos: (await run('inspect', { path: place(images) })).photos === place('photos'),
    recall: (
      await run('index eval', { index: place(`${indexes}/pictures`), queries: place(`${stores}pictures`), k: 2 })
    ).recall,
    stats: (await run('buckets', { text: [place(texts)], maxTokens: 1024 })).stats,
    batch: (await run('batch', { plan: place(plan) })).ids,
    problems: (await run('check', { paths: [images, texts, plan].map(place) })).problems,
    rebuilt: [],
  };
  for (const name of ['texts', 'pictures', 'regions']) {
    used.rebuilt.push((await run('index rebuild', { index: place(`${indexes}/${name}`) })).count);
  }
  expect((await hits('texts', { text: 'red' }))[0].text).toContain('red');
  return { ...used, warnings };
}

const HERE = { images: 'img/set', texts: 'txt/set', plan: 'plans/plan.json', indexes: 'idx', stores: 'vec/' };
const THERE = { images: 'set', texts: 'txt-set', plan: 'plan.json', indexes: 'idx', stores: '' };

test('search with texts and photos, eval, buckets, batch, check and rebuild give what they gave', async () => {
  const { at, ship } = await project();
  const before = await useEverything(at, HERE);
  expect(before).toMatchObject({ photos: true, rebuilt: [40, 8, 8], warnings: [] });
  const { exported, there } = await ship();
  expect(exported.notPacked).toEqual([]);
  expect(await runOperation('verify', { path: there('') })).toMatchObject({ ok: true });
  expect((await runOperation('check', { paths: [there('')] })).problems).toEqual(before.problems);
  expect(await useEverything(there, THERE)).toEqual(before);
}, 120_000);

test('outputs that have only absolute paths get links when they are packed', async () => {
  const { at, ship } = await project();
  const before = await useEverything(at, HERE);
  for (const name of readdirSync(at(''), { recursive: true }).filter((name) => /(boxwood|plan)\.json$/.test(name))) {
    writeFileSync(at(name), JSON.stringify({ ...JSON.parse(readFileSync(at(name), 'utf8')), links: undefined }));
  }
  expect(await useEverything((await ship()).there, THERE)).toEqual(before);
}, 120_000);

test('what a packed output uses and the package lacks is named', async () => {
  const { at, ship } = await project();
  const { exported, there } = await ship(['idx/texts', 'img/set']);
  expect(exported.notPacked).toEqual([
    { path: at('vec/texts'), usedBy: ['texts'] },
    { path: at('model'), usedBy: ['texts'] },
    { path: at('photos'), usedBy: ['set/feat_th0.2_max100_min10'] },
  ]);
  const warnings = [];
  const context = { ...silentContext(), warn: (text) => warnings.push(text) };
  const { hits } = await runOperation('lookup neighbours', { index: there('texts'), id: '1', k: 2 }, context);
  expect([hits.map(({ text }) => text), warnings]).toEqual([
    [undefined, undefined],
    [expect.stringContaining('is gone')],
  ]);
}, 120_000);
