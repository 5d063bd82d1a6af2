// The subjects of an index's hits. Its vector stores add texts, photos and metadata to what the image DBs know.
import type { VectorIndex } from '../indexes/vector-index.ts';
import { OpenCache } from '../storage/open-cache.ts';
import type { Metadata } from '../vectors/sources/source.ts';
import { isStore, VectorStore } from '../vectors/store/vector-store.ts';
import type { ImageSource } from './image-cards.ts';
import { photosIn } from './open-datasets.ts';
import { splitRegionId } from './region-id.ts';
import { findPicture, type Picture, type Subject } from './subjects.ts';

const stores = new OpenCache((path) => ({ store: new VectorStore(path), close(): void {} }));

/** `images` are tried in their order. */
export function hitReader({ provenance }: VectorIndex, images: ImageSource[]): (id: string) => Subject {
  const { sources = [], options = {} } = provenance ?? {};
  // A store's own ids are not the index's if others were given, or if row numbers ran on from another source.
  const annotated = (options.parts?.some(({ ids }) => ids) ? [] : sources.filter(isStore))
    .map((path) => stores.get(path).store)
    .filter(({ path, facts }) => !facts.numbered || path === sources[0]);

  function amongPhotos(name: string): Picture {
    return barePhoto(name, images.map(({ photos }) => photosIn(photos)?.find(name)).find(Boolean));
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
      return { id, row, ...findPicture(images, key) };
    }
    const metadata = metadataOf(id);
    const { text, ...others } = metadata;
    if (options.model && typeof metadata.path === 'string') return { id, ...barePhoto(id, metadata.path) };
    const [image] = [metadata.image].flat();
    const picture =
      typeof image === 'string' ? (findPicture(images, image) ?? amongPhotos(image)) : findPicture(images, id);
    return typeof text === 'string' ? { id, ...picture, text, metadata: others } : { id, ...picture, metadata };
  };
}

function barePhoto(key: string, photo: string | undefined): Picture {
  return photo ? { card: { key, photo, boxesNorm: new Float32Array(), captions: [], captionCount: 0 } } : {};
}
