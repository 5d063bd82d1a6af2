// Image and text DBs as Examples.
import type { BadItems } from '../../../base/bad-items.ts';
import { checkpoint, type Context } from '../../../base/context.ts';
import { batchesOf } from '../../../base/threads/pool.ts';
import { ImageDb } from '../../../data/images/image-db.ts';
import { rowCount } from '../../../data/images/record.ts';
import { isTextDb, TextDb } from '../../../data/text/text-db.ts';
import type { VariantChoice } from '../../../data/variant-choice.ts';
import { toFloat32, valuesOf } from '../../../formats/arrays/array-values.ts';
import { isFloat } from '../../../formats/arrays/ndarray.ts';
import type { Example, FeatureValues } from '../../../formats/tfrecord/tf-example.ts';

const RECORDS_PER_CHUNK = 64;

type Features = [string, FeatureValues][];

export async function* examplesOfDatabase(
  path: string,
  choice: VariantChoice,
  bad: BadItems,
  context: Context,
): AsyncGenerator<Example[]> {
  const db = isTextDb(path) ? new TextDb(path) : new ImageDb(path, choice);
  try {
    const keys = db instanceof TextDb ? db.ids : db.keys();
    const exampleOf = (key: string): Example => ({
      features: new Map(db instanceof TextDb ? textFeatures(db, key) : imageFeatures(db, key)),
    });
    let done = 0;
    for (const batch of batchesOf(keys, RECORDS_PER_CHUNK)) {
      await checkpoint(context);
      yield batch.flatMap((key) => bad.attempt({ path: db.path, key }, () => exampleOf(key)) ?? []);
      context.progress({ stage: 'Writing', done: (done += batch.length), total: keys.length, unit: 'records' });
    }
  } finally {
    db.close();
  }
}

/** Each array is flat, since a feature has no shape. */
function imageFeatures(db: ImageDb, key: string): Features {
  const record = db.read(key);
  const arrays: Features = Array.from(record, ([name, array]) => [
    name,
    isFloat(array.dtype) ? toFloat32(array) : BigInt64Array.from(valuesOf(array) as ArrayLike<number | bigint>, BigInt),
  ]);
  return [['key', [Buffer.from(key)]], ['num_boxes', BigInt64Array.of(BigInt(rowCount(record)))], ...arrays];
}

function textFeatures(db: TextDb, id: string): Features {
  return [...Object.entries(db.read(id)).flatMap(([name, value]) => flattened(name, value)), ['id', [Buffer.from(id)]]];
}

/** A map becomes features named `outer/inner`. A list that is neither all numbers nor all text becomes JSON. */
function flattened(name: string, value: unknown): Features {
  if (value === null) return [[name, null]];
  if (typeof value === 'object' && !Array.isArray(value)) {
    return Object.entries(value).flatMap(([inner, item]) => flattened(`${name}/${inner}`, item));
  }
  const items: unknown[] = Array.isArray(value) ? value : [value];
  if (!items.every((item) => typeof item === 'number' || typeof item === 'boolean')) {
    return [[name, items.map((item) => Buffer.from(typeof item === 'string' ? item : JSON.stringify(item)))]];
  }
  // Scores may all be 1.0, and a feature must have one kind in every record.
  const areFloats = /(^|\/)(scores|bbox)$/.test(name) || !items.map(Number).every(Number.isSafeInteger);
  if (items.length === 0) return [[name, null]];
  return [[name, areFloats ? Float32Array.from(items, Number) : BigInt64Array.from(items, BigInt)]];
}
