import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cachePathOf } from '../../../core/data/images/confidence-cache.ts';
import { toFloat16 } from '../../../core/formats/arrays/array-values.ts';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { boxwood } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { featureArrays, floats, makeImageDb, writeFeatureFolder, writeNpz } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';

const explore = (source, options = {}) => runOperation('images thresholds', { source, threads: 1, ...options });
const build = (source, options = {}) =>
  runOperation('images build', { sources: [source], out: tempFolder(), threads: 1, ...options });

const RULES = [{}, { confTh: 0.3, minBb: 0 }, { confTh: 0.1, minBb: 5, maxBb: 15 }, { numBb: 12 }, { keepAll: true }];

async function expectLikeBuilds(source) {
  for (const rule of RULES) {
    for (const compress of [false, true]) {
      const [preview, built] = [
        await explore(source, { ...rule, compress }),
        await build(source, { ...rule, compress }),
      ];
      expect(preview).toMatchObject({
        histogram: built.boxes,
        meanBoxes: built.boxes.mean,
        count: built.count,
        variant: built.variant,
      });
      expect(Math.abs(preview.bytes / built.bytes - 1)).toBeLessThan(0.05);
    }
  }
}

test('counts equal those of a build at every precision, and sizes are within 5%', async () => {
  const folder = tempFolder();
  for (let id = 0; id < 45; id++) {
    // Unsorted, and on both sides of the thresholds by less than float16 can tell.
    const values = Array.from(
      { length: 4 + (id % 20) },
      (_, row) => [0.05, 0.2, 0.20001, 0.300048828125, 0.3, 0.9, 0.1][(row * id + row) % 7],
    );
    const single = floats([values.length], values);
    const conf = [toFloat16(single), single, ndarray('float64', single.shape, Float64Array.from(values))][id % 3];
    writeNpz(join(folder, `a${id}.npz`), { ...featureArrays({ seed: id, rows: values.length, dim: 1024 }), conf });
  }
  await expectLikeBuilds(folder);
  await expectLikeBuilds((await build(folder)).root);
});

test('a real TSV is previewed as it builds', (context) => expectLikeBuilds(realData(context, 'lxmert-tsv-coco10')));

test('the shares at the limits are given, and a cut variant says what it cannot show', async () => {
  const { root } = await makeImageDb(tempFolder());
  expect(await explore(root, { maxBb: 13 })).toMatchObject({ shareAtMin: 0.4, shareAtMax: 0.2, limitedBy: undefined });
  expect((await explore(root, { confTh: 0.1 })).limitedBy).toContain('was cut (confidence above 0.2');
});

test('one pass serves other rules and other processes until the source changes, and leaves the source alone', async () => {
  const folder = tempFolder();
  const [key] = writeFeatureFolder(folder);
  const before = snapshot(folder);
  const cachePath = cachePathOf(JSON.stringify([folder, [], undefined, []]));
  onTestFinished(() => rmSync(cachePath, { force: true }));
  const elsewhere = () => JSON.parse(boxwood(['images', 'thresholds', folder, '--json']).stdout);
  const first = await explore(folder);
  expect([first.cached, (await explore(folder, { confTh: 0.5 })).cached]).toEqual([false, true]);
  expect(elsewhere()).toMatchObject({ cached: true, histogram: first.histogram, bytes: first.bytes });
  expect(snapshot(folder)).toEqual(before);

  writeFileSync(cachePath, readFileSync(cachePath).subarray(0, 100));
  expect(elsewhere()).toMatchObject({ cached: false, histogram: first.histogram });
  writeNpz(join(folder, key), featureArrays({ confident: 19 }));
  expect(await explore(folder)).toMatchObject({ cached: false, histogram: { max: 19 } });
  writeNpz(join(folder, 'new.npz'), featureArrays());
  expect(await explore(folder)).toMatchObject({ cached: false, count: 6 });
});

test('bad images and missing confidences count as in a build, from the cache too', async () => {
  const folder = tempFolder();
  writeFeatureFolder(folder);
  const { conf: _conf, ...unscored } = featureArrays();
  writeNpz(join(folder, 'unscored.npz'), unscored);
  expect((await failureOf(explore(folder))).message).toContain('--num-bb 20');
  expect((await explore(folder, { numBb: 20 })).count).toBe(6);
  expect((await failureOf(explore(folder))).message).toContain('--num-bb 20');
  writeFileSync(join(folder, 'empty.npz'), '');
  expect(await explore(folder, { skipBad: true })).toMatchObject({
    count: 5,
    skipped: [{ item: join(folder, 'empty.npz') }],
  });
  expect((await failureOf(explore(folder, { numBb: 20 }))).message).toContain('empty.npz: the file is empty');
});

test('plain and compressed are compared on a sample', async () => {
  const folder = tempFolder();
  writeFeatureFolder(folder, { count: 20, dim: 512 });
  const { count, plain, compressed, sizeRatio } = await runOperation('images compression', {
    source: folder,
    sample: 15,
    numBb: 10,
    threads: 1,
  });
  expect(count).toBe(15);
  expect(plain.bytesPerImage - 10 * (512 + 6 + 1) * 2).toSatisfy((overhead) => overhead > 0 && overhead < 300);
  expect(sizeRatio).toSatisfy((ratio) => ratio > 0.4 && ratio < 0.8);
  expect(Math.min(plain.imagesPerSecond, compressed.imagesPerSecond)).toBeGreaterThan(0);
});
