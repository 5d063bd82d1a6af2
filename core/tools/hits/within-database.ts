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
    const hasImage = (name: unknown): boolean => {
      finder ??= new KeyFinder(imagesOf(db), db instanceof ImageDb ? (key) => db.nameOf(key) : undefined);
      // A bare number is more often a row's than an image's.
      return typeof name === 'string' && !/^\d+$/.test(name) && finder.find(name).length === 1;
    };
    const pool = provenance?.options.pool;
    if (pool) return work((id) => hasImage(pool === 'regions' ? splitRegionId(id).key : id));
    if (!(db instanceof ImageDb))
      return work((id) => Boolean(db.lmdb.find(id)) || (IMAGE_FILE.test(id) && !/#\d+$/.test(id) && hasImage(id)));
    const stored = hitMetadata(provenance, { ...context, warn() {} }, idTable);
    return work((id, label) => {
      const images = [stored.of(id, label)?.image ?? id].flat();
      return images.length > 0 && images.every(hasImage);
    });
  });
}
