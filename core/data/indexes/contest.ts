// Picks among the types that fit by building each on a sample, and timing it at the recall that was asked for.
// The sample's lists are as long as the real ones will be, so that scanning weighs as much as it will there.
import { closing, closingAll } from '../../base/closing.ts';
import { toBoxwoodError } from '../../base/errors.ts';
import type { BackendIndex } from '../../compute/faiss/backend.ts';
import { requireBackend } from '../../compute/faiss/find-backend.ts';
import { openExactSearch } from '../../compute/search/exact-search.ts';
import { requireHalvesResolve } from '../../compute/vectors/half-range.ts';
import { namingQuery } from '../../compute/vectors/score-range.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import { factoryNeeds } from '../../formats/faiss/factory-string.ts';
import { backendMetric } from '../../formats/faiss/metric.ts';
import type { Build } from './build-steps.ts';
import { candidateTypes, DEFAULT_RECALL, exactType, MIN_TRAINING_PER_LIST, type Choice } from './choose.ts';
import { readQueries } from './ground-truth.ts';
import { surveyFeed } from './survey.ts';
import { quickestOf, Tuner, TUNING_K, type Entrant, type Setting, type Trial } from './tune.ts';

const SAMPLE = { rows: 32_768, bytes: 128 << 20 };
const QUERIES = 500;
const FEWEST_LISTS = 16;
/** The most that FAISS uses for 4-bit codes. */
const FEWEST_TRAINING = 4096;

interface Winner extends Choice {
  contest?: Entrant[];
}

export async function chooseIndex(build: Build, count: number): Promise<Winner> {
  const { feed, request, device, earlier } = build;
  const { context } = feed.settings;
  const types = candidateTypes(request, count, feed.dim, exactType(feed));
  const repeated = types.find(({ factory }) => factory === earlier?.factory);
  if (repeated) return { ...repeated, contest: earlier?.tuning?.contest };
  // No GPU searches fast-scan codes.
  if (types.length === 1 || device === 'gpu') return types[0];

  const { vectors, trial } = await drawTrial(build, types[0].factory);
  const goal = { target: request.recall ?? DEFAULT_RECALL, fixed: {}, threads: build.work.threads };
  return closingAll(async (own) => {
    const settings: (Setting | undefined)[] = [];
    for (const [done, { factory }] of types.entries()) {
      context.progress({ stage: 'Timing types on a sample', done, total: types.length, unit: 'types' });
      const index = await smallIndex(build, factory, vectors, count, own);
      settings.push(
        index && (await safeSetting(new Tuner(index, trial, goal, { ...context, progress() {} }), goal.target)),
      );
    }
    const finalists = settings.filter((setting) => setting !== undefined);
    const winner = finalists.length > 0 ? settings.indexOf(await quickestOf(finalists)) : 0;
    const contest = types.map(({ factory }, place) => ({ factory, cpuMsPerQuery: settings[place]?.cpuMsPerQuery }));
    return { ...types[winner], contest };
  });
}

async function drawTrial(
  { feed, request, metric, work }: Build,
  factory: string,
): Promise<{ vectors: Float32Array; trial: Trial }> {
  const { dim } = feed;
  const place = { path: feed.parts[0].sources[0] };
  const size = Math.max(FEWEST_TRAINING, Math.min(SAMPLE.rows, Math.floor(SAMPLE.bytes / 4 / dim)));
  const { sample } = await surveyFeed(feed, { size, seed: request.seed });
  requireHalvesResolve(factory, sample.values, dim, place);
  const held = Math.min(QUERIES, sample.rows.length >> 2);
  const vectors = sample.values.subarray(held * dim);
  const all =
    request.queries === undefined
      ? sample.values.subarray(0, held * dim)
      : await readQueries(request.queries, dim, feed.settings);
  const step = Math.ceil(all.length / dim / QUERIES);
  const queries = all.filter((_, at) => Math.floor(at / dim) % step === 0);
  const matrix = ndarray('float32', [vectors.length / dim, dim], vectors);
  const { labels } = await closing(await openExactSearch(matrix, backendMetric(metric), 'cpu'), (exact) =>
    exact.search(queries, TUNING_K, work).catch(namingQuery(() => place)),
  );
  const truth = Array.from({ length: queries.length / dim }, (_, query) => [
    ...labels.subarray(query * TUNING_K, (query + 1) * TUNING_K),
  ]);
  return { vectors, trial: { queries, truth } };
}

/** Undefined if its codes cannot hold these vectors, or if --skip-bad has left too few to train it. */
async function smallIndex(
  { feed: { dim }, request, metric, work: { signal, threads } }: Build,
  factory: string,
  vectors: Float32Array,
  count: number,
  own: (index: BackendIndex) => BackendIndex,
): Promise<BackendIndex | undefined> {
  const work = { signal, threads, seed: request.seed };
  const rows = vectors.length / dim;
  const lists = Math.max(FEWEST_LISTS, Math.round((factoryNeeds(factory, count, dim).lists * rows) / count));
  const small = factory.replace(/IVF\w+/, `IVF${lists}`);
  if (rows < factoryNeeds(small, rows, dim).minTraining) return undefined;
  const index = own(await requireBackend().create(small, dim, backendMetric(metric), work));
  try {
    await index.train(vectors.subarray(0, Math.max(FEWEST_TRAINING, MIN_TRAINING_PER_LIST * lists) * dim), work);
    await index.add(vectors, undefined, work);
    return index;
  } catch (thrown) {
    if (toBoxwoodError(thrown).code === 'non-finite') return undefined;
    throw thrown;
  }
}

/** Among all the vectors, neighbours lie closer together than in the sample. So codes must have room to spare. */
async function safeSetting(tuner: Tuner, target: number): Promise<Setting | undefined> {
  const setting = await tuner.best();
  if (!setting.isEnough) return undefined;
  const { nprobe = 1, kFactor } = setting.parameters;
  if (!kFactor) return setting;
  const { recall } = await tuner.measure({ nprobe: 8 * nprobe, kFactor: 4 * kFactor });
  return 1 - recall <= (1 - target) / 2 ? setting : undefined;
}
