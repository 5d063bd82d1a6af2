// The boxes that images really have, where a fixed count or a threshold's minimum claims more.
import { checkpoint, type Context } from '../../base/context.ts';
import { evenSample, keysInDoubt } from '../images/describe.ts';
import type { ImageDb } from '../images/image-db.ts';

const known = new WeakMap<ImageDb, Map<string, number>>();

/**
 * The images with fewer boxes than `nbb` says, and their counts. Each count means reading a record, so a large DB
 * whose sample shows no such image is taken to have none. That can only make a batch smaller than it might be.
 */
export async function shortImages(db: ImageDb, context: Context): Promise<Map<string, number>> {
  let short = known.get(db);
  if (short) return short;
  const doubtful = keysInDoubt(db);
  const sample = evenSample(db, doubtful);
  short = await countShort(db, sample, context);
  if (short.size > 0 && sample.length < doubtful.length) short = await countShort(db, doubtful, context);
  known.set(db, short);
  return short;
}

/** The boxes of the fullest image in any of the DBs. */
export async function mostBoxes(dbs: ImageDb[], context: Context): Promise<number> {
  let most = 0;
  for (const db of dbs) {
    const short = await shortImages(db, context);
    for (const key of db.keys()) {
      await checkpoint(context);
      most = Math.max(most, short.get(key) ?? db.nbb(key));
    }
  }
  return most;
}

async function countShort(db: ImageDb, keys: string[], context: Context): Promise<Map<string, number>> {
  const short = new Map<string, number>();
  for (const [done, key] of keys.entries()) {
    await checkpoint(context);
    context.progress({ stage: 'Counting boxes', done, total: keys.length, unit: 'images' });
    const boxes = db.boxesPresent(key);
    if (boxes < db.nbb(key)) short.set(key, boxes);
  }
  return short;
}
