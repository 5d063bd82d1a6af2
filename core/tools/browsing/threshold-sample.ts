// What the threshold sliders need to answer within a frame: the confidences of a source's first images, and the boxes
// of a few.
import { existsSync } from 'node:fs';
import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { defineTask } from '../../base/threads/tasks.ts';
import type { ConfidenceTable } from '../../data/images/confidence-table.ts';
import { readDetector } from '../../data/images/detector-file.ts';
import { isImageDb, locateImageDb } from '../../data/images/locate.ts';
import { NameIndex } from '../../data/images/name-index.ts';
import { cutRecord, UNCUT } from '../../data/images/cut-record.ts';
import { decodeImageRecord } from '../../data/images/record.ts';
import { readConfidences } from '../../data/images/read-confidences.ts';
import { readNaming, type Naming } from '../../data/images/sources/naming.ts';
import { resolveSources } from '../../data/images/sources/resolve.ts';
import { forEachImage, scanImages, type Scan } from '../../data/images/sources/scan.ts';
import type { BoxRule } from '../../data/images/variants.ts';
import { toNumbers } from '../../formats/arrays/array-values.ts';
import type { Dtype } from '../../formats/arrays/ndarray.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { boxesOf, type Boxes } from './image-cards.ts';
import { photosIn } from './open-databases.ts';

const SAMPLED_IMAGES = 1000;
const PREVIEWED_IMAGES = 36;

/** What variants are built from. */
export interface Origin {
  source: string;
  prefix?: string;
  annotations?: string[];
  keepOrder?: boolean;
}

/** Its boxes are in order of confidence. */
export interface Preview extends Boxes {
  key: string;
  photo?: string;
  /** The confidences as a build compares them, which is before it narrows them. */
  scores: number[];
  storedAs: Dtype;
}

export interface ThresholdSample {
  origin: Origin;
  table: ConfidenceTable;
  /** Whether `table` has every image that can be read. */
  isWhole: boolean;
  badImages: number;
  /** Where the origin is an image DB: the rule that has already cut it. */
  cutBy?: BoxRule;
  previews: Preview[];
}

export const readPreview = defineTask(import.meta.url, 'readPreview', (naming: Naming) =>
  forEachImage(naming, ({ key, record: source }): Preview => {
    const boxes = boxesOf(decodeImageRecord(cutRecord(source, UNCUT, false).bytes));
    const conf = source.get('conf');
    const scores = conf ? toNumbers(conf) : new Array<number>(boxes.boxesNorm.length / 4).fill(0);
    return { ...boxes, key, scores, storedAs: conf?.dtype ?? 'float32' };
  }),
);

/** An image DB has lost boxes, so the features that it was built from stand in for it while they are unchanged. */
function originOf(path: string): Origin {
  if (!isImageDb(path)) return { source: path };
  const { root, stored } = locateImageDb(path);
  const { sources = [], options = {}, links } = resolveProvenance<Origin>(stored.folder) ?? {};
  const { prefix, annotations, keepOrder } = options;
  const isAsItWas = (file: string): boolean => links?.follow(file).state === 'found';
  // The source of an extraction is photos.
  const isUsable =
    !readDetector(stored.folder) && sources.length === 1 && [...sources, ...(annotations ?? [])].every(isAsItWas);
  if (isUsable && !isImageDb(sources[0])) return { source: sources[0], prefix, annotations, keepOrder };
  return { source: existsSync(root) && isImageDb(root) ? root : path };
}

export async function sampleThresholds(
  path: string,
  photos: string | undefined,
  context: Context,
): Promise<ThresholdSample> {
  const origin = originOf(path);
  const { files, variants } = resolveSources([origin.source], { mode: 'all' });
  const naming = await readNaming(origin, context);
  const scan = (threads?: number): Scan => ({ files, stage: 'Sampling', badItems: new BadItems(true), threads });

  const first: { name: string; value: Preview }[] = [];
  for await (const image of scanImages(readPreview, naming, scan(1), context)) {
    if (first.push(image) === PREVIEWED_IMAGES) break;
  }
  // By name, because only a build gives colliding names their own keys.
  const images = {
    nameOf: (name: string): string => name,
    nameIndex: new NameIndex(first.map(({ name }) => [name, name])),
  };
  const previews = first.map(({ name, value }) => ({ ...value, photo: photosIn(photos)?.find(name, images) }));
  const pass = scan(previews.length < PREVIEWED_IMAGES ? 1 : undefined);
  const table = await readConfidences(pass, { naming, needsConfidences: false, most: SAMPLED_IMAGES }, context);
  const [isWhole, badImages] = [table.ends.length < SAMPLED_IMAGES, pass.badItems.skipped.length];
  return { origin, table, isWhole, badImages, cutBy: variants.at(0)?.rule, previews };
}
