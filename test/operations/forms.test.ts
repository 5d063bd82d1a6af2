import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repeatsLabel } from '../../core/operations/forms/words.ts';
import { runOperation } from '../../core/operations/run.ts';
import { familyOf } from '../../core/workbench/family.ts';
import { toInput } from '../../renderer/forms/form-values.ts';
import { colourWorkspace } from '../support/colour-dataset.ts';
import { makeImageDb } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { makeTextDb } from '../support/texts.ts';

const forms = (await runOperation('lookup operations', {})).filter(({ mode }) => mode !== 'lookup');

async function problems(operation, input) {
  const found = await runOperation('lookup form problems', { operation, input });
  return Object.fromEntries(found.map(({ field, error }) => [field, error.reason]));
}

const outlook = (operation, input) => runOperation('lookup form outlook', { operation, input });

async function databases() {
  const folder = tempFolder();
  const images = await makeImageDb(folder);
  const texts = await makeTextDb(folder, {}, { images: images.path });
  return { images, texts, at: (name) => join(folder, name) };
}

test('every form has labels, hints and choices for people', () => {
  const faults = forms.flatMap(({ name, fields }) =>
    fields.flatMap(({ label, help, defaultText = '', choices = [], choiceNames = [], advanced }, place) =>
      [
        /--|boxwood |\(default/.test(`${label} ${help} ${defaultText}`) && 'speaks of the command line',
        /^(Pool|World|Nprobe|Pick|Max .*|Min .*|Conf .*|[a-z].*)$/.test(label) && 'is a flag',
        help && repeatsLabel(label, help) && 'repeats itself',
        fields.findIndex((other) => other.label === label) < place && 'is there twice',
        choiceNames.length !== choices.length && 'lacks names',
        choiceNames.some((title) => /^[a-z]+$|^[A-Z][a-z]?\d?$|^[A-Z][a-z]+[A-Z][a-z]+$/.test(title)) && 'shows a code',
        choices.length > 0 && !advanced && !defaultText && 'has a blank choice',
      ]
        .filter(Boolean)
        .map((fault) => `${name}: ${label} ${fault}`),
    ),
  );
  expect(forms.length).toBeGreaterThan(35);
  expect(faults).toEqual([]);
  expect(repeatsLabel('Output file', 'The file to write')).toBe(true);
});

test('every empty form is faulted only by field, and for each that it requires', async () => {
  for (const { name, fields } of forms) {
    const faulted = Object.keys(await problems(name, {}));
    expect(faulted, name).toEqual(expect.arrayContaining(fields.filter((one) => one.required).map((one) => one.name)));
    expect(faulted, name).not.toContain('undefined');
  }
});

test('a comma in a number is understood where it can mean only one thing', () => {
  const read = (type, text, list = false) => toInput({ fields: [{ name: 'x', type, list }] }, { x: [text] }).x;
  expect(['0,5', ' 0,125 ', '12,5', '1,500', '1,2,3'].map((text) => read('number', text))).toEqual([
    0.5,
    0.125,
    12.5,
    '1,500',
    '1,2,3',
  ]);
  expect(['10,240', '0,5'].map((text) => read('integer', text))).toEqual([10240, 0.5]);
  expect(read('number', '0,8 0.1, 0,1', true)).toEqual([0.8, 0.1, 0.1]);
  expect(read('number', '80,20', true)).toEqual(['80,20']);
});

test('all faults of a form are found at once, each at its field', async () => {
  const { images, texts, at } = await databases();
  expect(
    await problems('images build', { sources: [at('gone')], confTh: 'x', minBb: 200, maxBb: 100, threads: 5000 }),
  ).toEqual({
    sources: 'no such file or folder',
    out: 'Choose one',
    confTh: 'Confidence threshold must be a number',
    minBb: '--min-bb (200) must not be above --max-bb (100)',
    threads: 'Threads must be at most 1024',
  });
  expect(await problems('buckets', { text: [images.path], images: [at('npz')], maxTokens: 0.5 })).toEqual({
    text: 'this is an image DB, not a text DB',
    images: 'this is not an image DB',
    maxTokens: 'Token budget must be a whole number',
  });
  expect(await problems('index build', { sources: [texts.path], ids: at('npz'), out: '~/index' })).toEqual({
    sources: 'this is a text DB, which cannot be used here',
    ids: 'this is a folder, and a file is needed',
    out: expect.stringContaining('full path'),
  });
  expect(await problems('split', { source: texts.path, fractions: [0.5, 0.2], out: at('parts') })).toEqual({
    fractions: expect.stringContaining('add up to 1'),
  });
});

test('a fault is said under the label that the form shows', async () => {
  expect(await problems('buckets', { world: 0 })).toMatchObject({ world: 'GPUs must be at least 1' });
});

test('what the job accepts is not refused', async () => {
  const { images, texts, at } = await databases();
  const sound = [
    ['buckets', { text: [join(texts.path, 'data.mdb')], images: [images.root], maxTokens: 512 }],
    ['images build', { sources: [images.root], out: images.root, confTh: 0.5 }],
    ['retrieval eval', { text: texts.path, textVectors: images.path, imageVectors: images.path }],
    ['records scan', { sources: [at('day-*.tfrecord')] }],
    ['images extract', { source: at('npz'), model: 'someone/detector', out: at('new/deep/db') }],
  ];
  for (const [operation, input] of sound) expect(await problems(operation, input), operation).toEqual({});
});

test('an output that exists is told from one that can never be written', async () => {
  const { images, texts, at } = await databases();
  const codeOf = async (operation, input) =>
    (await runOperation('lookup form problems', { operation, input }))[0]?.error.code;
  writeFileSync(at('notes.txt'), 'mine');
  expect(await codeOf('images build', { sources: [at('npz')], out: images.root })).toBe('output-exists');
  expect(await codeOf('subset', { source: texts.path, out: texts.path })).toBe('output-conflict');
  expect(await codeOf('index build', { sources: [images.path], out: texts.path })).toBe('output-conflict');
  expect(await codeOf('loader', { out: at('notes.txt') })).toBe('output-exists');
  expect(await codeOf('loader', { out: at('notes.txt/loader.py') })).toBe('output-conflict');
  expect(await codeOf('loader', { out: at('npz') })).toBe('output-conflict');
});

test("a filter is checked against the dataset's fields, and a forecast counts what it keeps", async () => {
  const { dataset, at, run } = await colourWorkspace();
  const input = { source: dataset, out: at('part') };
  expect(await problems('subset', { ...input, where: 'colur = 1' })).toEqual({
    where: expect.stringContaining('colur'),
  });
  expect(Object.keys(await problems('subset', { ...input, where: 'id = (' }))).toEqual(['where']);
  expect(Object.keys(await problems('subset', { ...input, top: 'best' }))).toEqual(['top']);
  const [first, second] = await run('lookup sample ids', { path: dataset });
  const where = `id IN ('${first}', '${second}')`;
  expect((await outlook('subset', { ...input, where })).forecast.sentence).toBe(
    'Copies the 2 samples of pets that the filter keeps into a new dataset.',
  );
  expect((await outlook('images extract', { ...input, where })).forecast.sentence).toContain(
    'the 2 samples of pets that the filter keeps',
  );
  expect((await outlook('subset', { ...input, where: "id = ''" })).problem.error.code).toBe('empty-input');
  expect(existsSync(input.out)).toBe(false);
});

test("a forecast's figures are those of the job", async () => {
  const { texts, at } = await databases();
  const drawn = { source: texts.path, count: 5, out: at('few.db') };
  const { forecast } = await outlook('subset', drawn);
  expect(forecast.sentence).toContain(`Copies ${(await runOperation('subset', drawn)).count} random texts of text.db`);
  const planned = { text: [texts.path], maxTokens: 256, multiple: 1, out: at('plan.json') };
  const { facts } = (await outlook('buckets', planned)).forecast;
  expect(existsSync(planned.out)).toBe(false);
  expect(facts[0]).toEqual(['Batches', String((await runOperation('buckets', planned)).stats.batches)]);
  expect((await outlook('buckets', { ...planned, maxTokens: 4 })).problem.field).toBe('maxTokens');
});

test('a dropped file goes to the field that fits it', async () => {
  const { images, texts, at } = await databases();
  const { at: beside } = await colourWorkspace();
  const target = (operation, path, filled = []) => runOperation('lookup drop target', { operation, path, filled });
  mkdirSync(at('given'));
  writeFileSync(at('given/rows.csv'), 'image,caption\na.jpg,a dog on a beach\n');
  writeFileSync(at('given/vocab.txt'), '[PAD]\n');
  expect(await target('text build', at('given/rows.csv'), ['files'])).toBe('files');
  expect(await target('text build', at('given/vocab.txt'))).toBe('tokenizer');
  expect(await target('text build', images.path)).toBe('images');
  expect(await target('images build', beside('photos'))).toBe('photos');
  expect(await target('diff', texts.path, ['a'])).toBe('b');
  expect(await target('buckets', at('given/rows.csv'))).toBeUndefined();
});

test('loose items belong together if they use each other, and a subset stands apart from its source', () => {
  const items = [
    ['features', 'features', []],
    ['images', 'image-db', ['features']],
    ['variant', 'image-db', ['features']],
    ['texts', 'text-db', ['captions'], 'images'],
    ['few', 'text-db', ['texts'], 'images'],
    ['plan', 'plan', ['texts', 'images']],
    ['index', 'index', ['images']],
    ['stranger', 'index', ['vectors.npy']],
  ].map(([path, kind, sources, images]) => ({ path, kind, sources, uses: [images] }));
  const family = (name) =>
    familyOf(
      items.find(({ path }) => path === name),
      items,
    ).map(({ path }) => path);
  expect(family('index')).toEqual(['images', 'texts', 'plan', 'index']);
  expect(family('few')).toEqual(['images', 'few', 'index']);
  expect(family('stranger')).toEqual(['stranger']);
});
