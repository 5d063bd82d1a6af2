// What each hit stands for: its text, photo, region and metadata, from whatever the index was made of.
import { checkpoint, type Context } from '../../base/context.ts';
import { datasetBehind } from '../../data/datasets/back-links.ts';
import { hitMetadata } from '../../data/indexes/hit-metadata.ts';
import type { SearchHit } from '../../data/indexes/search.ts';
import type { VectorIndex } from '../../data/indexes/vector-index.ts';
import type { Metadata } from '../../data/vectors/sources/source.ts';

/** As `vectors embed` and clip-retrieval name them. */
const TEXT_FIELDS = ['text', 'caption'];
const PHOTO_FIELDS = ['path', 'photo', 'image_path', 'image'];

/** Without `labels`, hits get only their samples. */
export type Describe = (hits: SearchHit[], labels?: number[]) => Promise<void>;

/** The first of `names` that holds a string, and the metadata without it. */
function taken(metadata: Metadata, names: string[]): [string | undefined, Metadata] {
  const name = names.find((one) => typeof metadata[one] === 'string');
  if (name === undefined) return [undefined, metadata];
  const { [name]: value, ...others } = metadata;
  return [value as string, others];
}

function partsOf(stored: Metadata = {}): Pick<SearchHit, 'text' | 'photo' | 'metadata'> {
  const [text, rest] = taken(stored, TEXT_FIELDS);
  const [photo, metadata] = taken(rest, PHOTO_FIELDS);
  return {
    ...(text !== undefined && { text }),
    ...(photo !== undefined && { photo }),
    ...(Object.keys(metadata).length > 0 && { metadata }),
  };
}

export async function hitDescriber(index: VectorIndex, asked: string | undefined, given: Context): Promise<Describe> {
  // Each batch would repeat a warning.
  const said = new Set<string>();
  const context = {
    ...given,
    warn: (message: string): void => void (said.size < said.add(message).size && given.warn(message)),
  };
  const [{ provenance }, path] = [index, index.location.folder ?? index.location.file];
  const folder = asked ?? (await datasetBehind(path, context));
  const stored = hitMetadata(provenance, context, index.idTable);
  const { pool, parts = [] } = provenance?.options ?? {};
  const isByKey = pool !== undefined && parts.every(({ ids }) => ids === undefined);
  const pictureOf =
    provenance && isByKey ? (await import('./pictures.ts')).pictureReader(provenance, context) : undefined;

  return async (hits, labels = []) => {
    for (const [place, label] of labels.entries()) {
      const hit = hits[place];
      Object.assign(hit, partsOf(stored.of(hit.id, label)), pictureOf?.(hit.id));
      if (place % 256 === 0) await checkpoint(context);
    }
    if (folder === undefined) return;
    const { nameSamples } = await import('../../data/indexes/hit-samples.ts');
    await nameSamples(hits, { index: path, folder, isAsked: asked !== undefined }, context);
  };
}
