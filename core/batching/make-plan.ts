import { BadItems, type SkippedItem } from '../base/bad-items.ts';
import type { Context } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import { counted } from '../base/wording.ts';
import { Random } from '../base/random.ts';
import { ImageDb } from '../images/image-db.ts';
import { writeOutput } from '../storage/atomic-output.ts';
import { TextDb } from '../text/text-db.ts';
import { measureItems, type Dataset } from './item-lengths.ts';
import { PLANNERS } from './plan-buckets.ts';
import { writePlan, type PlanOptions } from './plan-file.ts';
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
  stats: PlanStats;
  /** The image DB variants that gave the box counts. */
  images: string[];
  skipped: SkippedItem[];
}

export async function makePlan(request: PlanRequest, context: Context): Promise<PlanResult> {
  const { text, images = [], out, force, skipBad, ...options } = request;
  const opened: (TextDb | ImageDb)[] = [];
  const keep = <Db extends TextDb | ImageDb>(db: Db): Db => (opened.push(db), db);
  const openImages = (path: string): ImageDb => {
    const db = keep(new ImageDb(path, options));
    if (db.recountNotice) context.warn(db.recountNotice);
    return db;
  };
  try {
    const named = images.map(openImages);
    const datasets = text.map((path, position): Dataset => {
      const db = keep(new TextDb(path));
      // As in a training config, the lists pair up. An image that its own DB lacks may be in another.
      if (named.length > 0) return { text: db, images: [...new Set([named[position] ?? named[0], ...named])] };
      return { text: db, images: options.numBb === undefined ? [openImages(recordedImages(db))] : [] };
    });
    const plan = (path?: string): Promise<PlanResult> =>
      planDatasets(datasets, options, new BadItems(skipBad), path, context);
    if (!out) return await plan();
    return { ...(await writeOutput({ path: out, force }, context, (staged) => plan(staged.path))), path: out };
  } finally {
    for (const db of opened) db.close();
  }
}

function recordedImages(db: TextDb): string {
  const { images } = db.builtWith;
  if (images) return images;
  throw new BoxwoodError('usage', "An item's length includes its boxes: give --images DIR or --num-bb N");
}

async function planDatasets(
  datasets: Dataset[],
  options: PlanOptions,
  badItems: BadItems,
  planPath: string | undefined,
  context: Context,
): Promise<PlanResult> {
  const items = await measureItems(datasets, options, badItems, context);
  const place = { path: datasets[0].text.path };
  if (items.lengths.length === 0 && items.tooLong > 0 && badItems.skipped.length === 0) {
    throw new BoxwoodError('empty-input', `every text is longer than --max-txt-len ${options.maxTxtLen}`, place);
  }
  badItems.requireSome(items.lengths.length, 'text', place);
  const batches = PLANNERS[options.planner](items.lengths, options, new Random(options.seed));
  const stats = planStats(items.lengths, batches, options.maxTokens, items.tooLong);
  if (stats.batches === 0) {
    context.warn(`--drop-last leaves no batches: the ${counted(stats.droppedLast, 'item')} fit in each bucket's last`);
  }
  const sources = datasets.map(({ text, images }) => ({ text: text.path, images: images.map(({ path }) => path) }));
  if (planPath) {
    writePlan(
      planPath,
      { datasets: sources, options, stats },
      batches,
      items,
      datasets.map(({ text }) => text.listing),
    );
  }
  return { stats, images: [...new Set(sources.flatMap(({ images }) => images))], skipped: badItems.skipped };
}
