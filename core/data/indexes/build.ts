import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { GpuCoarseDevice } from '../../compute/gpu/coarse-device.ts';
import { requireDevice } from '../../compute/search/exact-search.ts';
import { resolveRank, type Rank } from '../../compute/slurm/rank.ts';
import { requireParameters, type DeviceChoice } from '../../compute/vectors/hits.ts';
import type { Metric } from '../../formats/faiss/metric.ts';
import { attachMade } from '../vectors/of-samples.ts';
import type { Phase } from './build-blocks.ts';
import type { Build } from './build-steps.ts';
import { buildWhole } from './build-whole.ts';
import { candidateTypes, exactType, isExactRequest, type Choice, type IndexRequest } from './choose.ts';
import { Feed, type FeedPart } from './feed.ts';
import { readQueries } from './ground-truth.ts';
import type { BuiltIndex } from './index-folder.ts';
import { knownModel, modelFactsOf } from './models.ts';
import { countOf } from './survey.ts';

const DEFAULT_BLOCK_SIZE = 100_000;

/** How to run a build, as against what it makes. */
export interface RunOptions extends Partial<Rank> {
  out: string;
  device: DeviceChoice;
  force: boolean;
  threads?: number;
  blockSize?: number;
  phase?: Phase;
}

export interface Design {
  parts: FeedPart[];
  request: IndexRequest;
  metric: Metric;
  earlier?: Build['earlier'];
}

export async function buildIndex(design: Design, options: RunOptions, context: Context): Promise<BuiltIndex> {
  const feed = await Feed.open(design.parts, { metric: design.metric, context, threads: options.threads });
  return buildFromFeed(feed, design, options, context);
}

export async function buildFromFeed(
  feed: Feed,
  design: Design,
  options: RunOptions,
  context: Context,
): Promise<BuiltIndex> {
  const { request, metric, earlier } = design;
  const { out, force, device, threads, blockSize, phase } = options;
  const models = modelFactsOf(feed.sources, feed.mixesModels, context);
  const share = resolveRank(options);
  await requireDevice(device);
  if (isExactRequest(request)) requireParameters(request, {});
  // Checked first, so that a mistake does not show only after hours of encoding.
  if (request.queries !== undefined)
    await readQueries(request.queries, feed.dim, feed.settings, {
      model: knownModel(models),
      mixModels: feed.mixesModels,
    });
  const coarse = device === 'cpu' ? undefined : new GpuCoarseDevice(device, context);
  const work = { signal: context.signal, threads, warn: context.warn, coarse };
  const build: Build = { feed, models, request, metric, out, force, device, work, earlier };
  const run = async (): Promise<BuiltIndex> => {
    if (blockSize === undefined && phase === undefined && share.world === 1) return buildWhole(build);
    const { buildInBlocks } = await import('./build-blocks.ts');
    return buildInBlocks(build, { ...share, blockSize: blockSize ?? DEFAULT_BLOCK_SIZE, phase });
  };
  const built = { ...(await run().finally(() => coarse?.close())), device: coarse?.device ?? 'cpu' };
  if (device === 'gpu' && built.device === 'cpu') {
    context.warn('The CPU built this index: a GPU only trains and fills IVF lists, and only with the native backend');
  }
  if (built.path !== undefined) await attachMade('index', out, feed.sources[0].samples, context);
  return built;
}

export interface Estimate extends Omit<Choice, 'dtype'> {
  count: number;
  dim: number;
  exact: boolean;
  /** Of an exact index of the same vectors. */
  exactBytes?: number;
  /** Set if the build will time these and take the quickest. `factory` and `bytes` are then those of the largest. */
  candidates?: Omit<Choice, 'dtype'>[];
}

/** What `buildIndex` would make. */
export async function estimateIndex({ parts, request, metric }: Design, context: Context): Promise<Estimate> {
  const feed = await Feed.open(parts, { metric, context });
  modelFactsOf(feed.sources, feed.mixesModels, context);
  const [count, { dim }] = [await countOf(feed), feed];
  if (count === 0) throw new BoxwoodError('empty-input', 'it holds no vectors', { path: parts[0].sources[0] });
  const [types, [exact]] = [request, {}].map((asked) => candidateTypes(asked, count, dim, exactType(feed)));
  const [{ factory, bytes, dtype }] = types.toSorted((a, b) => (b.bytes ?? 0) - (a.bytes ?? 0));
  const candidates = types.length > 1 ? types : undefined;
  return { count, dim, factory, exact: dtype !== undefined, bytes, exactBytes: exact.bytes, candidates };
}
