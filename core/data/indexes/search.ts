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
import { useSubset, type Belongs } from './subset.ts';
import { cachedIndex, type VectorIndex } from './vector-index.ts';

const DEFAULT_BATCH_SIZE = 1024;
/** Each thread keeps its own candidates, so a large k makes for smaller batches. */
const HITS_PER_BATCH = 1 << 20;
/** Results are one JSON document, and no text in Node may pass 512 MiB. */
const MAX_RESULT_VALUES = 10_000_000;
/** Most detectors give a photo no more boxes. */
const USUAL_OWN_HITS = 100;

export interface SearchOptions extends SearchParameters, Query, NarrowingOptions {
  /** A file of the ids to search among, or else what `belongs` tests. */
  within?: string;
  belongs?: Belongs;
  index: string;
  queries?: string;
  /** What `queries` holds, if that is not vectors. */
  embedded?: QuerySet;
  /** Takes the queries that cannot be used. */
  bad?: BadItems;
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
  /** Gets the hits a batch at a time, in place of `results`. */
  take?(batch: HitBatch): Promise<void>;
  /** Set if `take` keeps nothing, so that there may be any number of hits. */
  isStreamed?: boolean;
}

export interface NamedQuery {
  /** Its own, or else its row's number. */
  id: string;
  text?: string;
  photo?: string;
}

export interface QueryBatch {
  values: Float32Array;
  named: NamedQuery[];
}

export interface QuerySet {
  total?: number;
  batches(size: number): AsyncIterable<QueryBatch>;
}

export interface HitBatch {
  named: NamedQuery[];
  lists: SearchHit[][];
  /** Of all the lists' hits, end to end. */
  labels: number[];
  /** The hits of the whole search, as far as that is known. */
  expected: number;
}

export interface SearchHit extends NamedHit {
  score: number;
  vector?: ArrayJson;
  /** In an index of an image DB: the image's key, and the row of the region with its left, top, right and bottom as shares. */
  image?: string;
  region?: number;
  box?: number[];
}

export interface SearchResults {
  results: SearchHit[][];
  metric: Metric | 'other';
  device: string;
  searchMs: number;
  /** The part of a photo that was searched with: left, top, right and bottom, in pixels. */
  box?: number[];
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
  const { id, queries, embedded, device, threads, reconstruct, within, belongs, bad = new BadItems(false) } = options;
  const sources =
    queries === undefined || embedded
      ? []
      : await openVectorSources([queries], { asQueries: true, mixModels: true, encoding: context.encoding });
  const index = cachedIndex(options.index);
  const { dim, count } = index.header;
  const { model, mixModels } = options;
  if (sources.length > 0) {
    const known = knownModel(index.provenance?.options);
    requireComparable(known, sources, mixModels);
    if (model !== undefined) checkModel(known, { name: model }, { path: options.index }, mixModels);
  }
  requireDim(sources, dim);
  const k = Math.max(1, Math.min(options.k, count));
  const batchSize = Math.min(
    options.batchSize ?? DEFAULT_BATCH_SIZE,
    Math.ceil(HITS_PER_BATCH / k / (options.isStreamed && reconstruct ? dim : 1)),
  );
  const total = queries === undefined ? 1 : (embedded?.total ?? totalCount(sources));
  const asked = (options.text ?? options.image) === undefined ? undefined : await embedFor(options, index, context);
  const vector = asked?.vector ?? options.vector;
  const valuesPerQuery = options.isStreamed ? 0 : k * (reconstruct ? dim + 1 : 1);
  requireListable((total ?? 0) * valuesPerQuery);
  const work = { signal: context.signal, threads, warn: context.warn, ...parametersIn(options) };
  const using = { ...work, device, encoding: context.encoding, isOneQuery: total === 1 };

