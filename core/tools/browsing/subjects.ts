// What a vector's id stands for: an image, one of its regions, or a text.
import type { Context } from '../../base/context.ts';
import { isFolder } from '../../base/files.ts';
import { isImageDb, locateImageDb } from '../../data/images/locate.ts';
import { splitRegionId } from '../../data/images/region-id.ts';
import { hitMetadata } from '../../data/indexes/hit-metadata.ts';
import type { VectorIndex } from '../../data/indexes/vector-index.ts';
import { isTextDb } from '../../data/text/text-db.ts';
import type { Metadata } from '../../data/vectors/sources/source.ts';
import type { LinkTarget } from '../../storage/links.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { cardReader, type ImageCard, type ImageSource } from './image-cards.ts';
import { imageDbs, photosIn, textDbs } from './open-databases.ts';
import { displayText } from './text-rows.ts';

export interface Subject {
  id: string;
  /** Its image, or the image that its text is about. */
  card?: ImageCard;
  /** The image DB that holds the card's image, if one does. */
  imageDb?: string;
  /** The box's row, for a region. */
  row?: number;
  text?: string;
  /** The text DB that holds it, if it was looked up in one. */
  textDb?: string;
  /** The rest of what its vector store has on it. */
  metadata?: Metadata;
}

type Picture = Pick<Subject, 'card' | 'imageDb'>;

/** From the first of `images` that holds the key. One that has gone is passed over. */
function findPicture(images: ImageSource[], key: string): Picture | undefined {
  const source = images.find(({ path }) => isFolder(path) && isImageDb(path) && imageDbs.get(path).has(key));
  return source && { card: cardReader(source)(key), imageDb: source.path };
}

/** As from a map to an index, a store, and the text DB that was embedded. */
const LONGEST_LINEAGE = 4;

/** A source that has changed may have other texts under the same ids, so the trail ends there. */
function textDbBehind(path: string, depth = 0): string | undefined {
  if (isTextDb(path)) return path;
  const provenance =
    isFolder(path) && depth < LONGEST_LINEAGE && !isImageDb(path) ? resolveProvenance(path) : undefined;
  const source = provenance?.sources.length === 1 ? provenance.links.follow(provenance.sources[0]) : undefined;
  return source?.state === 'found' ? textDbBehind(source.path, depth + 1) : undefined;
}

/** Texts are looked up where the vectors came from, since their ids mean nothing elsewhere. Images, in the catalog too. */
export function subjectReader({ path: origin, state }: LinkTarget, catalog: ImageSource[]): (id: string) => Subject {
  const texts = state === 'found' ? textDbBehind(origin) : undefined;
  const own = isImageDb(origin) ? locateImageDb(origin).stored.folder : undefined;
  const images = [
    ...catalog.filter(({ path }) => path === own),
    ...catalog,
    ...(own ? [{ path: own, texts: [] }] : []),
  ];
  return (id) => {
    if (texts && textDbs.get(texts).lmdb.find(id))
      return { id, text: displayText(textDbs.get(texts), id), textDb: texts };
    const { key, row } = splitRegionId(id);
    const picture = findPicture(images, key);
    return picture ? { id, row, ...picture } : { id };
  };
}

/** For an index's hits. Its stores add texts, photos and metadata to what `images`, tried in their order, know. */
export function hitReader(
  { provenance }: VectorIndex,
  images: ImageSource[],
  context: Context,
): (id: string) => Subject {
  const options = provenance?.options ?? {};
  const stored = hitMetadata(provenance, context);

  function amongPhotos(name: string): Picture {
    return barePhoto(name, images.map(({ photos }) => photosIn(photos)?.find(name)).find(Boolean));
  }

  return (id) => {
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
  };
}

function barePhoto(key: string, photo: string | undefined): Picture {
  return photo ? { card: { key, photo, boxesNorm: new Float32Array(), captions: [], captionCount: 0 } } : {};
}
