// The subjects of an index's hits. Its vector stores add texts, photos and metadata to what the image DBs know.
import { splitRegionId } from '../../data/images/region-id.ts';
import { hitMetadata } from '../../data/indexes/hit-metadata.ts';
import type { VectorIndex } from '../../data/indexes/vector-index.ts';
import type { ImageSource } from './image-cards.ts';
import { photosIn } from './open-databases.ts';
import { findPicture, type Picture, type Subject } from './subjects.ts';

export interface HitReader {
  subjectOf(id: string): Subject;
  /** Why some hits have no texts. */
  warnings: string[];
}

/** `images` are tried in their order. */
export function hitReader({ provenance }: VectorIndex, images: ImageSource[]): HitReader {
  const options = provenance?.options ?? {};
  const stored = hitMetadata(provenance);

  function amongPhotos(name: string): Picture {
    return barePhoto(name, images.map(({ photos }) => photosIn(photos)?.find(name)).find(Boolean));
  }

  function subjectOf(id: string): Subject {
    if (options.pool) {
      const { key, row } = splitRegionId(id);
      return { id, row, ...findPicture(images, key) };
    }
    const metadata = stored.of(id) ?? {};
    const { text, ...others } = metadata;
    if (options.model && typeof metadata.path === 'string') return { id, ...barePhoto(id, metadata.path) };
    const [image] = [metadata.image].flat();
    const picture =
      typeof image === 'string' ? (findPicture(images, image) ?? amongPhotos(image)) : findPicture(images, id);
    return typeof text === 'string' ? { id, ...picture, text, metadata: others } : { id, ...picture, metadata };
  }

  return { subjectOf, warnings: stored.warnings };
}

function barePhoto(key: string, photo: string | undefined): Picture {
  return photo ? { card: { key, photo, boxesNorm: new Float32Array(), captions: [], captionCount: 0 } } : {};
}
