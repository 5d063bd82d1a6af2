import { join } from 'node:path';
import { closing } from '../../base/closing.ts';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder, sizeOnDisk } from '../../base/files.ts';
import { histogramOf, type Histogram } from '../../base/histogram.ts';
import { release } from '../../base/release.ts';
import { counted, someOf } from '../../base/wording.ts';
import type { ConvertedImage } from '../../native/kernels.ts';
import { convertImages, type ConvertSettings } from './convert.ts';
import { sharedDetector } from './detector-file.ts';
import { distinctKeys, pairId, type NamedKey } from './distinct-keys.ts';
import { isBareId } from './image-names.ts';
import { NativeConverter } from './native-convert.ts';
import { sourceNamesOf } from './source-names.ts';
import { checkFeatureType } from './sources/feature-type.ts';
import { mayHoldFeatures } from './sources/image-files.ts';
import { readNaming } from './sources/naming.ts';
import { cutNotice, resolveSources } from './sources/resolve.ts';
import { scanImages, type ScannedImage } from './sources/scan.ts';
import type { FloatType } from './sources/source.ts';
import { sameRule, variantName, type Variant } from './variants.ts';
import { writeVariant } from './write-variant.ts';

/** Enough for the start and the end of each file that is sampled. An npz ends with the checksums of all its arrays. */
const NPZ_SAMPLED_BYTES = 4 << 20;

export interface ImageBuildOptions {
  sources: string[];
  out: string;
  variant: Variant;
  keepOrder: boolean;
  prefix?: string;
  annotations?: string[];
  featureType?: FloatType;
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
  /** The images whose names would have had the same key as another. */
  renamed: number;
  /** The sources' arrays and columns that the records lack. */
  dropped: { name: string; images: number }[];
  skipped: SkippedItem[];
}

