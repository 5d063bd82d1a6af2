import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { checkpoint, inSteps, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { makeLinks } from '../../storage/links.ts';
import { withDatasets } from './datasets.ts';
import { measureItems, type Dataset } from './item-lengths.ts';
import { planEpoch, plannedLength } from './plan-epoch.ts';
import { databasesOf, writePlan, type PlannedEpoch, type PlanOptions } from './plan-file.ts';
import { planFolder } from './plan-links.ts';
import { planStats, type PlanStats } from './plan-stats.ts';

export interface PlanRequest extends PlanOptions {
  text: string[];
  images?: string[];
  out?: string;
  force: boolean;
  skipBad: boolean;
}

export interface PlanResult {
  path?: string;
  /** Of the first epoch. */
  stats: PlanStats;
  /** Of all ranks together. */
  batchesByEpoch: number[];
  /** The image DB variants that gave the box counts. */
  images: string[];
  skipped: SkippedItem[];
}

interface PlanTarget {
  staged: string;
  final: string;
}

export function makePlan(request: PlanRequest, context: Context): Promise<PlanResult> {
  const { text, images, out, force, skipBad, ...options } = request;
  return withDatasets(request, context, async (datasets) => {
    const plan = (file?: PlanTarget): Promise<PlanResult> =>
      planDatasets(datasets, options, new BadItems(skipBad), file, context);
    if (!out) return plan();
    const variants = datasets.flatMap((dataset) => dataset.images.map(({ path }) => path));
    const output = { path: out, force, sources: [...text, ...(images ?? variants)] };
    return {
      ...(await writeOutput(output, context, (staged) => plan({ staged: staged.path, final: out }))),
      path: out,
    };
  });
}

export async function planDatasets(
  datasets: Dataset[],
  options: PlanOptions,
  badItems: BadItems,
  file: PlanTarget | undefined,
  context: Context,
): Promise<PlanResult> {
  const items = await measureItems(datasets, options, badItems, context);
  const place = { path: datasets[0].text.path };
  if (items.lengths.length === 0 && items.tooLong > 0 && badItems.skipped.length === 0) {
    throw new BoxwoodError('empty-input', `every text is longer than --max-txt-len ${options.maxTxtLen}`, place);
  }
  badItems.requireSome(items.lengths.length, 'text', place);
  const { epoch = 0, epochs = 1 } = options;
  const batchesByEpoch: number[] = [];
  const planAt = async (done: number): Promise<PlannedEpoch> => {
    await checkpoint(context);
    if (epochs > 1) context.progress({ stage: 'Planning', done, total: epochs, unit: 'epochs' });
    const batches = planEpoch(plannedLength(options, items.lengths, items.claimed), {
      ...options,
      epoch: epoch + done,
    });
    batchesByEpoch.push(batches.starts.length);
    await checkpoint(context);
    return { batches, stats: planStats(items.lengths, batches, options.maxTokens, items.tooLong) };
  };
  const { batches, stats } = await planAt(0);
  // Each is planned when its turn comes, so that they are never all in memory.
  const later = Array.from({ length: epochs - 1 }, (_, place) => () => planAt(place + 1));
  let overcounted = 0;
  await inSteps(items.claimed === items.lengths ? 0 : items.lengths.length, context, (from, to) => {
    for (let item = from; item < to; item++) if (items.claimed[item] > items.lengths[item]) overcounted++;
  });
  if (overcounted > 0 && options.planner === 'uniter' && !options.worstCase) {
    context.warn(
      `UNITER's sampler counts boxes that do not exist for ${counted(overcounted, 'item')}, so its batches are smaller than ` +
        'they could be. The figures count the boxes that exist, and --planner tight plans by those',
    );
  }
  if (stats.batches === 0) {
    context.warn(`--drop-last leaves no batches: it drops all ${counted(stats.droppedLast, 'item')}`);
  }
  const sources = datasets.map(({ text, images }) => ({
    text: text.path,
    images: images.map(({ path }) => path),
    boxRules: images.map(({ location }) => location.rule),
  }));
  if (file) {
    const links = makeLinks(planFolder(file.final), databasesOf({ datasets: sources }));
    await writePlan(
      file.staged,
      { datasets: sources, options, stats, links },
      { first: batches, later },
      items,
      datasets.map(({ text }) => text.listing),
      context,
    );
  } else for (const plan of later) await plan();
  return {
    stats,
    batchesByEpoch,
    images: [...new Set(sources.flatMap(({ images }) => images))],
    skipped: badItems.skipped,
  };
}
