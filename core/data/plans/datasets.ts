// Opens text DBs together with the image DBs that go with them.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import type { LinkTarget } from '../../storage/links.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { ImageDb } from '../images/image-db.ts';
import { TextDb } from '../text/text-db.ts';
import type { VariantChoice } from '../variant-choice.ts';
import type { Dataset } from './item-lengths.ts';

export interface DatasetChoice extends VariantChoice {
  text: string[];
  images?: string[];
}

export interface Opener {
  text(path: string): TextDb;
  images(path: string, choice: VariantChoice): ImageDb;
}

/** What `work` opens is closed when it ends. */
export async function withOpener<T>(context: Context, work: (open: Opener) => T | Promise<T>): Promise<T> {
  const opened: (TextDb | ImageDb)[] = [];
  const keep = <Db extends TextDb | ImageDb>(db: Db): Db => (opened.push(db), db);
  try {
    return await work({
      text: (path) => keep(new TextDb(path)),
      images(path, choice) {
        const db = keep(new ImageDb(path, choice));
        if (db.recountNotice) context.warn(db.recountNotice);
        return db;
      },
    });
  } finally {
    for (const db of opened) db.close();
  }
}

/** As in a training config, the lists pair up. An image that its own DB lacks may be in another. */
export function searchOrder(images: ImageDb[], position: number): ImageDb[] {
  return [...new Set([images[position] ?? images[0], ...images])];
}

export function withDatasets<T>(
  choice: DatasetChoice,
  context: Context,
  work: (datasets: Dataset[]) => Promise<T>,
): Promise<T> {
  return withOpener(context, (open) => {
    const named = (choice.images ?? []).map((path) => open.images(path, choice));
    const datasets = choice.text.map((path, position): Dataset => {
      const text = open.text(path);
      if (named.length > 0) return { text, images: searchOrder(named, position) };
      return { text, images: choice.numBb === undefined ? [open.images(recordedImages(text, context), choice)] : [] };
    });
    return work(datasets);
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
