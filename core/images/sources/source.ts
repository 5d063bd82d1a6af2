import type { Place } from '../../base/errors.ts';
import type { ImageRecord } from '../record.ts';

/** One image of a source, not yet decoded. It is sent to a worker thread, so it is plain data. */
export interface SourceItem {
  /** The name of the format that decodes it. */
  format: string;
  place: Place & { path: string };
}

export interface DecodedImage {
  /** As the source names the image. `--prefix` may rename it. */
  key: string;
  record: ImageRecord;
}

/** A layout of region features. */
export interface FeatureFormat {
  name: string;
  /** Tells by content. */
  matches(path: string): boolean;
  /** The images in a file. This runs on the main thread, so it leaves the heavy work to `decode`. */
  items(path: string): Iterable<SourceItem>;
  decode(item: SourceItem): DecodedImage;
}
