// The two LMDBs that can be a source: MMF's, of pickled dicts, and an image DB.
import { BoxwoodError } from '../../../base/errors.ts';
import { decodePickle, isPickle } from '../../../formats/python/pickle.ts';
import { withLmdb } from '../../../storage/lmdb/lmdb-reader.ts';
import { ImageDb } from '../image-db.ts';
import { readNbbFile } from '../nbb-file.ts';
import { decodeImageRecord } from '../record.ts';
import { asDict, regionsOfFields } from './named-fields.ts';
import {
  IMAGES_PER_ITEM,
  type ItemReader,
  type ReadyRecord,
  type Regions,
  type SourceFile,
  type SourceItem,
} from './source.ts';

const MMF_KEYS_ENTRY = 'keys';

export interface LmdbItem extends SourceItem {
  format: 'lmdb';
  path: string;
  isImageDb: boolean;
  images: { key: string; nbb?: number; fullName?: string }[];
}

export function isMmfLmdb(path: string): boolean {
  return withLmdb(path, (lmdb) => isPickle(lmdb.get(MMF_KEYS_ENTRY) ?? Buffer.alloc(0)));
}

export function* lmdbItems({ format, path }: SourceFile): Generator<LmdbItem> {
  const isImageDb = format === 'image-db';
  const title = isImageDb ? 'image DB' : 'LMDB of pickles (MMF)';
  const images = isImageDb ? imageDbEntries(path) : mmfEntries(path);
  for (let start = 0; start < images.length; start += IMAGES_PER_ITEM) {
    const some = images.slice(start, start + IMAGES_PER_ITEM);
    yield {
      format: 'lmdb',
      title,
      path,
      isImageDb,
      images: some,
      count: some.length,
      through: (start + some.length) / images.length,
    };
  }
}

function imageDbEntries(path: string): LmdbItem['images'] {
  const db = new ImageDb(path);
  try {
    const counts = db.location.nbbFile ? readNbbFile(db.location.nbbFile) : undefined;
    return db.keys().map((key) => ({ key, nbb: counts?.get(key), fullName: db.nameOf(key) }));
  } finally {
    db.close();
  }
}

function mmfEntries(path: string): LmdbItem['images'] {
  return withLmdb(path, (lmdb) => {
    const keys = decodePickle(lmdb.get(MMF_KEYS_ENTRY) as Buffer);
    if (!Array.isArray(keys))
      throw new BoxwoodError('corrupt', 'this must be a pickled list', { path, key: MMF_KEYS_ENTRY });
    return keys.map((key) => ({ key: String(key instanceof Uint8Array ? Buffer.from(key) : key) }));
  });
}

export const readLmdb: ItemReader<LmdbItem> = ({ path, isImageDb, images }, visit) =>
  withLmdb(path, (lmdb) => {
    for (const { key, nbb, fullName } of images) {
      const decode = (): Regions | ReadyRecord => {
        const bytes = lmdb.get(key);
        if (!bytes) throw new BoxwoodError('unknown-key', 'the list of keys has it, but there is no such record');
        return isImageDb ? { record: decodeImageRecord(bytes), nbb } : regionsOfFields(asDict(decodePickle(bytes)));
      };
      visit({ name: key, fullName, place: { path, key }, decode });
    }
    return 0;
  });
