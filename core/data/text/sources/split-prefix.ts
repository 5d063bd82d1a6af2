// What --split means to a build: it chooses texts, or else it names the images.
import type { Context } from '../../../base/context.ts';
import { cocoPrefix } from '../image-resolver.ts';
import { isFlickrTable } from './any-table.ts';
import { requireSplits } from './flags.ts';
import { isRowKey } from './image-column.ts';
import type { RecognizedFile } from './source.ts';

/** The prefix of every image's key, if the flags give one. */
export function chosenPrefix(
  files: RecognizedFile[],
  { split, prefix }: { split?: string; prefix?: string },
  context: Context,
): string | undefined {
  if (!split) return prefix;
  const [{ format, table, mapping }] = files;
  const isNumbered = table && isRowKey(table, mapping?.image);
  const namesImages = format.splitNamesImages && (!isNumbered || /train|val/i.test(split));
  if (!namesImages || files.some(({ hasSplits }) => hasSplits)) requireSplits(files, split);
  else if (prefix) context.warn(`--prefix names the images, in place of --split ${split}. All texts were taken`);
  else if (isFlickrTable(files[0])) context.warn(`Flickr's captions do not say their split. All were taken`);
  else if (!isNumbered) return cocoPrefix(split);
  return prefix;
}
