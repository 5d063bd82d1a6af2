// What a vector's id stands for: an image, one of its regions, or a text.
import { silentContext, type Context } from '../../base/context.ts';
import { isFolder } from '../../base/files.ts';
import { isPhotoName } from '../../data/images/image-names.ts';
import { isImageDb, locateImageDb } from '../../data/images/locate.ts';
import { splitRegionId } from '../../data/images/region-id.ts';
import { isIndex } from '../../data/index-files/locate.ts';
import { hitMetadata, storedMetadata } from '../../data/indexes/hit-metadata.ts';
import type { IndexFacts } from '../../data/indexes/index-folder.ts';
import type { VectorIndex } from '../../data/indexes/vector-index.ts';
import { isTextDb } from '../../data/text/text-db.ts';
import type { Metadata } from '../../data/vectors/sources/source.ts';
import { isStore } from '../../data/vectors/store/vector-store.ts';
import type { LinkTarget } from '../../storage/links.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { cardReader, type ImageCard, type ImageSource } from './image-cards.ts';
import { imageDbs, photosIn, textDbs } from './open-databases.ts';
import { displayText } from './text-rows.ts';
import { trailFrom } from './trail.ts';

export interface SubjectSample {
  id: string;
  /** With the others that share the photo. */
  ids: string[];
  /** The position of the photo to show, if it has any. */
  photo?: number;
  /** The text that the vector is of, or else the first. */
  text?: string;
}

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
  /** In an index of a dataset. */
  sample?: SubjectSample;
}

type Picture = Pick<Subject, 'card' | 'imageDb'>;

/** From the first of `images` that holds the key. One that has gone is passed over. */
function findPicture(images: ImageSource[], key: string): Picture | undefined {
  const source = images.find(({ path }) => isFolder(path) && isImageDb(path) && imageDbs.get(path).has(key));
  return source && { card: cardReader(source)(key), imageDb: source.path };
}

/** What the nearest index or store on the trail keeps about an id. */
function metadataReader(trail: string[]): (id: string) => Metadata | undefined {
  const path = trail.find((each) => isFolder(each) && (isStore(each) || isIndex(each)));
  if (path === undefined) return () => undefined;
  if (isStore(path)) return storedMetadata(path).of;
  const stored = hitMetadata(resolveProvenance<IndexFacts>(path), silentContext());
  return (id) => stored.of(id);
}

/** Texts are looked up where the vectors came from, since their ids mean nothing elsewhere. Images, in the catalog too. */
export function subjectReader({ path: origin, state }: LinkTarget, catalog: ImageSource[]): (id: string) => Subject {
  const trail = state === 'found' ? trailFrom(origin) : [];
  const [texts, metadataOf] = [trail.find(isTextDb), metadataReader(trail)];
  const own = isImageDb(origin) ? locateImageDb(origin).stored.folder : undefined;
  const images = [
    ...catalog.filter(({ path }) => path === own),
    ...catalog,
    ...(own ? [{ path: own, texts: [] }] : []),
  ];
  return (id) => {
    if (texts && textDbs.get(texts).lmdb.find(id))
      return { id, text: displayText(textDbs.get(texts), id), textDb: texts };
    const { text, ...metadata } = metadataOf(id) ?? {};
    if (typeof text === 'string') return { id, text, metadata };
    const { key, row } = splitRegionId(id);
    const picture = findPicture(images, key);
    if (picture) return { id, row, ...picture };
    const photo = typeof metadata.path === 'string' && isPhotoName(metadata.path) ? metadata.path : undefined;
    return { id, ...barePhoto(id, photo) };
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

export function barePhoto(key: string, photo: string | undefined): Picture {
  return photo ? { card: { key, photo, boxesNorm: new Float32Array(), captions: [], captionCount: 0 } } : {};
}
