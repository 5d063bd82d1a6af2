import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ImageDb } from '../../../core/data/images/image-db.ts';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { boxwood } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { featureArrays, floats, writeNpz } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { buildFrom } from '../../support/text-sources.ts';
import { writeVocabulary } from '../../support/texts.ts';

function placed(folder, name) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  return join(folder, name);
}

/** Features for these names. Each image's one feature is its position, by which `nameAt` tells whose record a key has. */
async function imagesNamed(names, options = {}) {
  const folder = tempFolder();
  names.forEach((name, index) => {
    const arrays = { ...featureArrays({ rows: 1 }), features: floats([1, 1], [index]) };
    writeNpz(placed(folder, `features/${name}.npz`), arrays);
  });
  const input = { sources: [join(folder, 'features')], out: join(folder, 'img'), keepAll: true, threads: 1 };
  const result = await runOperation('images build', { ...input, ...options });
  using db = new ImageDb(result.path);
  const nameAt = new Map(db.keys().map((key) => [key, names[toNumbers(db.read(key).get('features'))[0]]]));
  return { ...result, nameAt, keyOf: new Map(nameAt.entries().map(([key, name]) => [name, key])) };
}

const table = (names) =>
  names.map((name, id) => `${JSON.stringify({ id, file_name: name, caption: 'a dog' })}\n`).join('');

async function textsOn(names, options = {}) {
  const built = await buildFrom([table(names)], options);
  return { ...built, keyOf: Object.fromEntries(built.records.map((text) => [names[text.id], text.img_fname])) };
}

const waysOf = ({ matched }) => Object.fromEntries(Object.entries(matched).filter(([, count]) => count > 0));

describe('with an image DB', () => {
  test.each([undefined, 'pets'])('dog_2 is not cat_2, with the prefix %s', async (prefix) => {
    const { path: images, keyOf } = await imagesNamed(['cat_1', 'cat_2', 'dog_1'], { prefix });
    const names = ['cat_1.jpg', 'dog_1.jpg', 'dog_2.jpg'];
    expect(await failureOf(textsOn(names, { images, prefix }))).toMatchObject({ code: 'missing-image' });
    const texts = await textsOn(names, { images, prefix, skipBad: true });
    expect(texts.keyOf).toEqual({ 'cat_1.jpg': keyOf.get('cat_1'), 'dog_1.jpg': keyOf.get('dog_1') });
  });

  test("Conceptual Captions' validation rows do not take the training images", async () => {
    const { path: images } = await imagesNamed([0, 1, 2].map((id) => `gcc_train_00000000000${id}`));
    const rows = 'a dog on the table\thttp://example.org/a.jpg\na cat on the tree\thttp://example.org/b.jpg\n';
    expect((await buildFrom([rows], { images, split: 'train' })).count).toBe(2);
    expect(await failureOf(buildFrom([rows], { images, split: 'val' }))).toMatchObject({ code: 'missing-image' });
  });

  test('COCO 2017 finds the features of 2014, and not those of Visual Genome', async () => {
    const keys = ['coco_train2014_000000000001', 'coco_val2014_000000000002', 'vg_000000000002', 'vg_000000000003'];
    const { path: images } = await imagesNamed(keys);
    const listed = (id, name = `00000000000${id}.jpg`) => ({
      id,
      file_name: name,
      coco_url: `http://images.cocodataset.org/val2017/${name}`,
    });
    const annotations = [1, 2, 3].map((id) => ({ id, image_id: id, caption: 'a dog' }));
    const captions = JSON.stringify({ images: [1, 2, 3].map((id) => listed(id)), annotations });
    const built = await buildFrom([captions], { images, skipBad: true });
    expect(built.records.map((text) => text.img_fname)).toEqual([`${keys[0]}.npz`, `${keys[1]}.npz`]);
    expect(waysOf(built)).toEqual({ cocoSplit: 2 });
  });

  test('the result and the summary count the images of each way', async () => {
    const { path: images } = await imagesNamed(['a', 'b', 'Cat', 'dog.png']);
    const names = ['a.jpg', 'a.jpg', 'b.TIFF', 'cat.jpg', 'dog.jpg'];
    expect(waysOf(await textsOn(names, { images }))).toEqual({ name: 2, letterCase: 1, extension: 1 });
    const cwd = tempFolder();
    writeFileSync(join(cwd, 'texts.jsonl'), table(names));
    const flags = ['--images', images, '--tokenizer', writeVocabulary(join(cwd, 'vocab.txt')), '--out', 'db'];
    expect(boxwood(['text', 'build', 'texts.jsonl', ...flags], { cwd }).stdout).toContain(
      '2 by name, 1 with another extension, 1 in other letter case',
    );
  });

  test.each([
    ['letter case', ['cat'], ['cat.jpg', 'Cat.jpg'], ['cat.jpg']],
    ['an extension', ['cat'], ['cat.jpg', 'cat.png'], []],
    ['a folder', ['front'], ['shoe/front.jpg', 'hat/front.jpg'], []],
    ['a folder that one of them has', ['hat/front'], ['shoe/front.jpg', 'hat/front.jpg'], ['hat/front.jpg']],
    [
      'a folder, where other folders agree',
      ['hat/front', 'cap/top'],
      ['shoe/front.jpg', 'cap/top.jpg'],
      ['cap/top.jpg'],
    ],
    ['the split', ['train/0001'], ['val/0001.jpg'], []],
  ])('names that differ in %s do not share an image', async (_, features, names, kept) => {
    const { path: images } = await imagesNamed([...features, 'other']);
    const texts = await textsOn([...names, 'other.jpg'], { images, skipBad: true });
    expect(Object.keys(texts.keyOf)).toEqual([...kept, 'other.jpg']);
    expect(texts.skipped).toHaveLength(names.length - kept.length);
  });

  test('a number stands for a name that ends in it only within one series', async () => {
    const series = await imagesNamed(['IMG_1', 'IMG_2']);
    expect(waysOf(await textsOn(['1.jpg'], { images: series.path }))).toEqual({ id: 1 });
    const mixed = await imagesNamed(['dog_1', 'cat_2']);
    expect(await failureOf(textsOn(['1.jpg'], { images: mixed.path }))).toMatchObject({ code: 'missing-image' });
  });

  test('features may be filed in other folders than the photos', async () => {
    const { path: images } = await imagesNamed(['part0/a', 'part1/b']);
    const texts = await textsOn(['photos/a.jpg', 'photos/b.jpg'], { images });
    expect([Object.values(texts.keyOf), waysOf(texts)]).toEqual([['a.npz', 'b.npz'], { folder: 2 }]);
  });

  test('a subset remembers whose features it has', async () => {
    const whole = await imagesNamed(['cat_2', 'dog_1'], { prefix: 'pets' });
    const ids = join(tempFolder(), 'ids.txt');
    writeFileSync(ids, [...whole.nameAt.keys()].join('\n'));
    const { path: images } = await runOperation('subset', { source: whole.path, ids, out: join(tempFolder(), 'part') });
    const texts = await textsOn(['dog_1.jpg', 'dog_2.jpg'], { images, prefix: 'pets', skipBad: true });
    expect(texts.keyOf).toEqual({ 'dog_1.jpg': 'pets_000000000001.npz' });
  });
});

