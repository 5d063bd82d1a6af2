// The same commands on x86 and on an emulated Arm, which `npm run test:arm` supplies.
import { spawnSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { Random } from '../../core/base/random.ts';
import { packageRoot } from '../../core/setup/places.js';
import { succeed } from '../shipping/support.ts';
import { boxwoodJson, launcher } from '../support/cli.ts';
import { writeFeatureFolder } from '../support/features.ts';
import { snapshot, tempFolder } from '../support/files.ts';
import { jpegOf } from '../support/photos.ts';
import { cocoCaptions, makeTextDb, writeJson, writeVocabulary } from '../support/texts.ts';
import { clusteredMatrix, randomMatrix, writeNpy } from '../support/vectors.ts';

const armNode = process.env.BOXWOOD_ARM_NODE;
beforeEach((context) => context.skip(!armNode, 'it needs an emulator: use "npm run test:arm"'));

/** These hold times or a random id. The sample's pictures are compressed by Node's zlib, which differs on Arm. */
const UNCOMPARED = /(boxwood\.json|\.state|\.sqlite|built\/shapes\.tar|README\.md|^drawn\/.*\.png)$/;
/** As on Apple silicon. qemu then maps no file beyond its end, so LMDB can make only one transaction. */
const LARGE_PAGES = { QEMU_PAGESIZE: '16384' };

/** `work` gets a function that runs a command in `cwd`. What it returns, and all that it writes to `out`, must agree. */
function expectSame(cwd, work, level = 'avx2') {
  const [onX86, onArm] = [process.execPath, armNode].map((node) => {
    const env = { ...process.env, ...LARGE_PAGES, BOXWOOD_SIMD: level };
    const run = (line) => JSON.parse(succeed([node, launcher, ...line.split(' '), '--json'], { cwd, env }).stdout);
    const result = work(run);
    const files = Object.entries(snapshot(join(cwd, 'out'))).filter(([name]) => !UNCOMPARED.test(name));
    rmSync(join(cwd, 'out'), { recursive: true });
    return { result, files: Object.fromEntries(files) };
  });
  expect(Object.keys(onX86.files)).not.toEqual([]);
  expect(onArm).toEqual(onX86);
}

test('doctor names the instructions, and BOXWOOD_SIMD lowers them', () => {
  for (const [level, simd] of Object.entries({ '': 'neon', plain: 'plain' })) {
    const { stdout } = spawnSync(armNode, [launcher, 'doctor'], { env: { ...process.env, BOXWOOD_SIMD: level } });
    expect(String(stdout)).toContain(`SIMD level ${simd}`);
  }
});

test('the sample is drawn, built, scanned and exported to the same bytes', () => {
  const cwd = tempFolder();
  boxwoodJson(['sample', '--out', 'sample', '--count', '8'], { cwd });
  expectSame(cwd, (run) => {
    cpSync(join(cwd, 'sample'), join(cwd, 'out/given'), { recursive: true });
    run('sample --out out/drawn --count 8');
    return run('run out/given/recipe.json').steps.map(({ status }) => status);
  });
});

test('image DBs from npz and from TSV have the same bytes', () => {
  const [cwd, random] = [tempFolder(), new Random(1)];
  writeFeatureFolder(join(cwd, 'npz'), { count: 12, dim: 2051 });
  const base64 = (values) => Buffer.from(Float32Array.from(values).buffer).toString('base64');
  const box = () => [0, 0, 200, 200].map((least) => least + 200 * random.fraction());
  // From below the smallest float16 to near the largest.
  const feature = () => (random.fraction() - 0.5) * 2 ** (random.below(44) - 27);
  const row = (_, id) => {
    const [boxes, features] = [Array.from({ length: 10 }, box).flat(), Array.from({ length: 10 * 203 }, feature)];
    return `${[id, 641, 427, 10, base64(boxes), base64(features)].join('\t')}\n`;
  };
  writeFileSync(join(cwd, 'features.tsv'), Array.from({ length: 100 }, row).join(''));
  expectSame(cwd, (run) => {
    run('images build npz --out out/plain');
    run('images build npz --compress --out out/compressed');
    run('images build features.tsv --num-bb 10 --prefix vg --out out/tsv');
  });
});

test('a text DB with bytes above 127 has the same bytes, whatever the size of a page, and the same statistics', () => {
  const [cwd, captions] = [tempFolder(), cocoCaptions({ images: 400, perImage: 5 })];
  const endings = ['', ' café', ' 猫\u00a0🐈', ' "ÿ"\t\u0085É', ' red'.repeat(900)];
  for (const item of captions.annotations) item.caption += endings[item.id % 50] ?? '';
  writeJson(join(cwd, 'captions.json'), captions);
  writeVocabulary(join(cwd, 'vocab.txt'));
  expectSame(cwd, (run) => {
    run('text build captions.json --tokenizer vocab.txt --out out/text.db');
    run('records convert out/text.db --out out/text.tfrecord');
    return run('records scan out/text.tfrecord').features;
  });
});

// NEON sums in AVX2's order. AVX-512 and the plain code each have their own.
test.for(['avx2', 'plain'])('searches, ranks and duplicates equal those of the %s code, to the bit', async (level) => {
  const cwd = tempFolder();
  await makeTextDb(cwd, { images: 100, perImage: 3 });
  const arrays = {
    halves: randomMatrix(3001, 77, { dtype: 'float16' }),
    queries: randomMatrix(6, 77, { seed: 2 }),
    images: randomMatrix(100, 77, { seed: 3 }),
    texts: randomMatrix(300, 77, { seed: 4, dtype: 'float16' }),
    clustered: clusteredMatrix(600, 77),
  };
  for (const [name, array] of Object.entries(arrays)) writeNpy(join(cwd, `${name}.npy`), array);
  const work = (run) => {
    run('index build halves.npy --metric l2 --out out/l2');
    run('index build clustered.npy --metric cosine --out out/cosine');
    run('retrieval eval --text text.db --text-vectors texts.npy --image-vectors images.npy --out out/ranks');
    const { pairs } = run('retrieval duplicates halves.npy --threshold 0.4 --out out/duplicates');
    expect(pairs.length).toBeGreaterThan(5);
    // A batch of five, then one alone.
    return ['l2', 'cosine'].map((name) => run(`index search out/${name} --queries queries.npy --batch-size 5`).results);
  };
  expectSame(cwd, work, level);
});

test('seeded numbers, resized photos and the hashes of pictures are the same', async () => {
  const photo = join(tempFolder(), 'photo.jpg');
  writeFileSync(photo, await jpegOf(1, 641, 427));
  const script = `
    import { hash } from 'node:crypto';
    import { readFileSync } from 'node:fs';
    import { Random } from './core/base/random.ts';
    import { decodePixels } from './core/formats/photos/pixels.ts';
    import { interpolateLikeTorch, resizeLikePillow } from './core/formats/photos/resize.ts';
    import { examine } from './core/tools/scanning/examine.ts';
    import sharp from 'sharp';
    const random = new Random(7);
    const jpeg = readFileSync(process.argv[1]);
    const pixels = await decodePixels(jpeg);
    const lock = new Int32Array(1);
    const pictures = [await examine(jpeg, 'jpeg', lock), await examine(await sharp(jpeg).png().toBuffer(), 'png', lock)];
    const size = { width: 224, height: 147 };
    const results = [
      Float32Array.from({ length: 200_000 }, () => random.normal()),
      resizeLikePillow(pixels, size, 'bicubic').rgb,
      interpolateLikeTorch(pixels, 1, size),
      ...pictures.flatMap((picture) => [picture.hash, picture.thumbnail]),
    ];
    console.log(results.map((values) => hash('sha1', values)));`;
  const [onX86, onArm] = [process.execPath, armNode].map(
    (node) => succeed([node, '--input-type=module', '-e', script, photo], { cwd: packageRoot }).stdout,
  );
  expect(onArm).toBe(onX86);
});
