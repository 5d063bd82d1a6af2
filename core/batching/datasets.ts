// Opens text DBs together with the image DBs that go with them.
import type { Context } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import { ImageDb } from '../images/image-db.ts';
import type { VariantChoice } from '../images/variants.ts';
import { TextDb } from '../text/text-db.ts';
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
      return { text, images: choice.numBb === undefined ? [open.images(recordedImages(text), choice)] : [] };
    });
    return work(datasets);
  });
}

function recordedImages(db: TextDb): string {
  const { images } = db.builtWith;
  if (images) return images;
  throw new BoxwoodError('usage', "An item's length includes its boxes: give --images DIR or --num-bb N");
}