test.each([
  [undefined, { 'shoe/front': 'shoe~front.npz', 'hat/front': 'hat~front.npz', 'hat/top': 'top.npz' }],
  ['pets', { cat_1: 'pets_cat_1.npz', dog_1: 'pets_dog_1.npz', dog_2: 'pets_000000000002.npz' }],
])('with the prefix %s, both builds give colliding names the same keys of their own', async (prefix, keys) => {
  const images = await imagesNamed(Object.keys(keys), { prefix });
  expect([Object.fromEntries(images.keyOf), images.renamed]).toEqual([keys, 2]);
  const names = Object.keys(keys).map((name, index) => name + ['.jpg', '.tif', '.HEIC'][index]);
  for (const options of [{ prefix }, { prefix, images: images.path }, { images: images.path }]) {
    expect(Object.values((await textsOn(names, options)).keyOf)).toEqual(Object.values(keys));
  }
});

async function photosShown(images, photoNames) {
  const photos = tempFolder();
  for (const name of photoNames) writeFileSync(placed(photos, name), '');
  const source = { path: images.path, photos, texts: [] };
  const { items } = await runOperation('lookup images', { source, offset: 0, limit: 50 });
  const shown = items.filter(({ photo }) => photo);
  return Object.fromEntries(shown.map(({ key, photo }) => [images.nameAt.get(key), relative(photos, photo)]));
}

test.each([undefined, 'pets'])('with the prefix %s, an image is shown on its own photo or on none', async (prefix) => {
  const images = await imagesNamed(['shoe/front', 'hat/front', 'cat_1', 'dog_1', 'dog_2', 'bird_3'], { prefix });
  expect(await photosShown(images, ['hat/front.jpg', 'cat_1.png', 'cat_2.jpg', 'bird_3.jpg'])).toEqual({
    'hat/front': 'hat/front.jpg',
    cat_1: 'cat_1.png',
    bird_3: 'bird_3.jpg',
  });
});

test("COCO's photos of 2017 serve the features of 2014, and a numbered photo its prefixed id", async () => {
  const images = await imagesNamed(['coco_val2014_000000000001', 'mine_000000000002', 'gcc_train_000000000003']);
  expect(await photosShown(images, ['val2017/000000000001.jpg', 'gcc_val_000000000003.jpg'])).toEqual({
    coco_val2014_000000000001: 'val2017/000000000001.jpg',
  });
  expect(await photosShown(images, ['IMG_2.jpg', 'IMG_3.jpg'])).toEqual({ mine_000000000002: 'IMG_2.jpg' });
});

