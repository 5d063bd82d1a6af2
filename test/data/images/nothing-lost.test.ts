import { execFileSync } from 'node:child_process';
import { linkSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { Random } from '../../../core/base/random.ts';
import { ImageDb } from '../../../core/data/images/image-db.ts';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { featureArrays, floats, writeFeatureFolder, writeNpz } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

async function build(source, options = {}) {
  const warnings = [];
  const input = { sources: [source], out: tempFolder(), keepAll: true, threads: 1, ...options };
  const result = await runOperation('images build', input, { ...silentContext(), warn: (text) => warnings.push(text) });
  using db = new ImageDb(result.path);
  const valuesOf = (key) =>
    Object.fromEntries(
      db
        .read(key)
        .entries()
        .map(([name, array]) => [name, [...toNumbers(array)]]),
    );
  return {
    ...result,
    warnings: warnings.join('\n'),
    records: Object.fromEntries(db.keys().map((key) => [key, valuesOf(key)])),
  };
}

test('soft labels beside pixel boxes are sorted with them, and other arrays are named as dropped', async () => {
  const source = writeNpz(join(tempFolder(), 'a.npz'), {
    x: floats([2, 3], [1, 1, 1, 2, 2, 2]),
    bbox: floats([2, 4], [0, 0, 4, 4, 2, 2, 8, 8]),
    image_w: floats([], [8]),
    image_h: floats([], [8]),
    conf: floats([2], [0.5, 0.75]),
    soft_labels: floats([2, 2], [0.5, 0.5, 0.25, 0.75]),
    depth: floats([2], [1, 2]),
  });
  const { records, dropped } = await build(source, { keepAll: false, numBb: 2 });
  expect(records['a.npz']).toMatchObject({ features: [2, 2, 2, 1, 1, 1], soft_labels: [0.25, 0.75, 0.5, 0.5] });
  expect(dropped).toEqual([{ name: 'depth', images: 1 }]);
});

function featureFolder() {
  const folder = join(tempFolder(), 'features');
  mkdirSync(folder);
  for (const seed of [1, 2]) writeNpz(join(folder, `a${seed}.npz`), featureArrays({ seed }));
  const packed = () => (execFileSync('tar', ['-czf', `${folder}.tgz`, '-C', folder, '.']), `${folder}.tgz`);
  return { folder, packed };
}

test('a tar with hard and symbolic links gives what its folder gives', async () => {
  const { folder, packed } = featureFolder();
  linkSync(join(folder, 'a1.npz'), join(folder, 'hard.npz'));
  symlinkSync('a2.npz', join(folder, 'soft.npz'));
  const { records } = await build(packed());
  expect(Object.keys(records)).toHaveLength(4);
  expect(records).toEqual((await build(folder)).records);
});

test('large members that are no features are passed over, in a tar and in a zip', async (context) => {
  const folder = tempFolder();
  writeFeatureFolder(join(folder, 'all/m'));
  python(context)(
    `
    import gzip, os, shutil
    noise = os.urandom(6 << 20)
    for name, content in {"a.bin": noise, "b.bin.gz": gzip.compress(noise, 1), "z.bin.gz": gzip.compress(noise, 1)}.items():
        open(f"{args}/all/{name}", "wb").write(content)
    for packing in ["zip", "tar"]:
        shutil.make_archive(f"{args}/all", packing, f"{args}/all")
    `,
    folder,
  );
  for (const path of [join(folder, 'all.tar'), join(folder, 'all.zip')]) {
    expect((await build(path)).count).toBe(5);
    expect(await runOperation('inspect', { path })).toMatchObject({ kind: 'features', count: 5 });
  }
});

test.each(['gone.npz', 'gone.tsv'])('the dangling link %s is a bad item, in a folder and in a tar', async (name) => {
  const { folder, packed } = featureFolder();
  symlinkSync('nowhere', join(folder, name));
  for (const source of [folder, packed()]) {
    expect((await failureOf(build(source))).message).toContain(name);
    const { count, skipped } = await build(source, { skipBad: true });
    expect([count, skipped.length]).toEqual([2, 1]);
  }
});

test('a dangling link that may have been a folder of features is warned of', async () => {
  const { folder } = featureFolder();
  symlinkSync('nowhere', join(folder, 'shard2'));
  expect((await build(folder)).warnings).toContain('shard2');
});

const random = new Random(1);
/** Positive float16s from 1/8 to 4, as bits and as numbers. */
const halves = Uint16Array.from({ length: 32 }, () => 0x3000 + Math.floor(random.fraction() * 0x1400));
const values = Array.from(halves, (bits) => 2 ** ((bits >> 10) - 15) * (1 + (bits & 1023) / 1024));
const corners = [0, 0, 32, 32, 16, 16, 64, 64];

function tsvOf(boxes, features) {
  const path = join(tempFolder(), 'features.tsv');
  const base64 = (array) => Buffer.from(array.buffer).toString('base64');
  writeFileSync(path, `a\t64\t64\t2\t${base64(boxes)}\t${base64(features)}\n`);
  return path;
}

test("a TSV's float64 boxes are told by their length, and twice as many float32 boxes are not", async () => {
  const features = Float32Array.from(values);
  const { records, warnings } = await build(tsvOf(Float64Array.from(corners), features));
  expect(records['a.npz']).toEqual({
    norm_bb: [0, 0, 0.5, 0.5, 0.5, 0.5, 0.25, 0.25, 1, 1, 0.75, 0.75],
    features: values,
  });
  expect(warnings).toBe('');
  const doubled = tsvOf(Float32Array.from([...corners, ...corners]), features);
  expect((await failureOf(build(doubled))).message).toContain('the box count is 2, but the data is for 4');
});

test.each([
  ['float16', halves],
  ['float64', Float64Array.from(values, (value) => value + 1e-9 / 3)],
])("a TSV's %s features are warned of, and read with --feature-type", async (featureType, features) => {
  const source = tsvOf(Float32Array.from(corners), features);
  const unaided = await build(source).then(
    ({ warnings }) => warnings,
    (error) => error.message,
  );
  expect(unaided).toMatch(/--feature-type|float16/);
  const { records, warnings } = await build(source, { featureType });
  expect([records['a.npz'].features, warnings]).toEqual([values, '']);
});

test('--feature-type is refused where the files state their types', async () => {
  expect(await failureOf(build(featureFolder().folder, { featureType: 'float16' }))).toMatchObject({ code: 'usage' });
});

test('--annotations of other images are refused, and are said to do nothing for ready records', async () => {
  const annotations = [join(tempFolder(), 'instances.json')];
  writeFileSync(annotations[0], JSON.stringify({ images: [{ id: 1, file_name: 'b.jpg', width: 9, height: 9 }] }));
  const source = tsvOf(Float32Array.from(corners), Float32Array.from(values));
  expect((await failureOf(build(source, { annotations }))).message).toContain('has none of these images');
  expect((await build(featureFolder().folder, { annotations })).warnings).toContain('has no effect');
});
