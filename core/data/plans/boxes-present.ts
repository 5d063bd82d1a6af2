// The boxes that images really have, where a fixed count or a threshold's minimum claims more.
import { eachRow, RowMap } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { evenSample, RECORDS_PER_STEP, rowsInDoubt } from '../images/describe.ts';
import type { ImageDb } from '../images/image-db.ts';

const known = new WeakMap<ImageDb, RowMap>();

/**
 * The rows of the images with fewer boxes than `nbb` says, and their counts. Each count means reading a record, so a large
 * DB whose sample shows no such image is taken to have none. That can only make a batch smaller than it might be.
 */
export async function shortImages(db: ImageDb, context: Context): Promise<RowMap> {
  let short = known.get(db);
  if (short) return short;
  const doubtful = await rowsInDoubt(db, context);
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
    const [short, listing] = [await shortImages(db, context), await db.readListing(context)];
    const count = (row: number): number => (most = Math.max(most, short.get(row) ?? db.nbbAt(listing, row)));
    await eachRow(listing.count, context, count, RECORDS_PER_STEP);
  }
  return most;
}

async function countShort(db: ImageDb, rows: Uint32Array, context: Context): Promise<RowMap> {
  const [short, listing] = [new RowMap(), await db.readListing(context)];
  const count = (done: number): void => {
    context.progress({ stage: 'Counting boxes', done, total: rows.length, unit: 'images' });
    const boxes = db.boxesPresent(listing.keys.at(rows[done]));
    if (boxes < db.nbbAt(listing, rows[done])) short.set(rows[done], boxes);
  };
  await eachRow(rows.length, context, count, RECORDS_PER_STEP);
  return short;
}
