// The hits of a search, with what each stands for.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import type { SearchParameters } from '../../compute/vectors/hits.ts';
import { withDataset } from '../../data/datasets/dataset.ts';
import { regionId, splitRegionId } from '../../data/images/region-id.ts';
import { allLabels, SampleVectors } from '../../data/indexes/sample-vectors.ts';
import { findHits } from '../../data/indexes/search.ts';
import { cachedIndex } from '../../data/indexes/vector-index.ts';
import { featuresOf } from '../../data/vectors/sources/image-vectors.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { sliceRows } from '../../formats/arrays/ndarray.ts';
import { SCORE_MEANINGS } from '../../formats/faiss/metric.ts';
import { browse } from './browsed-dataset.ts';
import type { ImageSource } from './image-cards.ts';
import { imageDbs } from './open-databases.ts';
import { idAskedFor, type Question } from './questions.ts';
import { withSamples } from './subject-samples.ts';
import { hitReader, type Subject } from './subjects.ts';

export interface Hit extends Subject {
  score: number;
}

export interface Neighbours {
  /** For a search by id or sample. */
  query?: Subject;
  /** What `index search` takes to repeat this. It has no way to name a region that the index does not hold. */
  repeatable?: Record<string, unknown>;
  /** Closest first, without the query itself. */
  hits: Hit[];
  scoreMeaning: string;
  device: string;
  searchMs: number;
}

/** An index, and where to look for what its ids stand for. */
export interface Searched {
  index: string;
  images: ImageSource[];
  dataset?: string;
  /** Needs `dataset`. */
  where?: string;
  k: number;
}

export interface NeighbourQuery extends Question, Searched {
  /** Of the text or photo, where that is known already. */
  vector?: Float32Array;
  skipOwn?: boolean;
  parameters?: SearchParameters;
}

export async function findNeighbours(input: NeighbourQuery, context: Context): Promise<Neighbours> {
  const { index, text, image, box, of, k, parameters, dataset, where } = input;
  const opened = cachedIndex(index);
  const id = (text ?? image) === undefined ? idAskedFor(opened, input) : undefined;
  const subjectOf = hitReader(opened, input.images, context);
  const query = id === undefined ? undefined : (of ? hitReader(opened, [of], context) : subjectOf)(id);
  const isOutside =
    opened.provenance?.options.pool === 'mean' || (of && query && !isSameBox(query, subjectOf(query.id)));
  const region = query && isOutside ? regionVector(query, opened.header.dim) : undefined;
  const vector = region ?? input.vector;
  const own = input.skipOwn ? id : undefined;

  const mask = keptMask(input, context);
  const asked = { ...(vector ? { vector } : { id, text, image, box }), own, dataset, mask, k: k + 1 };
  const found = await findHits({ index, ...asked, ...parameters, device: 'auto', reconstruct: false }, context);
  const { results, metric, device, searchMs } = found;
  const others = results[0].filter((hit) => hit.id !== id);
  const hits = others.slice(0, k).map((hit) => ({ ...subjectOf(hit.id), score: hit.score }));
  // Unlike the window, the command counts a query that the index holds as a hit.
  const counts = { k: k + results[0].length - others.length, skipOwn: own !== undefined };
  const repeatable = region ? undefined : { index, id, text, image, box, where, ...counts, ...parameters };
  withSamples(query ? [query, ...hits] : hits, input, context);
  return { query, repeatable, hits, scoreMeaning: SCORE_MEANINGS[metric], device, searchMs };
}

/** Some of what the index holds, from all over it. Of regions, each image's first. */
export async function findStarts(input: Searched, context: Context): Promise<Subject[]> {
  const { dataset, k } = input;
  const [index, mask] = [cachedIndex(input.index), keptMask(input, context)];
  const labels = await index.use({ signal: context.signal, device: 'cpu' }, (whole) =>
    dataset === undefined || !mask
      ? allLabels(index, whole, context)
      : withDataset(dataset, 'read', (open) => new SampleVectors(open, index).keeping(mask, context).labels(whole)),
  );
  const [length, isOfRegions] = [Math.min(k, labels.length), index.provenance?.options.pool === 'regions'];
  const taken = new Map<string, number>();
  const subjectOf = hitReader(index, input.images, context);
  const starts = Array.from({ length }, (_, place) => {
    const id = index.idOf(labels[Math.floor((place * labels.length) / length)]);
    if (!isOfRegions) return subjectOf(id);
    const { key } = splitRegionId(id);
    taken.set(key, (taken.get(key) ?? -1) + 1);
    return subjectOf(regionId(key, taken.get(key)));
  });
  withSamples(starts, input, context);
  return starts.sort((a, b) => (a.row ?? 0) - (b.row ?? 0));
}

function keptMask({ dataset, where }: Searched, context: Context): Uint8Array | undefined {
  if (where === undefined) return undefined;
  if (dataset === undefined) throw new BoxwoodError('usage', 'A filter needs a dataset');
  return browse(dataset, (browsed) => browsed.mask({ where }, context));
}

/** Variants of one extraction mostly share their first boxes. */
function isSameBox(a: Subject, b: Subject): boolean {
  const [first, second] = [a, b].map(({ card, row = 0 }) => card?.boxesNorm.subarray(row * 4, row * 4 + 4).join());
  return first === second;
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
