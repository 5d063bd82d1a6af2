// What an index's ids stand for: images, regions, texts, photos, or rows with metadata.
import { isImageDb } from '../images/locate.ts';
import type { VectorIndex } from '../indexes/vector-index.ts';
import { isFolder } from '../storage/files.ts';
import { OpenCache } from '../storage/open-cache.ts';
import { readProvenance } from '../storage/provenance.ts';
import { isTextDb } from '../text/text-db.ts';
import type { Metadata } from '../vectors/sources/source.ts';
import { isStore, VectorStore, type StoreFacts } from '../vectors/store/vector-store.ts';
import { cardReader, type ImageCard, type ImageSource } from './image-cards.ts';
import { photosIn } from './open-datasets.ts';

export interface Subject {
  id: string;
  /** Its image, or the image that its text is about. */
  card?: ImageCard;
  /** The image DB that holds the card's image, if one does. */
  imageDb?: string;
  /** The box's row, for a region. */
  row?: number;
  text?: string;
  /** The rest of what its vector store has on it. */
  metadata?: Metadata;
}

type Picture = Pick<Subject, 'card' | 'imageDb'>;

const stores = new OpenCache((path) => ({ store: new VectorStore(path), close(): void {} }));

export function splitRegionId(id: string): { key: string; row?: number } {
  const match = /^(.*)#(\d+)$/s.exec(id);
  return match ? { key: match[1], row: Number(match[2]) } : { key: id };
}

/** `images` are tried in their order. */
export function subjectReader({ provenance }: VectorIndex, images: ImageSource[]): (id: string) => Subject {
  const { sources = [], options = {} } = provenance ?? {};
  const readable = images.filter(({ path }) => isFolder(path) && isImageDb(path));
  const readers = readable.map((source) => ({ imageDb: source.path, read: cardReader(source) }));
  // A store's own ids are not the index's if others were given, or if row numbers ran on from another source.
  const annotated = (options.parts?.some(({ ids }) => ids) ? [] : sources.filter(isStore))
    .map((path) => stores.get(path).store)
    .filter(({ path, facts }) => !facts.numbered || path === sources[0]);

  function inImageDb(key: string): Picture | undefined {
    return readers
      .values()
      .map(({ imageDb, read }) => ({ imageDb, card: read(key) }))
      .find(({ card }) => !card.error);
  }

  function amongPhotos(name: string): Picture {
    return barePhoto(name, readable.map(({ photos }) => photosIn(photos)?.find(name)).find(Boolean));
  }

  function metadataOf(id: string): Metadata {
    for (const store of annotated) {
      const row = store.findRow(id);
      if (row !== undefined) return store.metadata?.slice(row, row + 1)[0] ?? {};
    }
    return {};
  }

  return (id) => {
    if (options.pool) {
      const { key, row } = splitRegionId(id);
      return { id, row, ...inImageDb(key) };
    }
    const metadata = metadataOf(id);
    const { text, ...others } = metadata;
    if (options.model && typeof metadata.path === 'string') return { id, ...barePhoto(id, metadata.path) };
    const [image] = [metadata.image].flat();
    const picture = typeof image === 'string' ? (inImageDb(image) ?? amongPhotos(image)) : inImageDb(id);
    return typeof text === 'string' ? { id, ...picture, text, metadata: others } : { id, ...picture, metadata };
  };
}

function barePhoto(key: string, photo: string | undefined): Picture {
  return photo ? { card: { key, photo, boxesNorm: new Float32Array(), captions: [], captionCount: 0 } } : {};
}

/** The folder of photos that was embedded into one of these vector stores. */
export function embeddedPhotos(paths: string[]): string | undefined {
  return paths
    .filter(isStore)
    .map((path) => readProvenance<StoreFacts>(path))
    .flatMap((store) => (store?.options.fingerprint ? store.sources : []))
    .find((source) => isFolder(source) && !isTextDb(source));
}
