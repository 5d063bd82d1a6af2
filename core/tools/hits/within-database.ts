// Which of an index's vectors belong to a text DB, an image DB or a store.
import { Column, eachRow } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { findKeys, indexNames, ownKey } from '../../data/images/key-finder.ts';
import type { NameIndex } from '../../data/images/name-index.ts';
import { splitRegionId } from '../../data/images/region-id.ts';
import { hitMetadata } from '../../data/indexes/hit-metadata.ts';
import type { Belongs } from '../../data/indexes/subset.ts';
import type { VectorIndex } from '../../data/indexes/vector-index.ts';
import { IMAGE_FILE } from '../../data/text/sources/columns.ts';
import { isStore, VectorStore } from '../../data/vectors/store/vector-store.ts';
import type { KeyTable } from '../../formats/text/key-table.ts';
import { imagesOfRows, keyTableOf, rowsWhere, withDatabases, type Database } from '../selection/collection.ts';

const ROWS_SAMPLED = 100;

/** A text that names no image is stored with its own id or row as one. Other numbers are images', as in COCO. */
function namesRowsAsImages(path: string): boolean {
  if (!isStore(path)) return false;
  const store = new VectorStore(path);
  const [ids, rows] = [store.ids(0, ROWS_SAMPLED), store.metadata?.slice(0, ROWS_SAMPLED)];
  return rows?.every(({ image }, row) => image === String(ids[row]).split('#')[0] || image === String(row)) ?? false;
}

/** The images that a DB holds or uses: the rows of `keys` that pass `isHeld`. */
async function heldImages(
  db: Database,
  context: Context,
): Promise<{ keys: KeyTable; isHeld: (row: number) => boolean }> {
  if (db instanceof ImageDb) {
    const keys = await keyTableOf(db, context);
    // A key that is listed twice is one image.
    return { keys, isHeld: (row) => keys.indexOf(keys.at(row)) === row };
  }
  const [images, isUsed] = [await imagesOfRows(db, context), new Column()];
  const use = (image: number): void => isUsed.set(image, 1);
  await eachRow(images.uses.length, context, (row) => images.each(row, use));
  return { keys: images.table.keys, isHeld: (row) => isUsed.get(row) > 0 };
}

/** Whether a name stands for just one of a DB's images. They are read when first needed, and likewise their names. */
function imageTest(db: Database, context: Context): (name: string) => Promise<boolean> {
  const nameOf = (key: string): string => (db instanceof ImageDb ? db.nameOf(key) : key);
  let held: ReturnType<typeof heldImages> | undefined;
  let names: NameIndex | undefined;
  return async (name) => {
    const { keys, isHeld } = await (held ??= heldImages(db, context));
    const isKey = (key: string): boolean => {
      const row = keys.indexOf(key);
      return row >= 0 && isHeld(row);
    };
    if (ownKey(name, isKey)) return true;
    const index = (names ??= await indexNames(keys, await rowsWhere(keys.count, context, isHeld), nameOf, context));
    return findKeys(name, undefined, isKey, () => index).length === 1;
  };
}

/** A text belongs to a text DB by its id, and to an image DB by its images. An image belongs to any DB that has or uses it. */
export async function withMembership<T>(
  path: string,
  index: VectorIndex,
  context: Context,
  work: (belongs: Belongs) => Promise<T>,
): Promise<T> {
  if (isStore(path)) {
    const store = new VectorStore(path);
    await store.prepare(context);
    return work((id) => store.findRow(id) !== undefined);
  }
  return withDatabases({}, (open) => {
    const db = open(path);
    const { provenance, idTable } = index;
    const isImage = imageTest(db, context);
    // A bare number is more often a row's than an image's.
    const hasImage = (name: unknown, mayBeNumber = false): boolean | Promise<boolean> =>
      typeof name === 'string' && (mayBeNumber || !/^\d+$/.test(name)) && isImage(name);
    const pool = provenance?.options.pool;
    if (pool) return work((id) => hasImage(pool === 'regions' ? splitRegionId(id).key : id));
    if (!(db instanceof ImageDb))
      return work((id) => Boolean(db.lmdb.find(id)) || (IMAGE_FILE.test(id) && !/#\d+$/.test(id) && hasImage(id)));
    const stored = hitMetadata(provenance, { ...context, warn() {} }, idTable);
    const hasNumbers = !provenance?.sources.some(namesRowsAsImages);
    return work(async (id, label) => {
      const named = stored.of(id, label)?.image;
      const images = [named ?? id].flat();
      for (const name of images) if (!(await hasImage(name, hasNumbers && named !== undefined))) return false;
      return images.length > 0;
    });
  });
}
