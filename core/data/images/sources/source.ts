// A source is found as files, which the main thread cuts into items, from which worker threads decode images.
import type { Place } from '../../../base/errors.ts';
import type { NdArray } from '../../../formats/arrays/ndarray.ts';
import type { ImageRecord } from '../record.ts';

export const IMAGES_PER_ITEM = 12;

export type FloatType = 'float16' | 'float32' | 'float64';

export interface SourceFile {
  format: 'npz' | 'npy' | 'tsv' | 'hdf5' | 'mmf-lmdb' | 'image-db' | 'archive';
  path: string;
  /** For a file out of an archive: the archive's folder, where its side files may be too. */
  beside?: string;
}

/** Some milliseconds of work. It is sent to a worker thread, so it is plain data. */
export interface SourceItem {
  format: 'files' | 'tsv' | 'hdf5' | 'lmdb';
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

/** Its bytes may be reused once the next is asked for. */
export interface PendingImage {
  /** As the source names the image. */
  name: string;
  /** What an image DB's key was made from. */
  fullName?: string;
  place: Place;
  decode(): Regions | ReadyRecord;
}

/** Hands an item's images to `visit`, and returns the lines of text that the item spans. */
export type ItemReader<Item> = (item: Item, visit: (image: PendingImage) => void) => number | Promise<number>;
