import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TextDb } from '../../core/data/text/text-db.ts';
import { silentContext } from '../../core/base/context.ts';
import { runOperation } from '../../core/operations/run.ts';
import { failureOf } from '../support/errors.ts';
import { snapshot, tempFolder } from '../support/files.ts';

const wholeSample = (options) =>
  runOperation('sample', { out: join(tempFolder(), 'sample'), count: 12, threads: 1, ...options });

/** With only the six steps from features to a package. */
async function sample(options) {
  const written = await wholeSample(options);
  editRecipe(written.recipe, ({ steps }) => steps.splice(6));
  return written;
}
const statuses = async (recipe, options) =>
  (await runOperation('run', { recipe, threads: 1, ...options })).steps.map(({ status }) => status);

function editRecipe(path, change) {
  const recipe = JSON.parse(readFileSync(path, 'utf8'));
  change(recipe);
  writeFileSync(path, JSON.stringify(recipe));
}

test('the sample is the same for a seed, on any number of threads', async () => {
  const [one, two, other] = await Promise.all(
    [{}, { threads: 2 }, { seed: 1 }].map((options) => sample({ count: 20, ...options })),
  );
  expect(snapshot(two.folder)).toEqual(snapshot(one.folder));
  expect(snapshot(other.folder)).not.toEqual(snapshot(one.folder));
});

test.for([0, 1, 2])("the sample's recipe finds just the planted faults, with seed %i", async (seed) => {
  const { folder, recipe } = await wholeSample({ seed });
  const { steps } = await runOperation('run', { recipe, threads: 1 });
  expect(steps.slice(6).map(({ result }) => result)).toMatchObject([
    { count: 25 },
    { problemsByCode: { truncated: 1, 'not-a-photo': 1, 'empty-text': 1 }, problems: 3, duplicates: 2 },
    { count: 20 },
  ]);
  expect(await statuses(recipe)).toEqual([...Array(5).fill('skipped'), 'done', ...Array(3).fill('skipped')]);
  expect((await runOperation('check', { paths: [folder, join(folder, 'built')], threads: 1 })).problems).toEqual([]);
  const found = await runOperation('lookup data', { path: folder, search: true });
  expect(found.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['dataset', 'samples', 'image-db', 'text-db', 'index']),
  );
});

test("the sample's captions have no unknown token, and its nearest scenes show the same thing", async () => {
  const { folder, recipe } = await sample({ count: 100 });
  await statuses(recipe);
  using texts = new TextDb(join(folder, 'built/captions.db'));
  expect(texts.count).toBe(500);
  expect(texts.ids.flatMap((id) => texts.read(id).input_ids)).not.toContain(1);
  const subjectOf = (key) => texts.read(texts.textsOf(key)[0]).caption.split(' ').slice(1, 3);
  let alike = 0;
  for (let id = 1; id <= 30; id++) {
    const key = `shapes_${String(id).padStart(12, '0')}.npz`;
    const [[, nearest]] = (await runOperation('index search', { index: join(folder, 'built/index'), id: key, k: 2 }))
      .results;
    alike += Number(subjectOf(nearest.id).some((word) => subjectOf(key).includes(word)));
  }
  expect(alike).toBeGreaterThanOrEqual(28);
});

test('a rerun skips what is unchanged, and redoes what follows from a change', async () => {
  const { folder, recipe } = await sample();
  expect(await statuses(recipe)).toEqual(Array(6).fill('done'));
  expect(await statuses(recipe)).toEqual([...Array(5).fill('skipped'), 'done']);
  editRecipe(recipe, ({ steps }) => (steps[2].input.maxTokens = 4096));
  expect(await statuses(recipe)).toEqual(['skipped', 'skipped', 'done', 'skipped', 'done', 'done']);
  rmSync(join(folder, 'built/index'), { recursive: true });
  expect(await statuses(recipe)).toEqual(['skipped', 'skipped', 'skipped', 'done', 'done', 'done']);
  rmSync(join(folder, 'built/shapes/nbb_th0.2_max100_min10.json'));
  expect(await statuses(recipe)).toEqual(Array(6).fill('done'));
  rmSync(join(folder, 'captions.json'));
  expect((await failureOf(statuses(recipe))).message).toContain('captions.json');
});

test('a recipe whose folder has moved skips what it built, and still replaces it', async () => {
  const { folder, recipe } = await sample();
  await statuses(recipe);
  const moved = join(tempFolder(), 'elsewhere');
  renameSync(folder, moved);
  const { steps } = await runOperation('run', { recipe: join(moved, 'recipe.json'), threads: 1 });
  expect(steps.map(({ status }) => status)).toEqual([...Array(5).fill('skipped'), 'done']);
  expect(JSON.stringify(steps)).not.toContain(folder);
  editRecipe(join(moved, 'recipe.json'), (edited) => (edited.steps[2].input.maxTokens = 4096));
  expect(await statuses(join(moved, 'recipe.json'))).toEqual(['skipped', 'skipped', 'done', 'skipped', 'done', 'done']);
});

test('an output that the recipe did not make is replaced only with force', async () => {
  const { folder, recipe } = await sample();
  await statuses(recipe);
  const copy = join(folder, 'other.json');
  renameSync(recipe, copy);
  // A run that was refused must not come to own the output either.
  for (let run = 0; run < 2; run++) expect((await failureOf(statuses(copy))).code).toBe('output-exists');
  expect(await statuses(copy, { force: true })).toEqual(Array(6).fill('done'));
});

