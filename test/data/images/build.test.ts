import { mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { countBoxes } from '../../../core/data/images/box-rule.ts';
import { ImageDb } from '../../../core/data/images/image-db.ts';
import { toFloat16, toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { encodeNpz } from '../../../core/formats/arrays/npz.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { resolveProvenance } from '../../../core/storage/provenance.ts';
import { failureOf } from '../../support/errors.ts';
import { featureArrays, floats, makeImageDb, writeFeatureFolder, writeNpz } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';

const NBB = 'nbb_th0.2_max100_min10.json';
const build = (sources, out, options = {}, context = undefined) =>
  runOperation('images build', { sources: [sources].flat(), out, threads: 1, ...options }, context);
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

test('the link to a folder of npz sees one changed value in the middle of a file of the same size', async () => {
  const [source, arrays] = [tempFolder(), featureArrays({ dim: 256 })];
  const save = (id) => writeFileSync(join(source, `${id}.npz`), encodeNpz(Object.entries(arrays), false));
  for (let id = 0; id < 1024; id++) save(id);
  const { path } = await build(source, tempFolder());
  const state = () => resolveProvenance(path).links.follow(source).state;
  save(500);
  expect(state()).toBe('found');
  arrays.features.bytes[10_000] ^= 1;
  save(500);
  expect(state()).toBe('changed');
});

test("real features give the records of UNITER's converter", async (context) => {
  const source = realData(context, 'reference-imgdb/npz/coco_train2014');
  const reference = realData(context, 'reference-imgdb/img_db/coco_train2014');
  const out = tempFolder();
  await build(source, out);
  await build(source, out, { compress: true });
  const comparison = python(context)(
    `
    from uniter_images import *
    ours, theirs = (raw_entries(f"{root}/feat_th0.2_max100_min10") for root in args)
    keys = [sorted(json.loads(entries.pop("__keys__"))) for entries in (ours, theirs)]
    packed, expected = (read_records(f"{root}/feat_th0.2_max100_min10_compressed") for root in args)
    for record in expected.values():
        del record["allow_pickle"]
    result = [len(ours), ours == theirs, keys[0] == keys[1], [same_arrays(packed[key], expected[key]) for key in keys[1]]]
    `,
    [out, reference],
  );
  expect(comparison).toEqual([11, true, true, Array(11).fill(true)]);
  expect(readJson(join(out, NBB))).toEqual(readJson(join(reference, NBB)));
});

test.for([false, true])(
  'files that NumPy wrote give what NumPy computes (compressed: %s)',
  async (compress, context) => {
    const folder = tempFolder();
    const run = python(context);
    run(
      `
    import numpy as np, os
    os.mkdir(f"{args}/npz")
    rng = np.random.default_rng(0)
    for i in range(40):
        n, dtype = int(rng.integers(3, 60)), [np.float16, np.float32, np.float64][i % 3]
        conf = np.sort(rng.random(n) ** 2)[::-1].astype(dtype)
        (np.savez if i % 2 else np.savez_compressed)(
            f"{args}/npz/Ünï_{i}.npz", norm_bb=rng.random((n, 6)).astype(dtype),
            features=np.asfortranarray(rng.normal(size=(n, 33)).astype(dtype)),
            conf=conf if i % 4 else conf[:, None], labels=rng.integers(0, 1600, n))
    `,
      folder,
    );
    const { path } = await build(join(folder, 'npz'), join(folder, 'db'), {
      compress,
      confTh: 0.3,
      minBb: 5,
      maxBb: 20,
      threads: 2,
    });
    const { same, nbb } = run(
      `
    from uniter_images import *
    records = read_records(args["path"])
    expected = {key: convert(f"{args['folder']}/npz/{key}", 0.3, 5, 20) for key in records}
    result = {"same": [same_arrays(records[key], arrays) for key, (_, arrays) in expected.items()],
              "nbb": json.dumps({key: nbb for key, (nbb, _) in expected.items()})}
    `,
      { folder, path },
    );
    expect(same).toEqual(Array(40).fill(true));
    expect(readFileSync(join(folder, 'db/nbb_th0.3_max20_min5.json'), 'utf8')).toBe(nbb);
  },
);

test.each([
  [0.2, 'float32', 0.20001, 1],
  [0.2, 'float16', 0.20001, 0],
  [0.2, 'float32', 0.2, 0],
  [0.3, 'float16', 0.300048828125, 0],
  [0.3, 'float32', 0.300048828125, 1],
])('a threshold of %f is compared in %s: %f counts as %i', (confTh, dtype, value, count) => {
  const conf = dtype === 'float16' ? toFloat16(floats([1], [value])) : floats([1], [value]);
  expect(countBoxes(toNumbers(conf), dtype, { mode: 'threshold', confTh, minBb: 0, maxBb: 9 })).toBe(count);
});

test('variants get the names that the loader derives, and leave each other alone', async () => {
  const folder = tempFolder();
  const { root, path } = await makeImageDb(folder);
  const first = snapshot(path);
  const choices = [
    { compress: true },
    { numBb: 7 },
    { keepAll: true, compress: true },
    { confTh: 0 },
    { confTh: 1e-5, maxBb: 12 },
  ];
  const boxes = [];
  for (const choice of choices) boxes.push((await build(join(folder, 'npz'), root, choice)).boxes.max);
  expect(boxes).toEqual([13, 7, 20, 20, 12]);
  expect(readdirSync(root).sort()).toEqual([
    'all_compressed',
    'feat_numbb7',
    'feat_th0.0_max100_min10',
    'feat_th0.2_max100_min10',
    'feat_th0.2_max100_min10_compressed',
    'feat_th1e-05_max12_min10',
    'nbb_th0.0_max100_min10.json',
    NBB,
    'nbb_th1e-05_max12_min10.json',
  ]);
  expect(snapshot(path)).toEqual(first);
});

test('a twin variant with other images is protected, because the nbb file is shared', async () => {
  const folder = tempFolder();
  const { root } = await makeImageDb(folder);
  const before = snapshot(root);
  writeFeatureFolder(join(folder, 'more'), { count: 6 });
  expect((await failureOf(build(join(folder, 'more'), root, { compress: true, force: true }))).code).toBe(
    'output-conflict',
  );
  expect(snapshot(root)).toEqual(before);
});

test('the thread count does not change the output', async () => {
  const [one, three] = await Promise.all(
    [1, 3].map((threads) => makeImageDb(tempFolder(), { count: 60 }, { threads })),
  );
  expect(snapshot(one.path)['data.mdb']).toBe(snapshot(three.path)['data.mdb']);
});

test('boxes are sorted by confidence before the cut, unless their order is to be kept', async () => {
  const folder = tempFolder();
  const arrays = {
    ...featureArrays({ rows: 4 }),
    conf: floats([4], [0.125, 0.5, 0.75, 0.5]),
    features: floats([4, 1], [0, 1, 2, 3]),
  };
  const source = writeNpz(join(folder, 'a.npz'), arrays);
  const warnings = [];
  const rows = async (keepOrder) => {
    const context = { ...silentContext(), warn: (message) => warnings.push(message) };
    using db = new ImageDb(
      (await build(source, join(folder, `db-${keepOrder}`), { minBb: 1, keepOrder }, context)).path,
    );
    return toNumbers(db.read('a.npz').get('features'));
  };
  expect([await rows(false), await rows(true)]).toEqual([
    [2, 1, 3],
    [0, 1, 2],
  ]);
  expect(warnings).toEqual([expect.stringContaining('1 image were sorted')]);
});

test('a prefix names keys from the ids in file names, and stray files are passed over', async () => {
  const folder = tempFolder();
  mkdirSync(join(folder, 'npz'));
  for (const name of ['42.npz', 'nlvr2_000000000007.npz']) writeNpz(join(folder, 'npz', name), featureArrays());
  for (const name of ['README.txt', '._42.npz']) writeFileSync(join(folder, 'npz', name), 'not features');
  using db = new ImageDb((await build(join(folder, 'npz'), join(folder, 'db'), { prefix: 'vg' })).path);
  expect(db.keys()).toEqual(['vg_000000000042.npz', 'vg_000000000007.npz']);
});

describe('bad input', () => {
  const good = featureArrays();
  const withValue = (value) => ({
    ...good,
    features: floats([20, 16], toNumbers(good.features).with(19 * 16 + 3, value)),
  });
  const without = (name) => Object.fromEntries(Object.entries(good).filter(([field]) => field !== name));
  const cases = [
    ['a truncated file', (path) => truncateSync(writeNpz(path, good), 500), 'truncated'],
    ['an empty file', (path) => writeFileSync(path, ''), 'the file is empty'],
    ['no features', (path) => writeNpz(path, without('features')), 'no "features" array; it has norm_bb, conf'],
    ['no confidences', (path) => writeNpz(path, without('conf')), '--num-bb 20 or --keep-all works'],
    [
      'unequal lengths',
      (path) => writeNpz(path, { ...good, conf: floats([2], [1, 1]) }),
      'float32 [2], but "features" has 20 rows',
    ],
    ['a NaN', (path) => writeNpz(path, withValue(NaN)), 'field "features", row 19: column 3 is NaN'],
    ['an overflow', (path) => writeNpz(path, withValue(70_000)), 'column 3 is 70000, which overflows float16'],
    ['another width', (path) => writeNpz(path, featureArrays({ dim: 8 })), 'it has 8 values for each box'],
  ];

  test.each(cases)('%s is an error that names the file, and changes nothing', async (_name, plant, cause) => {
    const folder = tempFolder();
    const { root } = await makeImageDb(folder);
    const [source, bad] = [join(folder, 'npz'), join(folder, 'npz/zz.npz')];
    plant(bad);
    const before = snapshot(folder);
    for (const out of [root, join(folder, 'new/db')]) {
      const { message } = await failureOf(build(source, out, { force: true }));
      expect(message).toContain(bad);
      expect(message).toContain(cause);
    }
    expect(snapshot(folder)).toEqual(before);
    const { count, skipped } = await build(source, root, { force: true, skipBad: true });
    expect({ count, skipped }).toMatchObject({ count: 5, skipped: [{ reason: expect.stringContaining(cause) }] });
  });

  test('a duplicate key names both files', async () => {
    const folder = tempFolder();
    const [[key]] = ['a', 'b'].map((name) => writeFeatureFolder(join(folder, name)));
    const { message } = await failureOf(build([join(folder, 'a'), join(folder, 'b')], join(folder, 'db')));
    expect(message).toBe(
      `${join(folder, 'b', key)}, key "${key}": duplicate key; ${join(folder, 'a', key)} has it too`,
    );
  });

  test('a key over 511 bytes is refused', async () => {
    const source = writeNpz(join(tempFolder(), '1.npz'), good);
    const error = await failureOf(build(source, join(tempFolder(), 'db'), { prefix: 'p'.repeat(500) }));
    expect(error).toMatchObject({
      code: 'bad-key',
      place: { path: source },
      reason: 'the key has 517 bytes, and LMDB allows 511',
    });
  });

  test('skipping every image is still an error', async () => {
    const source = writeNpz(join(tempFolder(), '1.npz'), without('features'));
    expect((await failureOf(build(source, join(tempFolder(), 'db'), { skipBad: true }))).code).toBe('empty-input');
  });
});
