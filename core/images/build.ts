import { BadItems, type SkippedItem } from '../base/bad-items.ts';
import type { Context } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import { histogramOf, type Histogram } from '../base/histogram.ts';
import { release } from '../base/scratch.ts';
import { counted } from '../base/wording.ts';
import { batchesOf, mapInWorkers } from '../parallel/pool.ts';
import { isFolder, sizeOnDisk } from '../storage/files.ts';
import { convertImages, type ConvertedImage, type ConvertSettings } from './convert.ts';
import { listItems } from './sources/formats.ts';
import { variantName } from './variants.ts';
import { writeVariant } from './write-variant.ts';

const IMAGES_PER_BATCH = 12;

export interface ImageBuildOptions extends ConvertSettings {
  sources: string[];
  out: string;
  photos?: string;
  force: boolean;
  skipBad: boolean;
  threads?: number;
}

export interface ImageBuildResult {
  /** The variant's folder, inside `root`. */
  path: string;
  root: string;
  variant: string;
  count: number;
  dim: number;
  boxes: Histogram;
  bytes: number;
  skipped: SkippedItem[];
}

export async function buildImageDb(options: ImageBuildOptions, context: Context): Promise<ImageBuildResult> {
  const { sources, out, variant, keepOrder, prefix, photos, force, threads } = options;
  if (photos && !isFolder(photos)) throw new BoxwoodError('not-found', 'no such folder of photos', { path: photos });
  const items = sources.flatMap(listItems);
  const badItems = new BadItems(options.skipBad);
  const origins = new Map<string, string | undefined>();
  let first: ConvertedImage | undefined;
  let [done, reordered] = [0, 0];

  const output = { out, variant, force, sources, options: { keepOrder, prefix, photos } };
  const { path, counts } = await writeVariant(output, context, async (writer) => {
    const add = (image: ConvertedImage): void => {
      checkAgainstEarlier(image, first, origins);
      writer.add(image.key, image.value, image.nbb);
      release(image.value);
      origins.set(image.key, image.place.path);
      first ??= image;
      reordered += Number(image.reordered);
    };
    const settings: ConvertSettings = { variant, keepOrder, prefix };
    const batches = batchesOf(items, IMAGES_PER_BATCH);
    for await (const batch of mapInWorkers(convertImages, settings, batches, { threads, signal: context.signal })) {
      for (const image of batch) {
        if ('error' in image) badItems.report(BoxwoodError.fromData(image.error));
        else badItems.attempt(image.place, () => add(image));
      }
      context.progress({ stage: 'Converting', done: (done += batch.length), total: items.length, unit: 'images' });
    }
    badItems.requireSome(origins.size, 'image', { path: sources[0] });
  });

  if (reordered > 0) {
    context.warn(
      `The boxes of ${counted(reordered, 'image')} were sorted by confidence; --keep-order leaves them as they are`,
    );
  }
  return {
    path,
    root: out,
    variant: variantName(variant),
    count: counts.size,
    dim: first?.dim ?? 0,
    boxes: histogramOf(counts.values()),
    bytes: sizeOnDisk(path),
    skipped: badItems.skipped,
  };
}

function checkAgainstEarlier(
  { key, dim }: ConvertedImage,
  first: ConvertedImage | undefined,
  origins: Map<string, string | undefined>,
): void {
  if (origins.has(key))
    throw new BoxwoodError('duplicate-key', `duplicate key; ${origins.get(key)} has it too`, { key });
  if (first && dim !== first.dim) {
    const reason = `it has ${dim} values for each box, but ${first.key} has ${first.dim}`;
    throw new BoxwoodError('dimension-mismatch', reason, { field: 'features' });
  }
}
