import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ImageDb } from '../../../core/data/images/image-db.ts';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

/** Runs `code` in a new folder, with the names of feature_containers.py. */
function written(context, code) {
  const folder = tempFolder();
  const result = python(context)(`from feature_containers import *\nos.chdir(args)\n${code}`, folder);
  return { folder, result };
}

const build = (source, options = {}) =>
  runOperation('images build', {
    sources: [source],
    out: tempFolder(),
    keepAll: true,
    prefix: 't',
    threads: 1,
    ...options,
  });

function contentOf(path) {
  using db = new ImageDb(path);
  const arraysOf = (key) =>
    Array.from(db.read(key, ['features', 'norm_bb']), ([name, array]) => [name, toNumbers(array)]);
  return Object.fromEntries(db.keys().map((key) => [key, Object.fromEntries(arraysOf(key))]));
}

test(
  'one set of features gives the same DB from every container, and is described',
  { timeout: 240_000 },
  async (context) => {
    const { folder, result } = written(context, 'result = [write_sets(args), expected(True), expected(False)]');
    const [sources, sorted, unsorted] = result;
    expect(sources).toHaveLength(69);
    for (const name of sources) {
      const [path, hasConfidences] = [join(folder, name), !name.startsWith('oscar')];
      const content = await build(path).then((built) => contentOf(built.path), String);
      expect.soft(content, name).toEqual(hasConfidences ? sorted : unsorted);
      const description = await runOperation('inspect', { path }).catch(String);
      expect.soft(description, name).toMatchObject({ kind: 'features', count: 3, dim: 16, hasConfidences });
    }
  },
);

test('a set whose fields disagree is refused, and so are vectors', async (context) => {
  const { folder } = written(
    context,
    `stacked, joined = columns(padded), columns(np.concatenate)
without = lambda fields, name: {key: value for key, value in fields.items() if key != name}
for name, value in {
    "few-ids": {**stacked, "image_id": np.array([7, 42])},
    "no-ids": without(stacked, "image_id"),
    "few-widths": {**stacked, "image_w": np.array([640, 640])},
    "wrong-counts": {**joined, "num_boxes": np.array([4, 2, 2])},
    "no-counts": without(joined, "num_boxes"),
    "odd-ranges": {**joined, "pos_boxes": np.array([0, 4, 6])},
    "unnamed": list(IMAGES.values()),
    "cut-base64": {"7": with_arrays_as(lambda array: base64.b64encode(array)[:-1], IMAGES[7])},
    "vectors": {str(key): one["features"] / 40 for key, one in IMAGES.items()},
}.items():
    write(f"./{name}.pkl", pickle.dumps(value))`,
  );
  const reasons = {
    'few-ids': 'it has 2 ids, but there are 3 images',
    'no-ids': 'its images have no ids',
    'few-widths': 'its length is 2, but there are 3 images',
    'wrong-counts': 'the box counts add up to 8, but there are 9 rows',
    'no-counts': 'no num_boxes or pos_boxes says where each ends',
    'odd-ranges': 'a start and an end for each image',
    unnamed: 'has no image_id',
    'cut-base64': 'bad base64',
    vectors: 'this pickle file has no region features with boxes; it holds 7, 42, 1003',
  };
  for (const [name, reason] of Object.entries(reasons)) {
    expect.soft((await failureOf(build(join(folder, `${name}.pkl`)))).message).toContain(reason);
  }
});

test('a damaged file among its like is not passed over', async (context) => {
  const { folder } = written(
    context,
    `for key, one in IMAGES.items():
    write(f"each/{key}.pt", torch_file(one))
    write(f"shards/{key}.pkl", pickle.dumps({key: one}))
write("shards/vocabulary.pkl", pickle.dumps({"cat": 1}))`,
  );
  expect((await build(join(folder, 'shards'))).count).toBe(3);
  for (const name of ['each/1003.pt', 'shards/1003.pkl']) {
    truncateSync(join(folder, name), 1);
    expect((await failureOf(build(join(folder, name, '..')))).message).toContain(name);
  }
  expect((await build(join(folder, 'each'), { skipBad: true })).count).toBe(2);
});

test('--feature-type is obeyed for base64 in an LMDB, and refused for arrays', async (context) => {
  const { folder } = written(
    context,
    `one = {**IMAGES[7], "features": IMAGES[7]["features"].astype("f2")}
write_lmdb("text", {7: pickle.dumps(with_arrays_as(base64.b64encode, one))})
write_lmdb("arrays", {7: pickle.dumps(one)})`,
  );
  expect((await build(join(folder, 'text'), { featureType: 'float16' })).dim).toBe(16);
  expect((await failureOf(build(join(folder, 'arrays'), { featureType: 'float16' }))).code).toBe('usage');
});

test('an image DB from before msgpack had a binary type is read', async (context) => {
  const { folder } = written(
    context,
    `record = {"features": np.arange(6, dtype="f2").reshape(2, 3), "norm_bb": np.zeros((2, 6), "f2")}
write_lmdb("feat_numbb2", {"1.npz": OLD_MSGPACK(record), "__keys__": b'["1.npz"]'})`,
  );
  const { record } = await runOperation('inspect', { path: folder, key: '1.npz' });
  expect(record.features).toEqual({ dtype: 'float16', shape: [2, 3], data: [0, 1, 2, 3, 4, 5] });
});

test('an LMDB that is a Git LFS pointer is called one', async () => {
  const path = join(tempFolder(), 'db');
  mkdirSync(path);
  writeFileSync(
    join(path, 'data.mdb'),
    `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`,
  );
  for (const attempt of [() => runOperation('inspect', { path }), () => build(path)]) {
    expect((await failureOf(attempt())).message).toContain('Git LFS pointer');
  }
});