export async function buildImageDb(options: ImageBuildOptions, context: Context): Promise<ImageBuildResult> {
  const { sources, out, variant, keepOrder, prefix, annotations, featureType, force, threads } = options;
  const { files, variants, photos, dangling } = resolveSources(sources, variant.rule, join(out, variantName(variant)));
  // An extracted DB may have its photos in a zip.
  if (options.photos && options.photos !== photos && !isFolder(options.photos)) {
    throw new BoxwoodError('not-found', 'no such folder of photos', { path: options.photos });
  }
  const alreadyCut = variants.filter(({ rule }) => sameRule(rule, variant.rule)).map(({ folder }) => folder);
  const settings: ConvertSettings = { variant, keepOrder, alreadyCut, naming: await readNaming(options, context) };
  // The code for datasets is loaded only for a source that can be attached to one.
  const isOneVariant = files.length === 1 && variants.length === 1;
  const attached = isOneVariant
    ? await (await import('./attached-keys.ts')).attachedKeys(variants[0].folder)
    : undefined;
  const photoNames = new Map<string, string>();
  const photoFolder = options.photos ?? photos;
  const isNpzFolder =
    sources.length === 1 &&
    isFolder(sources[0]) &&
    sources[0] !== photoFolder &&
    files.every(({ format }) => format === 'npz');
  const output = {
    out,
    variant,
    force,
    sources,
    sampledBytes: isNpzFolder ? NPZ_SAMPLED_BYTES : undefined,
    protect: variants.map(({ folder }) => folder),
    detector: variants.length > 0 ? sharedDetector(files.map(({ path }) => path)) : undefined,
    options: {
      keepOrder,
      prefix,
      annotations,
      featureType,
      encoding: context.encoding,
      photos: photoFolder,
      samples: attached?.samples,
    },
  };
  const typeNotice = await checkFeatureType(files, featureType, context);
  if (typeNotice) context.warn(typeNotice);

  async function write(tally: Tally, renames: Map<string, string>): Promise<string> {
    const { badItems } = tally;
    photoNames.clear();
    for (const path of dangling.filter(mayHoldFeatures)) {
      badItems.report(new BoxwoodError('not-found', 'it is a link to a file that does not exist', { path }));
    }
    const { path } = await writeVariant(output, context, async (writer) => {
      writer.writeDirectly();
      await closing(new NativeConverter(settings, threads), async (shortcut) => {
        const scan = { files, stage: 'Converting', badItems, threads, shortcut };
        for await (const image of scanImages(convertImages, settings, scan, context)) {
          writer.describe();
          const key = (renames.size > 0 && renames.get(pairId(image))) || image.key;
          tally.add(key, image);
          const photoName = attached?.photoNames.get(image.place.key ?? '');
          if (photoName !== undefined) photoNames.set(key, photoName);
          if (tally.colliding.size === 0) writer.add(key, image.value.bytes, image.value.nbb);
          release(image.value.bytes);
        }
      });
      if (tally.colliding.size > 0) throw (tally.collision = collisionOf([...tally.colliding.values()]));
      if (tally.unannotated > 0 && tally.annotated === 0) {
        throw new BoxwoodError('usage', '--annotations has none of these images', { path: annotations?.[0] });
      }
      writer.setNames(sourceNamesOf(tally.names));
    });
    return path;
  }

  // Names are known only once all is read. Collisions are rare, so only a source that has some is read twice.
  let tally = new Tally(options.skipBad);
  let renames = new Map<string, string>();
  const path = await write(tally, renames).catch((error: unknown) => {
    if (!tally.collision) throw error;
    renames = distinctKeys([...tally.colliding.values()], prefix);
    tally = new Tally(options.skipBad);
    return write(tally, renames);
  });

  if (attached) {
    const { attachOutput } = await import('../datasets/attachments.ts');
    await attachOutput(attached.samples.dataset, { ...attached.attachment, path, keys: photoNames }, context);
  }

  const otherLinks = dangling.filter((link) => !mayHoldFeatures(link));
  const notices = [
    ...variants.map((source) => cutNotice(source, variant.rule)),
    tally.unannotated > 0 && `--annotations lacks ${counted(tally.unannotated, 'image')}, whose own sizes were used`,
    annotations?.length && tally.annotated === 0 && '--annotations has no effect: these boxes are not in pixels',
    otherLinks.length > 0 && `Links that lead nowhere were passed over: ${someOf(otherLinks)}`,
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
    count: tally.names.size,
    dim: tally.dim,
    boxes: histogramOf(tally.boxes),
    bytes: sizeOnDisk(path),
    renamed: renames.size,
    dropped: Array.from(tally.dropped, ([name, images]) => ({ name, images })),
    skipped: tally.badItems.skipped,
  };
}

function collisionOf(colliding: NamedKey[]): BoxwoodError {
  const [{ key }] = colliding;
  const names = colliding.filter((one) => one.key === key).map(({ name }) => name);
  return new BoxwoodError('duplicate-key', `${someOf(names)} would have the same key; rename one`, { key });
}

/** What one pass over the sources has seen. */
class Tally {
  readonly badItems: BadItems;
  /** By key. */
  readonly names = new Map<string, string>();
  readonly colliding = new Map<string, NamedKey>();
  readonly dropped = new Map<string, number>();
  readonly boxes: number[] = [];
  /** Set if the pass read everything, and failed only for its keys. */
  collision: BoxwoodError | undefined;
  dim = 0;
  reordered = 0;
  outside = 0;
  annotated = 0;
  unannotated = 0;
  bareKey = '';

  constructor(skipBad: boolean) {
    this.badItems = new BadItems(skipBad);
  }

  add(key: string, { name, dim, value, dropped = [], isAnnotated }: ScannedImage<ConvertedImage>): void {
    const earlier = this.names.get(key);
    if (earlier === undefined) this.names.set(key, name);
    else for (const one of [earlier, name]) this.colliding.set(pairId({ key, name: one }), { key, name: one });
    for (const array of dropped) this.dropped.set(array, (this.dropped.get(array) ?? 0) + 1);
    this.boxes.push(value.nbb);
    this.dim = dim;
    this.annotated += Number(isAnnotated === true);
    this.unannotated += Number(isAnnotated === false);
    this.reordered += Number(value.reordered);
    this.outside += Number(value.hasBoxOutside);
    this.bareKey ||= isBareId(key) ? key : '';
  }
}