describe('for generated names', () => {
  const folders = fc.constantFrom('shoe/', 'hat/', 'a/shoe/', 'b/shoe/', 'größe 2/');
  const stems = fc.constantFrom('front', 'cat_1', 'cat_2', 'dog_1', 'dog_2', 'dog-2', 'dog_02', 'v1.2', '1', '003');
  const image = fc.record({
    name: fc.tuple(folders, stems).map((parts) => parts.join('')),
    extension: fc.constantFrom('.jpg', '.PNG', '.tiff'),
    has: fc.constantFrom('features text photo', 'features text', 'features', 'text photo'),
  });
  const sets = fc.uniqueArray(image, { selector: ({ name }) => name, minLength: 2, maxLength: 12, size: 'max' });
  const prefixes = fc.constantFrom(undefined, 'set');
  const settings = { seed: 12, numRuns: 25 };

  test('no text reaches an image other than its own, and each finds its own', async () => {
    const holds = async (set, prefix) => {
      // One image with everything shows that the features are filed as the photos are.
      const all = [{ name: 'other/anchor', extension: '.jpg', has: 'features text photo' }, ...set];
      const having = (thing) => all.filter(({ has }) => has.includes(thing));
      const images = await imagesNamed(
        having('features').map(({ name }) => name),
        { prefix },
      );
      const names = having('text').map(({ name, extension }) => name + extension);
      const texts = await textsOn(names, { images: images.path, prefix, skipBad: true });
      const pairs = having('features text').map(({ name, extension }) => [name + extension, images.keyOf.get(name)]);
      expect(texts.keyOf).toEqual(Object.fromEntries(pairs));
      expect(texts.count + texts.skipped.length).toBe(names.length);
      const shown = await photosShown(
        images,
        having('photo').map(({ name }) => `${name}.jpg`),
      );
      expect(shown).toEqual(Object.fromEntries(having('features text photo').map(({ name }) => [name, `${name}.jpg`])));
    };
    await fc.assert(fc.asyncProperty(sets, prefixes, holds), settings);
  }, 120_000);

  test('both builds give each name the same key, and no two names one', async () => {
    const holds = async (set, prefix) => {
      // Without a prefix, a text's bare number is taken for a COCO id.
      const named = set.filter(({ name }) => prefix ?? !/\/\d+$/.test(name));
      fc.pre(named.length > 0);
      const images = await imagesNamed(
        named.map(({ name }) => name),
        { prefix },
      );
      const texts = await textsOn(
        named.map(({ name, extension }) => name + extension),
        { prefix },
      );
      expect(images.count).toBe(named.length);
      expect(Object.values(texts.keyOf)).toEqual(named.map(({ name }) => images.keyOf.get(name)));
    };
    await fc.assert(fc.asyncProperty(sets, prefixes, holds), settings);
  }, 120_000);
});

describe('referring expressions', () => {
  const boxes = [
    [0, 0, 20, 20],
    [50, 10, 30, 40],
    [10, 60, 50, 30],
  ];
  const annotations = boxes.map((bbox, index) => ({ id: 70 + index, image_id: 5, bbox, area: 1, category_id: 1 }));
  const instances = { images: [{ id: 5, file_name: '5.jpg', width: 100, height: 100 }], annotations, categories: [] };
  const refs = annotations.map(({ id }) => {
    return {
      ref_id: id,
      ann_id: id,
      image_id: 5,
      split: 'val',
      sent_ids: [id],
      sentences: [{ sent_id: id, sent: 'dog' }],
    };
  });

  async function build(rows, variant) {
    const folder = tempFolder();
    const source = writeNpz(join(folder, 'visual_grounding_coco_gt_000000000005.npz'), {
      ...featureArrays({ rows: 3 }),
      norm_bb: floats(
        [3, 6],
        rows.flatMap(([x, y, w, h]) => [x, y, x + w, y + h, w, h].map((edge) => edge / 100)),
      ),
      conf: floats([3], [0.3, 0.5, 0.9]),
    });
    const images = await runOperation('images build', { sources: [source], out: join(folder, 'img'), ...variant });
    const built = await buildFrom([JSON.stringify(refs), JSON.stringify(instances)], { images: images.path });
    return { ...built, order: JSON.parse(readFileSync(join(built.path, 'images.json'), 'utf8'))[0].ann_ids };
  }

  test('targets follow boxes that were sorted by confidence', async () => {
    expect(await build(boxes, { numBb: 3, keepOrder: true })).toMatchObject({ order: [70, 71, 72] });
    const sorted = await build(boxes, { numBb: 3 });
    expect(sorted.order).toEqual([72, 71, 70]);
    expect(sorted.warnings).toContain('in another order');
  });

  test("a target that was cut off, and a detector's boxes, are errors", async () => {
    expect((await failureOf(build(boxes, { numBb: 2 }))).message).toContain('lacks the box of its object, 70');
    const detected = boxes.with(1, [40, 10, 30, 40]);
    expect((await failureOf(build(detected, { keepAll: true }))).message).toContain('is no annotated object');
  });
});

test('a variant that is chosen without an image DB is warned of', async () => {
  expect((await textsOn(['a.jpg'], { numBb: 36 })).warnings).toContain('no effect without --images');
});
