// Opens text DBs together with the image DBs that go with them.
import { closingAll } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import type { LinkTarget } from '../../storage/links.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { ImageDb } from '../images/image-db.ts';
import type { BoxRule } from '../images/variants.ts';
import { TextDb } from '../text/text-db.ts';
import type { VariantChoice } from '../variant-choice.ts';
import type { Dataset } from './item-lengths.ts';
import type { PlanHeader } from './plan-file.ts';

export interface DatasetChoice extends VariantChoice {
  text: string[];
  images?: string[];
}

function openImages(path: string, choice: VariantChoice, context: Context): ImageDb {
  const db = new ImageDb(path, choice);
  if (db.recountNotice) context.warn(db.recountNotice);
  return db;
}

/** As in a training config, the lists pair up. An image that its own DB lacks may be in another. */
function searchOrder(images: ImageDb[], position: number): ImageDb[] {
  return [...new Set([images[position] ?? images[0], ...images])];
}

export function withDatasets<T>(
  choice: DatasetChoice,
  context: Context,
  work: (datasets: Dataset[]) => Promise<T>,
): Promise<T> {
  return closingAll((own) => {
    const open = (path: string): ImageDb => own(openImages(path, choice, context));
    const named = (choice.images ?? []).map(open);
    const datasets = choice.text.map((path, position): Dataset => {
      const text = own(new TextDb(path));
      if (named.length > 0) return { text, images: searchOrder(named, position) };
      return { text, images: choice.numBb === undefined ? [open(recordedImages(text, context))] : [] };
    });
    return work(datasets);
  });
}

/** Each image DB is opened with the box rule that the plan was made with. */
export function withPlanDatasets<T>(
  { datasets, options }: PlanHeader,
  context: Context,
  work: (datasets: Dataset[]) => T | Promise<T>,
): Promise<T> {
  const choiceOf = (rule?: BoxRule): VariantChoice => (rule?.mode === 'all' ? { keepAll: true } : (rule ?? options));
  return closingAll((own) => {
    const opened = datasets.map(({ text, images, boxRules }) => ({
      text: own(new TextDb(text)),
      images: images.map((path, index) => own(openImages(path, choiceOf(boxRules?.[index]), context))),
    }));
    return work(opened);
  });
}

/** The image DB variant against which a text DB was built. */
export function linkedImages(textDb: string): LinkTarget | undefined {
  const provenance = resolveProvenance<{ images: unknown }>(textDb);
  const path = provenance?.options.images;
  return typeof path === 'string' ? provenance?.links.follow(path) : undefined;
}

function recordedImages(db: TextDb, context: Context): string {
  const linked = linkedImages(db.path);
  const advice = "An item's length includes its boxes: give --images DIR or --num-bb N";
  if (!linked) throw new BoxwoodError('usage', advice);
  const { path, state } = linked;
  if (state === 'missing') {
    throw new BoxwoodError(
      'not-found',
      `this was the image DB of ${db.path}, and is gone`,
      { path },
      { hint: `${advice}.` },
    );
  }
  if (state === 'changed') context.warn(`${path} has changed since ${db.path} was built against it`);
  return path;
}
