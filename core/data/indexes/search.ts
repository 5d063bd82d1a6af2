import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import { parametersIn, requireParameters } from '../../compute/vectors/hits.ts';
import type { DeviceChoice, Hits, SearchParameters, CallOptions } from '../../compute/vectors/hits.ts';
import { unitRows } from '../../compute/vectors/maths.ts';
import { namingQuery } from '../../compute/vectors/score-range.ts';
import { arrayToJson, toFloat32, type ArrayJson } from '../../formats/arrays/array-values.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import type { Metric } from '../../formats/faiss/metric.ts';
import { NO_HIT } from '../../storage/ids.ts';
import { datasetBehind } from '../datasets/back-links.ts';
import { readVectors } from '../vectors/read-vectors.ts';
import { openVectorSources, totalCount } from '../vectors/sources/formats.ts';
import type { VectorSource } from '../vectors/sources/source.ts';
import type { QueryVector } from './detect-query.ts';
import type { Query } from './embed-query.ts';
import type { NamedHit } from './hit-samples.ts';
import type { LoadedIndex } from './loaded-index.ts';
import { checkModel, knownModel, requireComparable } from './models.ts';
import { withNarrowing, type Narrowing, type NarrowingOptions } from './narrowing.ts';
import { searchPassing } from './pass-over.ts';
import { useSubset } from './subset.ts';
import { cachedIndex, type VectorIndex } from './vector-index.ts';

const DEFAULT_BATCH_SIZE = 1024;
/** Each thread keeps its own candidates, so a large k makes for smaller batches. */
const HITS_PER_BATCH = 1 << 20;
/** Results are one JSON document, and no text in Node may pass 512 MiB. */
const MAX_RESULT_VALUES = 10_000_000;
/** Most detectors give a photo no more boxes. */
const USUAL_OWN_HITS = 100;

export interface SearchOptions extends SearchParameters, Query, NarrowingOptions {
  /** A file of the ids to search among. */
  within?: string;
  index: string;
  queries?: string;
  id?: string;
  /** Makes `id` the `own`. */
  skipOwn?: boolean;
  /** A part of the `image`. */
  box?: string;
  /** One query of the index's dimensions. */
  vector?: Float32Array;
  k: number;
  batchSize?: number;
  device: DeviceChoice;
  reconstruct: boolean;
  threads?: number;
}

export interface SearchHit extends NamedHit {
  score: number;
  vector?: ArrayJson;
}

export interface SearchResults {
  results: SearchHit[][];
  metric: Metric | 'other';
  device: string;
  searchMs: number;
  /** The part of a photo that was searched with: left, top, right and bottom, in pixels. */
  box?: number[];
}

/** The hits of a typed or photo query come with their texts, and those in an index of a dataset with their samples. */
export async function searchIndex(options: SearchOptions, context: Context): Promise<SearchResults> {
  const found = await findHits(options, context);
  const { file, folder: index = file } = cachedIndex(options.index).location;
  const folder = options.dataset ?? (await datasetBehind(index, context));
  if (folder !== undefined) {
    const { nameSamples } = await import('./hit-samples.ts');
    await nameSamples(found.results.flat(), { index, folder, isAsked: options.dataset !== undefined }, context);
  }
  if ((options.queries ?? options.id) !== undefined) return found;
  const metadata = (await import('./hit-metadata.ts')).hitMetadata(cachedIndex(options.index).provenance, context);
  for (const hit of found.results[0]) {
    const text = metadata.of(hit.id)?.text;
    if (typeof text === 'string') hit.text = text;
  }
  return found;
}

export function checkQuery(options: Partial<SearchOptions>): void {
  if (
    [options.queries, options.id, options.vector, options.text, options.image].filter((given) => given !== undefined)
      .length !== 1
  ) {
    throw new BoxwoodError('usage', 'Give one of --queries, --id, --text and --image');
  }
  if (options.box !== undefined && options.image === undefined) throw new BoxwoodError('usage', '--box needs --image');
  if (options.skipOwn && options.id === undefined) throw new BoxwoodError('usage', '--skip-own needs --id');
}

/** Ids and scores. It reads no vector store. */
export async function findHits(options: SearchOptions, context: Context): Promise<SearchResults> {
  checkQuery(options);
  const own = options.skipOwn ? options.id : options.own;
  return withNarrowing(cachedIndex(options.index), { ...options, own }, context, (narrowing) =>
    findAmong(narrowing, options, context),
  );
}

