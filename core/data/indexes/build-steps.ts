// The steps that every approximate build shares: train, add, tune and write.
import { join } from 'node:path';
import type { SkippedItem } from '../../base/bad-items.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { counted, formatBytes, formatCount, formatShare } from '../../base/wording.ts';
import type { BuildStepOptions, BackendIndex } from '../../compute/faiss/backend.ts';
import { requireBackend } from '../../compute/faiss/find-backend.ts';
import { requireHalvesResolve } from '../../compute/vectors/half-range.ts';
import { parametersIn, requireParameters, type DeviceChoice } from '../../compute/vectors/hits.ts';
import { factoryNeeds } from '../../formats/faiss/factory-string.ts';
import { backendMetric, type Metric } from '../../formats/faiss/metric.ts';
import { INDEX_FILE } from '../index-files/locate.ts';
import { DEFAULT_RECALL, MIN_TRAINING_PER_LIST, type IndexRequest } from './choose.ts';
import { farVectorsWarning } from './far-vectors.ts';
import type { Feed } from './feed.ts';
import { exactNeighbours, readQueries } from './ground-truth.ts';
import { factsOfFeed, sealIndex, storeIds, type BuiltIndex, type IndexFacts, type Labels } from './index-folder.ts';
import type { ModelFacts } from './models.ts';
import { surveyFeed, type Sample } from './survey.ts';
import { tuneIndex, TUNING_K, type Entrant, type Tuning } from './tune.ts';

export interface Build {
  feed: Feed;
  models: ModelFacts;
  request: IndexRequest;
  metric: Metric;
  out: string;
  force: boolean;
  device: DeviceChoice;
  work: BuildStepOptions;
  /** Set for a block-wise build, whose result may not depend on the thread count. */
  key?: string;
  /** Set for a rebuild, which repeats what the last build chose by time. */
  earlier?: Partial<Pick<IndexFacts, 'factory' | 'tuning'>>;
}

/** What training leaves for the later steps, besides the index. */
export interface Trained extends Labels {
  factory: string;
  contest?: Entrant[];
  firstId: string;
  skipped: SkippedItem[];
  /** Vectors that training never saw. */
  heldOut: Sample;
}

const HELD_OUT = 1000;
const TRAINING_PER_LIST = 64;
/** The most that FAISS uses for a product quantiser or a rotation. */
const USUAL_TRAINING = 65_536;
const TRAINING_BYTES = 512 << 20;

export async function createIndex({ feed, metric, request, work }: Build, factory: string): Promise<BackendIndex> {
  const backend = requireBackend();
  try {
    if (/(IVF|PQ|HNSW|NSG|PCA\D*|RR|_|x)0+(?!\d)|HNSW1(?!\d)/.test(factory)) {
      throw new BoxwoodError('bad-value', 'one of its numbers is too small');
    }
    const index = await backend.create(factory, feed.dim, backendMetric(metric), {
      ...work,
      efConstruction: request.efConstruction,
    });
    requireParameters(request, index.describe().parameters);
    return index;
  } catch (thrown) {
    const { code, reason } = toBoxwoodError(thrown);
    if (code !== 'bad-value') throw thrown;
    const hint = 'Examples: HNSW32, IVF1024,SQ8, OPQ32,IVF4096,PQ32. Or give --recall, and Boxwood chooses.';
    const what = `${JSON.stringify(factory)} is not a factory string for ${feed.dim} dimensions`;
    throw new BoxwoodError(code, `${what}: ${reason}`, {}, { hint });
  }
}

/** `folder` gets the table of any text ids. `expected` is the count before any rows are skipped. */
export async function trainIndex(
  build: Build,
  index: BackendIndex,
  { factory, contest }: Pick<Trained, 'factory' | 'contest'>,
  expected: number,
  folder: string,
): Promise<Trained> {
  const { feed, request, work } = build;
  const { context } = feed.settings;
  const { dim } = feed;
  const needs = factoryNeeds(factory, expected, dim);
  const { trained, lists = needs.lists } = index.describe();
  const fewest = Math.max(lists, needs.minTraining);
  const usual = Math.min(Math.max(USUAL_TRAINING, TRAINING_PER_LIST * lists), Math.floor(TRAINING_BYTES / 4 / dim));
  const wanted = trained ? 0 : (request.trainSize ?? Math.max(usual, fewest, MIN_TRAINING_PER_LIST * lists));
  const { count, ids, skipped, sample } = await surveyFeed(feed, {
    size: Math.min(expected, wanted + HELD_OUT),
    seed: request.seed,
  });
  if (!trained && Math.min(count, wanted) < fewest) {
    const reason = `too few vectors to train ${factory}: it needs at least ${formatCount(fewest)}, and has ${formatCount(Math.min(count, wanted))}`;
    const hint = 'Use fewer lists or smaller codes, or leave out --factory for an exact index.';
    throw new BoxwoodError('bad-value', reason, { path: feed.parts[0].sources[0] }, { hint });
  }
  requireHalvesResolve(factory, sample.values, dim, { path: feed.parts[0].sources[0] });
  const warning = farVectorsWarning(factory, sample.values, dim);
  if (warning) context.warn(warning);
  const held = Math.min(HELD_OUT, Math.ceil(count / 5), sample.rows.length - (trained ? 0 : fewest));
  if (!trained) {
    const training = sample.values.subarray(held * dim, (held + wanted) * dim);
    if (training.length / dim < MIN_TRAINING_PER_LIST * lists) {
      context.warn(
        `${counted(training.length / dim, 'vector')} train ${counted(lists, 'list')}; FAISS advises ${MIN_TRAINING_PER_LIST} or more for each`,
      );
    }
    context.progress({ stage: `Training ${factory}`, done: 0, total: training.length / dim, unit: 'vectors' });
    await index.train(training, { ...work, seed: request.seed });
  }
  // Where training needs every vector, some of them serve as queries too.
  const queries = held || Math.min(HELD_OUT, count);
  const heldOut = { values: sample.values.slice(0, queries * dim), rows: sample.rows.slice(0, queries) };
  return {
    factory,
    contest,
    firstId: String(ids[0][0]),
    skipped,
    heldOut,
    ...storeIds(folder, ids, requireBackend().holdsIds ? 'any' : 'rows'),
  };
}

