// Which of an index's vectors belong to a text DB, an image DB or a store.
import type { Context } from '../../base/context.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { KeyFinder } from '../../data/images/key-finder.ts';
import { splitRegionId } from '../../data/images/region-id.ts';
import { hitMetadata } from '../../data/indexes/hit-metadata.ts';
import type { Belongs } from '../../data/indexes/subset.ts';
import type { VectorIndex } from '../../data/indexes/vector-index.ts';
import { IMAGE_FILE } from '../../data/text/sources/columns.ts';
import { isStore, VectorStore } from '../../data/vectors/store/vector-store.ts';
import { imagesOf, withDatabases } from '../selection/collection.ts';

const ROWS_SAMPLED = 100;

/** A text that names no image is stored with its own id or row as one. Other numbers are images', as in COCO. */
function namesRowsAsImages(path: string): boolean {
  if (!isStore(path)) return false;
  const store = new VectorStore(path);
  const [ids, rows] = [store.ids(0, ROWS_SAMPLED), store.metadata?.slice(0, ROWS_SAMPLED)];
  return rows?.every(({ image }, row) => image === String(ids[row]).split('#')[0] || image === String(row)) ?? false;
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
    let finder: KeyFinder | undefined;
    const hasImage = (name: unknown, mayBeNumber = false): boolean => {
      finder ??= new KeyFinder(imagesOf(db), db instanceof ImageDb ? (key) => db.nameOf(key) : undefined);
      // A bare number is more often a row's than an image's.
      return typeof name === 'string' && (mayBeNumber || !/^\d+$/.test(name)) && finder.find(name).length === 1;
    };
    const pool = provenance?.options.pool;
    if (pool) return work((id) => hasImage(pool === 'regions' ? splitRegionId(id).key : id));
    if (!(db instanceof ImageDb))
      return work((id) => Boolean(db.lmdb.find(id)) || (IMAGE_FILE.test(id) && !/#\d+$/.test(id) && hasImage(id)));
    const stored = hitMetadata(provenance, { ...context, warn() {} }, idTable);
    const hasNumbers = !provenance?.sources.some(namesRowsAsImages);
    return work((id, label) => {
      const named = stored.of(id, label)?.image;
      const images = [named ?? id].flat();
      return images.length > 0 && images.every((name) => hasImage(name, hasNumbers && named !== undefined));
    });
  });
}
