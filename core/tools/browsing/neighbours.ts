import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import type { SearchParameters } from '../../compute/vectors/hits.ts';
import { splitRegionId } from '../../data/images/region-id.ts';
import { findHits } from '../../data/indexes/search.ts';
import { cachedIndex } from '../../data/indexes/vector-index.ts';
import { featuresOf } from '../../data/vectors/sources/image-vectors.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { sliceRows } from '../../formats/arrays/ndarray.ts';
import { SCORE_MEANINGS } from '../../formats/faiss/metric.ts';
import type { ImageSource } from './image-cards.ts';
import { imageDbs } from './open-databases.ts';
import { hitReader, type Subject } from './subjects.ts';

export interface Hit extends Subject {
  score: number;
}

/** One of these. */
export interface Question {
  /** `key#row` is a region in any index of an image DB. Among regions, an image's key stands for its first. */
  id?: string;
  text?: string;
  /** A photo's file. */
  image?: string;
}

export interface Neighbours {
  /** For a search by id. */
  query?: Subject;
  /** What `index search` takes to repeat this. It has no way to name a region that the index does not hold. */
  repeatable?: Question;
  /** Closest first, without the query itself. */
  hits: Hit[];
  scoreMeaning: string;
  device: string;
  searchMs: number;
}

export interface NeighbourQuery extends Question {
  index: string;
  k: number;
  parameters?: SearchParameters;
  /** The image DBs in which to look for what the hits stand for. */
  images: ImageSource[];
}

/** With no question, it asks for the first id of an index with text ids. */
export async function findNeighbours(input: NeighbourQuery, context: Context): Promise<Neighbours | null> {
  const { index, text, image, k, parameters, images } = input;
  const opened = cachedIndex(index);
  const [{ idTable }, pool] = [opened, opened.provenance?.options.pool];
  const isEmbedded = (text ?? image) !== undefined;
  let id = isEmbedded ? undefined : (input.id ?? (idTable?.count ? idTable.idAt(0) : undefined));
  if (!isEmbedded && id === undefined) return null;
  if (id !== undefined && pool === 'regions' && splitRegionId(id).row === undefined) id += '#0';

  const subjectOf = hitReader(opened, images, context);
  const query = id === undefined ? undefined : subjectOf(id);
  const vector = query && pool === 'mean' ? regionVector(query, opened.header.dim) : undefined;
  const repeatable = vector ? undefined : { id, text, image };
  const search = { index, ...repeatable, vector, ...parameters, k: k + 1, device: 'auto', reconstruct: false } as const;
  const { results, metric, device, searchMs } = await findHits(search, context);
  const others = results[0].filter((hit) => hit.id !== id).slice(0, k);
  const hits = others.map((hit) => ({ ...subjectOf(hit.id), score: hit.score }));
  return { query, repeatable, hits, scoreMeaning: SCORE_MEANINGS[metric], device, searchMs };
}

function regionVector({ card, imageDb: path, row }: Subject, dim: number): Float32Array | undefined {
  if (!card || path === undefined || row === undefined) return undefined;
  const place = { path, key: card.key };
  const features = featuresOf(imageDbs.get(path).read(card.key, ['features']));
  const [rows, width] = features.shape;
  if (row >= rows) throw new BoxwoodError('unknown-key', `it has only ${counted(rows, 'box', 'boxes')}`, place);
  if (width === dim) return toFloat32(sliceRows(features, row, row + 1)).slice();
  throw new BoxwoodError('dimension-mismatch', `it has ${width} dimensions, but the index has ${dim}`, place);
}