async function findAmong(
  { kept, isOther }: Narrowing,
  options: SearchOptions,
  context: Context,
): Promise<SearchResults> {
  const { id, queries, device, threads, reconstruct } = options;
  const sources =
    queries === undefined
      ? []
      : await openVectorSources([queries], { asQueries: true, mixModels: true, encoding: context.encoding });
  const index = cachedIndex(options.index);
  const { dim, count } = index.header;
  const { model, mixModels } = options;
  if (queries !== undefined) {
    const known = knownModel(index.provenance?.options);
    requireComparable(known, sources, mixModels);
    if (model !== undefined) checkModel(known, { name: model }, { path: options.index }, mixModels);
  }
  requireDim(sources, dim);
  const k = Math.max(1, Math.min(options.k, count));
  const batchSize = Math.min(options.batchSize ?? DEFAULT_BATCH_SIZE, Math.ceil(HITS_PER_BATCH / k));
  const total = queries === undefined ? 1 : totalCount(sources);
  const asked = (options.text ?? options.image) === undefined ? undefined : await embedFor(options, index, context);
  const vector = asked?.vector ?? options.vector;
  const embedded = vector && [vector];
  const valuesPerQuery = k * (reconstruct ? dim + 1 : 1);
  requireListable((total ?? 0) * valuesPerQuery);
  const work = { signal: context.signal, threads, warn: context.warn, ...parametersIn(options) };
  const using = { ...work, device, encoding: context.encoding, isOneQuery: total === 1 };

  return useSubset(index, { idsFile: options.within, kept }, using, async (loaded) => {
    const limits = { first: k + USUAL_OWN_HITS, count };
    const search = async (batch: Float32Array): Promise<Hits> =>
      (isOther && (await searchPassing(loaded, batch, k, isOther, limits, work))) ?? loaded.search(batch, k, work);
    requireParameters(options, loaded.parameters);
    const batches =
      id === undefined
        ? (embedded ?? queryBatches(sources, Math.min(batchSize, total || batchSize), context))
        : [await loaded.reconstruct(BigInt64Array.of(index.labelOf(id)), work)];
    await loaded.preload?.(work);
    await loaded.prepare?.(total ?? batchSize, k, work);
    const results: SearchHit[][] = [];
    let searchMs = 0;
    for await (const batch of batches) {
      requireListable((results.length + batch.length / dim) * valuesPerQuery);
      const started = performance.now();
      const hits = await search(index.metric === 'cosine' ? unitRows(batch, dim) : batch).catch(
        namingQuery((row) => (queries ? { path: queries, row: results.length + row } : { key: id })),
      );
      searchMs += performance.now() - started;
      for (const list of await listHits(index, hits, k, reconstruct ? loaded : undefined, work)) results.push(list);
      context.progress({ stage: 'Searching', done: results.length, total, unit: 'queries' });
    }
    if (results.length === 0) throw new BoxwoodError('empty-input', 'it holds no queries', { path: queries });
    return { results, metric: index.metric, device: loaded.device, searchMs, box: asked?.box };
  });
}

export async function embedFor(
  query: Query & { box?: string },
  { provenance, header, location }: VectorIndex,
  context: Context,
): Promise<QueryVector> {
  const { queryVector } = await import('./query-vector.ts');
  const { model, partialModel, pool } = provenance?.options ?? {};
  const index = { path: location.folder ?? location.file, dim: header.dim, isOfRegions: pool !== undefined };
  return queryVector(query, { ...index, model, partialModel }, context);
}

function requireDim([source]: VectorSource[], dim: number): void {
  if (!source || source.dim === dim) return;
  const reason = `the queries have ${source.dim} dimensions, but the index has ${dim}`;
  throw new BoxwoodError('dimension-mismatch', reason, { path: source.path });
}

function requireListable(values: number): void {
  if (values <= MAX_RESULT_VALUES) return;
  const reason = `the results would hold ${formatCount(values)} values; the limit is ${formatCount(MAX_RESULT_VALUES)}`;
  throw new BoxwoodError('limit-exceeded', reason, {}, { hint: 'Use a smaller -k, or fewer queries at a time.' });
}

/** Full batches, whatever the sizes of the files and their blocks: each batch costs a pass over the index. */
async function* queryBatches(sources: VectorSource[], size: number, context: Context): AsyncGenerator<Float32Array> {
  const reading = { dtype: 'float32', allowDuplicates: true, bad: new BadItems(false), context } as const;
  const length = size * sources[0].dim;
  let batch = new Float32Array(length);
  let filled = 0;
  for await (const { vectors } of readVectors(sources, reading)) {
    for (let rest = toFloat32(vectors); rest.length > 0;) {
      const part = rest.subarray(0, length - filled);
      batch.set(part, filled);
      filled += part.length;
      rest = rest.subarray(part.length);
      if (filled < length) continue;
      yield batch;
      [batch, filled] = [new Float32Array(length), 0];
    }
  }
  if (filled > 0) yield batch.subarray(0, filled);
}

async function listHits(
  index: VectorIndex,
  { scores, labels }: Hits,
  k: number,
  vectorsFrom: LoadedIndex | undefined,
  work: CallOptions,
): Promise<SearchHit[][]> {
  const { dim } = index.header;
  const vectors = await vectorsFrom?.reconstruct(
    labels.filter((label) => label !== NO_HIT),
    work,
  );
  const lists = Array.from({ length: labels.length / k }, (): SearchHit[] => []);
  let listed = 0;
  labels.forEach((label, slot) => {
    if (label === NO_HIT) return;
    const hit: SearchHit = { id: index.idOf(label), score: scores[slot] };
    if (vectors) hit.vector = arrayToJson(ndarray('float32', [dim], vectors.subarray(listed * dim, ++listed * dim)));
    lists[Math.floor(slot / k)].push(hit);
  });
  return lists;
}