  return useSubset(
    index,
    { within: within === undefined ? undefined : { path: within, belongs }, kept },
    using,
    async (loaded) => {
      const limits = { first: k + USUAL_OWN_HITS, count };
      const search = async (batch: Float32Array): Promise<Hits> =>
        (isOther && (await searchPassing(loaded, batch, k, isOther, limits, work))) ?? loaded.search(batch, k, work);
      requireParameters(options, loaded.parameters);
      const one = id === undefined ? vector : await loaded.reconstruct(BigInt64Array.of(index.labelOf(id)), work);
      const size = Math.min(batchSize, total || batchSize);
      const batches = one
        ? [{ values: one, named: [{ id: id ?? '0', text: options.text, photo: options.image }] }]
        : (embedded?.batches(size) ?? queryBatches(sources, size, bad, context));
      await loaded.preload?.(work);
      await loaded.prepare?.(total ?? batchSize, k, work);
      const results: SearchHit[][] = [];
      let [searchMs, done] = [0, 0];
      for await (const { values, named } of batches) {
        requireListable((done + named.length) * valuesPerQuery);
        const started = performance.now();
        const hits = await search(index.metric === 'cosine' ? unitRows(values, dim) : values).catch(
          namingQuery((row) => (queries ? { path: queries, row: done + row } : { key: id })),
        );
        searchMs += performance.now() - started;
        const { lists, labels } = await listHits(index, hits, k, reconstruct ? loaded : undefined, work);
        if (options.take) await options.take({ named, lists, labels, expected: (total ?? 0) * k });
        else for (const list of lists) results.push(list);
        context.progress({ stage: 'Searching', done: (done += lists.length), total, unit: 'queries' });
      }
      if (bad.skipped.length > 0) bad.requireSome(done, 'query', { path: queries });
      if (done === 0) throw new BoxwoodError('empty-input', 'it holds no queries', { path: queries });
      return { results, metric: index.metric, device: loaded.device, searchMs, box: asked?.box };
    },
  );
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
  throw new BoxwoodError(
    'dimension-mismatch',
    reason,
    { path: source.path },
    { hint: source.hasMetadata || source.header ? 'To search with its texts, give --of texts.' : undefined },
  );
}

function requireListable(values: number): void {
  if (values <= MAX_RESULT_VALUES) return;
  const reason = `the results would hold ${formatCount(values)} values; the limit is ${formatCount(MAX_RESULT_VALUES)}`;
  throw new BoxwoodError(
    'limit-exceeded',
    reason,
    {},
    { hint: 'Write them to a file with --out, or use a smaller -k.' },
  );
}

/** Full batches, whatever the sizes of the files and their blocks: each batch costs a pass over the index. */
async function* queryBatches(
  sources: VectorSource[],
  size: number,
  bad: BadItems,
  context: Context,
): AsyncGenerator<QueryBatch> {
  const [{ dim }] = sources;
  const empty = (): QueryBatch => ({ values: new Float32Array(size * dim), named: [] });
  let batch = empty();
  for await (const { vectors, ids } of readVectors(sources, {
    dtype: 'float32',
    allowDuplicates: true,
    bad,
    context,
  })) {
    const values = toFloat32(vectors);
    for (let row = 0; row < ids.length; row++) {
      batch.values.set(values.subarray(row * dim, (row + 1) * dim), batch.named.length * dim);
      if (batch.named.push({ id: String(ids[row]) }) < size) continue;
      yield batch;
      batch = empty();
    }
  }
  if (batch.named.length > 0) yield { ...batch, values: batch.values.subarray(0, batch.named.length * dim) };
}

async function listHits(
  index: VectorIndex,
  { scores, labels }: Hits,
  k: number,
  vectorsFrom: LoadedIndex | undefined,
  work: CallOptions,
): Promise<Pick<HitBatch, 'lists' | 'labels'>> {
  const { dim } = index.header;
  const found = labels.filter((label) => label !== NO_HIT);
  const vectors = await vectorsFrom?.reconstruct(found, work);
  const lists = Array.from({ length: labels.length / k }, (): SearchHit[] => []);
  let listed = 0;
  labels.forEach((label, slot) => {
    if (label === NO_HIT) return;
    const hit: SearchHit = { id: index.idOf(label), score: scores[slot] };
    if (vectors) hit.vector = arrayToJson(ndarray('float32', [dim], vectors.subarray(listed * dim, ++listed * dim)));
    lists[Math.floor(slot / k)].push(hit);
  });
  return { lists, labels: Array.from(found, Number) };
}