export async function addVectors(
  index: BackendIndex,
  feed: Feed,
  labels: BigInt64Array,
  work: BuildStepOptions,
  batchRows?: number,
): Promise<void> {
  const total = labels.length;
  for await (const { start, end, values } of feed.batches(total, undefined, batchRows)) {
    await index.add(values, labels.subarray(start, end), work);
    feed.settings.context.progress({ stage: 'Adding vectors', done: end, total, unit: 'vectors' });
  }
}

/** Tunes a full index and writes it, with its facts, into `folder`. */
export async function finishIndex(
  build: Build,
  index: BackendIndex,
  trained: Trained,
  folder: string,
): Promise<BuiltIndex> {
  const { feed, request, work } = build;
  const tuning = await tune(build, index, trained);
  feed.settings.context.progress({ stage: 'Writing the index', done: 0, total: 1, unit: 'files' });
  await index.write(join(folder, INDEX_FILE), work);
  const built = sealBuild(build, folder, { ...trained, count: trained.labels.length, tuning });
  if (request.memory && built.bytes > request.memory && trained.idType === 'integer') {
    feed.settings.context.warn(`The index takes ${formatBytes(built.bytes)}, which is more than --memory`);
  }
  return built;
}

type Contents = Pick<BuiltIndex, 'count' | 'factory' | 'firstId' | 'skipped' | 'tuning'>;

/** What a build reports. Without `written`, other ranks still have work to do. */
export function reportOf(
  { feed, metric }: Build,
  contents: Contents,
  written?: { path: string; bytes: number },
): BuiltIndex {
  const { count, factory, firstId, skipped, tuning } = contents;
  const { path, bytes = 0 } = written ?? {};
  return { path, count, dim: feed.dim, factory, metric, firstId, device: 'cpu', bytes, tuning, skipped };
}

export function sealBuild(build: Build, folder: string, contents: Contents & Pick<Labels, 'idType'>): BuiltIndex {
  const { feed, models, request, metric, out, key } = build;
  const { factory, idType, tuning, firstId, skipped } = contents;
  const blocks = key === undefined ? undefined : { key, firstId, skipped };
  const sources = feed.sources.map(({ path }) => path);
  feed.settings.removed?.copyTo(folder);
  const facts = { factory, metric, idType, tuning, ...factsOfFeed(feed), ...models, request, blocks };
  return reportOf(build, contents, { path: out, bytes: sealIndex(folder, sources, facts) });
}

async function tune(
  { feed, request, device, work, earlier }: Build,
  index: BackendIndex,
  { labels, heldOut, factory, contest }: Trained,
): Promise<Tuning | undefined> {
  const { context } = feed.settings;
  const fixed = parametersIn(request);
  const [knob] = Object.keys(index.describe().parameters);
  if (knob in fixed && request.recall === undefined && request.queries === undefined) {
    await index.configure(fixed, work);
    return undefined;
  }
  const given = request.queries === undefined ? undefined : await readQueries(request.queries, feed.dim, feed.settings);
  const queries = given ?? heldOut.values;
  const rows = await exactNeighbours(feed, labels.length, queries, TUNING_K + 1, device);
  const labelsOf = (places: number[]): bigint[] => places.map((row) => labels[row]);
  const trial = { queries, truth: rows.map(labelsOf), own: given ? undefined : labelsOf(heldOut.rows) };
  const target = request.recall ?? DEFAULT_RECALL;
  const earlierKFactor = earlier?.factory === factory ? earlier.tuning?.parameters.kFactor : undefined;
  const tuning = await tuneIndex(index, trial, { target, fixed, earlierKFactor, threads: work.threads }, context);
  if (tuning.recall < target && (request.recall !== undefined || request.factory === undefined)) {
    const remedy = request.factory === undefined ? 'more --memory allows larger codes' : 'try another type';
    context.warn(`${factory} reaches a recall of ${formatShare(tuning.recall)}, not ${formatShare(target)}; ${remedy}`);
  }
  return { ...tuning, ...(contest && { contest }) };
}