test.each([
  [({ steps }) => (steps[4].input.colour = 'red'), 'step 5: Unrecognized key: "colour"'],
  [
    ({ steps }) => (steps[2] = { operation: 'buckets', input: { text: ['a'], 'max-tokens': 9 } }),
    'step 3: Unrecognized key: "max-tokens" (did you mean "maxTokens"?); "buckets" takes text, ',
  ],
  [
    ({ steps }) => (steps[1] = { operation: 'inspect', inputs: {} }),
    'step 2: Unrecognized key: "inputs" (did you mean "input"?); a step takes operation, input',
  ],
  [
    (recipe) => Object.assign(recipe, { step: recipe.steps, steps: undefined }),
    'Unrecognized key: "step" (did you mean "steps"?); a recipe takes formatVersion, steps',
  ],
  [
    (recipe) => Object.assign(recipe, { version: 1, formatVersion: undefined }),
    'Unrecognized key: "version"; a recipe takes formatVersion, steps',
  ],
  [({ steps }) => (steps[1].operation = 'rm -rf'), 'step 2: There is no operation "rm -rf"'],
  [({ steps }) => steps.push({ operation: 'run', input: { recipe: 'recipe.json' } }), 'step 7: "run" cannot be a step'],
  [(recipe) => (recipe.formatVersion = 2), 'it has format version 2'],
])('a bad recipe is refused before any step runs (%#)', async (change, cause) => {
  const { folder, recipe } = await sample({ count: 1 });
  editRecipe(recipe, change);
  expect((await failureOf(statuses(recipe))).message).toContain(`${recipe}: ${cause}`);
  expect(existsSync(join(folder, 'built'))).toBe(false);
});

test('a further key beside the right ones is named in a warning, and the recipe runs', async () => {
  const { recipe } = await sample({ count: 1 });
  editRecipe(recipe, (edited) => Object.assign(edited, { note: '', steps: [{ ...edited.steps[0], force: true }] }));
  const warnings = [];
  await runOperation('run', { recipe }, { ...silentContext(), warn: (message) => warnings.push(message) });
  expect(warnings).toEqual([
    `${recipe}: Unrecognized key: "note"; a recipe takes formatVersion, steps. It is ignored`,
    `${recipe}: step 1: Unrecognized key: "force"; a step takes operation, input. It is ignored`,
  ]);
});

function recipeOf(folder, ...steps) {
  const path = join(folder, 'steps.json');
  const listed = steps.map(([operation, input]) => ({ operation, input }));
  writeFileSync(path, JSON.stringify({ formatVersion: 1, steps: listed }));
  return path;
}

test('a step runs again when a side file of its tokenizer appears, changes or goes', async () => {
  const { folder } = await sample({ count: 2 });
  const recipe = recipeOf(folder, ['text build', { files: ['captions.json'], tokenizer: 'vocab.txt', out: 'texts' }]);
  const config = join(folder, 'tokenizer_config.json');
  expect(await statuses(recipe)).toEqual(['done']);
  for (const change of [
    () => writeFileSync(config, '{"do_lower_case": true}'),
    () => writeFileSync(config, '{"do_lower_case": false}'),
    () => rmSync(config),
  ]) {
    writeFileSync(join(folder, 'notes.txt'), String(change));
    expect(await statuses(recipe)).toEqual(['skipped']);
    change();
    expect(await statuses(recipe)).toEqual(['done']);
  }
});

test('a step runs again when the label file beside its features changes', async () => {
  const folder = tempFolder();
  const features = Buffer.from(Float32Array.of(...Array(2048).fill(1), 0, 0, 0.5, 0.5, 0.5, 0.5).buffer).toString(
    'base64',
  );
  writeFileSync(join(folder, 'train.feature.tsv'), `7\t${JSON.stringify({ num_boxes: 1, features })}\n`);
  const label = (conf) => {
    const objects = [{ class: 'cat', rect: [0, 0, 50, 50], conf }];
    writeFileSync(join(folder, 'train.label.tsv'), `7\t${JSON.stringify({ image_h: 100, image_w: 100, objects })}\n`);
  };
  const recipe = recipeOf(folder, ['images build', { sources: ['train.feature.tsv'], out: 'img', keepAll: true }]);
  label(0.5);
  expect([await statuses(recipe), await statuses(recipe)]).toEqual([['done'], ['skipped']]);
  label(0.25);
  expect(await statuses(recipe)).toEqual(['done']);
  const { record } = await runOperation('inspect', { path: join(folder, 'img'), key: '7.npz', keepAll: true });
  expect(record.conf.data).toEqual([0.25]);
});

test('a plan is made again when the image DB that it takes by default changes, and twin variants settle', async () => {
  const { folder } = await sample({ count: 4 });
  const images = { sources: ['features'], out: 'img' };
  const texts = { files: ['captions.json'], tokenizer: 'vocab.txt', images: 'img', out: 'texts' };
  const twins = recipeOf(
    folder,
    ['images build', images],
    ['images build', { ...images, compress: true }],
    ['text build', texts],
  );
  await statuses(twins);
  expect(await statuses(twins)).toEqual(Array(3).fill('skipped'));

  const recipe = recipeOf(folder, ['buckets', { text: ['texts'], maxTokens: 512, out: 'plan.json' }]);
  expect([await statuses(recipe), await statuses(recipe)]).toEqual([['done'], ['skipped']]);
  await runOperation('images build', { sources: [join(folder, 'features')], out: join(folder, 'img'), force: true });
  expect(await statuses(recipe)).toEqual(['done']);
});
