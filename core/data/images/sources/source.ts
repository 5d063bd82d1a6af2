// A source is found as files, which the main thread cuts into items, from which worker threads decode images.
import type { Context } from '../../../base/context.ts';
import type { Place } from '../../../base/errors.ts';
import type { NdArray } from '../../../formats/arrays/ndarray.ts';
import type { ImageRecord } from '../record.ts';
import type { Spool } from './spool.ts';

export const IMAGES_PER_ITEM = 12;

export type FloatType = 'float16' | 'float32' | 'float64';

export interface SourceFile {
  /** The name of its `FeatureFormat`. */
  format: string;
  path: string;
  /** For a file out of an archive: the archive's folder, where its side files may be too. */
  beside?: string;
}

/** A file whose format is asked for. */
export interface Candidate {
  path: string;
  head: Buffer;
  /** What it holds, if it is a sound container of arrays. Asking opens it, once. */
  holds(): 'one image' | 'images' | 'other' | undefined;
}

/** What a format may use while its items are listed. */
export interface Pass extends Pick<Context, 'signal' | 'encoding'> {
  spool: Spool;
  /** The items of whatever was unpacked from an archive. */
  unpackedItems(archive: string, isAll: boolean): AsyncIterable<SourceItem>;
}

export interface FeatureFormat<Item extends SourceItem = SourceItem> {
  name: string;
  /** Absent for a format that is told by its folder. */
  matches?(file: Candidate): boolean;
  /** For `inspect`, where `matches` is not sure: vectors and annotations come in the same containers. */
  holdsFeatures?(path: string): boolean | Promise<boolean>;
  /** Runs on the main thread. Absent where a file is one image, since those are handed out in batches. */
  items?(file: SourceFile, pass: Pass): Iterable<SourceItem> | AsyncIterable<SourceItem>;
  /** Called once on each thread. Absent where the items are of other formats. */
  reader?(featureType?: FloatType): ItemReader<Item>;
  /** Every file that is read for it, the one with the features first. */
  filesRead(file: SourceFile): (string | undefined)[];
  /** Its images are listed without being read, so their count is never estimated. */
  isIndexed?: boolean;
  /** Its features may be bare bytes, whose type `--feature-type` gives. */
  mayBeUntyped?: boolean;
}

/** A few images, which take some milliseconds to read. It is sent to a worker thread, so it is plain data. */
export interface SourceItem {
  /** The name of the `FeatureFormat` that reads it. */
  format: string;
  /** For people: `10-column TSV (LXMERT)`. */
  title: string;
  /** The share of its file that is done with this item. */
  through: number;
  /** The images in it, where that is known without reading them. */
  count?: number;
  /** Its line numbers go on from those of the item before. */
  continues?: boolean;
}

/** What a detector says about one image, in any layout but UNITER's own. */
export interface Regions {
  features: NdArray;
  /** Four columns of pixels, or the six of `norm_bb`. */
  boxes: NdArray;
  size?: ImageSize;
  conf?: NdArray;
  /** Further arrays with a row for each box, by their stored names. */
  labels?: Record<string, NdArray | undefined>;
  /** The source's arrays and columns that have no place in a record. */
  dropped?: string[];
  /** A dict held the features as base64 or bare bytes. */
  isUntyped?: boolean;
}

export interface ImageSize {
  width: number;
  height: number;
}

/** UNITER's own layout, whose name is a key already. */
export interface ReadyRecord {
  record: ImageRecord;
  /** What the nbb file of an image DB says. */
  nbb?: number;
}

export interface PendingImage {
  /** As the source names the image. */
  name: string;
  /** What an image DB's key was made from. */
  fullName?: string;
  place: Place;
  decode(): Regions | ReadyRecord;
  /** Nothing else uses the large buffers behind its arrays, so they may be freed once it is converted. */
  ownsBuffers?: boolean;
}

/** Hands an item's images to `visit`, and returns the lines of text that the item spans. */
export type ItemReader<Item> = (item: Item, visit: (image: PendingImage) => void) => number | Promise<number>;

/** Items for a source whose images are listed beforehand. */
export function* listedItems<Image, Shared>(
  images: Image[],
  shared: Shared,
): Generator<Shared & { images: Image[]; count: number; through: number }> {
  for (let start = 0; start < images.length; start += IMAGES_PER_ITEM) {
    const some = images.slice(start, start + IMAGES_PER_ITEM);
    yield { ...shared, images: some, count: some.length, through: (start + some.length) / images.length };
  }
}
