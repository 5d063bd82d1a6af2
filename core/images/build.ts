import { join } from 'node:path';
import { BadItems, type SkippedItem } from '../base/bad-items.ts';
import type { Context } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import { histogramOf, type Histogram } from '../base/histogram.ts';
import { release } from '../base/scratch.ts';
import { counted } from '../base/wording.ts';
import { isFolder, sizeOnDisk } from '../storage/files.ts';
import { convertImages, type ConvertSettings } from './convert.ts';
import { NativeConverter } from './native-convert.ts';
import { cutNotice } from './sources/choose-variant.ts';
import { isBareId, readNaming } from './sources/naming.ts';
import { resolveSources } from './sources/resolve.ts';
import { scanImages } from './sources/scan.ts';
import { sameRule, variantName, type Variant } from './variants.ts';
import { writeVariant } from './write-variant.ts';

export interface ImageBuildOptions {
  sources: string[];
  out: string;
  variant: Variant;
  keepOrder: boolean;
  prefix?: string;
  annotations?: string[];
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
  const { sources, out, variant, keepOrder, prefix, annotations, force, threads } = options;
  if (options.photos && !isFolder(options.photos)) {
    throw new BoxwoodError('not-found', 'no such folder of photos', { path: options.photos });
  }
  const { files, variants, photos } = resolveSources(sources, variant.rule, join(out, variantName(variant)));
  const alreadyCut = variants.filter(({ rule }) => sameRule(rule, variant.rule)).map(({ folder }) => folder);
  const settings: ConvertSettings = { variant, keepOrder, alreadyCut, naming: await readNaming(options, context) };
  const badItems = new BadItems(options.skipBad);
  const tally = { dim: 0, reordered: 0, outside: 0, bareKey: '' };

  const output = {
    out,
    variant,
    force,
    sources,
    protect: variants.map(({ folder }) => folder),
    options: { keepOrder, prefix, annotations, photos: options.photos ?? photos },
  };
  const { path, counts } = await writeVariant(output, context, async (writer) => {
    const shortcut = new NativeConverter(settings, threads);
    const scan = { files, stage: 'Converting', badItems, threads, shortcut };
    try {
      for await (const { key, dim, value } of scanImages(convertImages, settings, scan, context)) {
        writer.add(key, value.bytes, value.nbb);
        release(value.bytes);
        tally.dim = dim;
        tally.reordered += Number(value.reordered);
        tally.outside += Number(value.hasBoxOutside);
        tally.bareKey ||= isBareId(key) ? key : '';
      }
    } finally {
      shortcut.close();
    }
  });

  const notices = [
    ...variants.map((source) => cutNotice(source, variant.rule)),
    tally.reordered > 0 &&
      `The boxes of ${counted(tally.reordered, 'image')} were sorted by confidence; --keep-order leaves them as they are`,
    tally.outside > 0 &&
      `Boxes lie outside the frame in ${counted(tally.outside, 'image')}; if the source's image sizes are wrong, --annotations FILE replaces them`,
    tally.bareKey &&
      `Keys such as ${tally.bareKey} are bare ids; --prefix coco_train2014, for one, gives the names that UNITER's text DBs use`,
  ];
  for (const notice of notices) if (notice) context.warn(notice);
  return {
    path,
    root: out,
    variant: variantName(variant),
    count: counts.size,
    dim: tally.dim,
    boxes: histogramOf(counts.values()),
    bytes: sizeOnDisk(path),
    skipped: badItems.skipped,
  };
}
