// Small feature files and image DBs for tests.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../core/base/random.ts';
import { imageKey } from '../../core/data/images/image-names.ts';
import { ndarray } from '../../core/formats/arrays/ndarray.ts';
import { encodeNpz } from '../../core/formats/arrays/npz.ts';
import { runOperation } from '../../core/operations/run.ts';

export function floats(shape, values) {
  return ndarray('float32', shape, Float32Array.from(values));
}

/** `rows` boxes in descending confidence, of which the first `confident` lie above 0.2. */
export function featureArrays({ seed = 1, rows = 20, dim = 16, confident = 12 } = {}) {
  const random = new Random(seed);
  const box = () => {
    const [x, y, w, h] = Array.from({ length: 4 }, () => 0.01 + random.fraction() * 0.48);
    return [x, y, x + w, y + h, w, h];
  };
  const conf = Array.from({ length: rows }, (_, row) => (row < confident ? 0.9 - row * 0.005 : 0.15 - row * 0.001));
  return {
    norm_bb: floats([rows, 6], Array.from({ length: rows }, box).flat()),
    features: floats(
      [rows, dim],
      Array.from({ length: rows * dim }, () => Math.max(0, random.normal())),
    ),
    conf: floats([rows, 1], conf),
  };
}

export function writeNpz(path, arrays) {
  writeFileSync(path, encodeNpz(Object.entries(arrays), true));
  return path;
}

/** Images with ids 1 to `count`. Image `id` has 8 + id % 12 confident boxes. Returns their keys. */
export function writeFeatureFolder(folder, { count = 5, prefix = 'coco_train2014', ...options } = {}) {
  mkdirSync(folder, { recursive: true });
  return Array.from({ length: count }, (_, index) => {
    const id = index + 1;
    const key = imageKey(prefix, id);
    writeNpz(join(folder, key), featureArrays({ seed: id, confident: 8 + (id % 12), ...options }));
    return key;
  });
}

/** Builds `folder/img_db` from `folder/npz`. */
export async function makeImageDb(folder, features = {}, build = {}) {
  const keys = writeFeatureFolder(join(folder, 'npz'), features);
  const input = { sources: [join(folder, 'npz')], out: join(folder, 'img_db'), threads: 1, ...build };
  return { ...(await runOperation('images build', input)), keys };
}
