// The LMDBs that can be a source: an image DB, and any other with an image's fields in each record, such as MMF's.
import { closingSync } from '../../../base/closing.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { asList, textOf } from '../../../formats/bags/bag.ts';
import { readContainer } from '../../../formats/bags/containers.ts';
import { memorySource } from '../../../formats/bytes/byte-source.ts';
import { decodePickle, isPickle } from '../../../formats/python/pickle.ts';
import { isLmdbHead, lmdbDataFile, withLmdb, type LmdbReader } from '../../../storage/lmdb/lmdb-reader.ts';
import { ImageDb } from '../image-db.ts';
import { locateImageDb } from '../locate.ts';
import { readNbbFile } from '../nbb-file.ts';
import { decodeImageRecord } from '../record.ts';
import { isImage, regionsOfFields } from './named-fields.ts';
import { listedItems, type FeatureFormat, type ItemReader, type PendingImage, type SourceItem } from './source.ts';

/** MMF's pickled list of the keys, which gives their order. */
const KEYS_ENTRY = 'keys';
/** Entries in which writers describe the LMDB itself. */
const BOOKKEEPING = /^(__\w+__|keys|length|num[-_]samples)$/;
const RECORDS_TRIED = 8;

interface LmdbImage {
  key: string;
  nbb?: number;
  fullName?: string;
}

interface LmdbItem extends SourceItem {
  path: string;
  images: LmdbImage[];
}

export const lmdbFormat: FeatureFormat<LmdbItem> = {
  name: 'lmdb',
  matches: ({ path, head }) => isLmdbHead(head) && isFeatureLmdb(path),
  filesRead: ({ path }) => [lmdbDataFile(path)],
  isIndexed: true,
  mayBeUntyped: true,
  items: ({ path }) =>
    withLmdb(path, (lmdb) => {
      const listed = listedKeys(lmdb);
      const title = listed ? 'LMDB of pickles (MMF)' : 'LMDB without a "keys" entry';
      const images = (listed ?? [...recordKeys(lmdb)]).map((key) => ({ key }));
      return listedItems(images, { format: 'lmdb', title, path });
    }),
  reader: (featureType) => recordReader((bytes) => regionsOfFields(readContainer(memorySource(bytes)), featureType)),
};

export const imageDbFormat: FeatureFormat<LmdbItem> = {
  name: 'image-db',
  holdsFeatures: () => false,
  filesRead: ({ path }) => [lmdbDataFile(path), locateImageDb(path).nbbFile],
  isIndexed: true,
  items: ({ path }) =>
    closingSync(new ImageDb(path), (db) => {
      const counts = db.location.nbbFile ? readNbbFile(db.location.nbbFile) : undefined;
      const images = db.keys().map((key) => ({ key, nbb: counts?.get(key), fullName: db.nameOf(key) }));
      return listedItems(images, { format: 'image-db', title: 'image DB', path });
    }),
  reader: () => recordReader((bytes, { nbb }) => ({ record: decodeImageRecord(bytes), nbb })),
};

export function isFeatureLmdb(path: string): boolean {
  return withLmdb(path, (lmdb) => {
    const holdsImage = (key: string): boolean => {
      try {
        return isImage(readContainer(memorySource(lmdb.get(key) ?? Buffer.alloc(0))));
      } catch (error) {
        if (error instanceof BoxwoodError) return false;
        throw error;
      }
    };
    return isPickle(lmdb.get(KEYS_ENTRY) ?? Buffer.alloc(0)) || recordKeys(lmdb).take(RECORDS_TRIED).some(holdsImage);
  });
}

function listedKeys(lmdb: LmdbReader): string[] | undefined {
  const entry = lmdb.get(KEYS_ENTRY);
  if (!entry || !isPickle(entry)) return undefined;
  const keys = asList(decodePickle(entry));
  if (keys) return keys.map(textOf);
  throw new BoxwoodError('corrupt', 'this must be a pickled list', { key: KEYS_ENTRY });
}

function* recordKeys(lmdb: LmdbReader): Generator<string> {
  for (const { key } of lmdb.entries()) if (!BOOKKEEPING.test(key.toString())) yield key.toString();
}

function recordReader(
  decodeRecord: (bytes: Buffer, image: LmdbImage) => ReturnType<PendingImage['decode']>,
): ItemReader<LmdbItem> {
  return ({ path, images }, visit) =>
    withLmdb(path, (lmdb) => {
      for (const image of images) {
        const { key, fullName } = image;
        const decode: PendingImage['decode'] = () => {
          const bytes = lmdb.get(key);
          if (!bytes) throw new BoxwoodError('unknown-key', 'the list of keys has it, but there is no such record');
          return decodeRecord(bytes, image);
        };
        visit({ name: key, fullName, place: { path, key }, decode, ownsBuffers: true });
      }
      return 0;
    });
}
