// Whether a path that an index is given holds vectors, texts or photos.
import type { Context } from '../../base/context.ts';
import { toBoxwoodError } from '../../base/errors.ts';
import { isFile, isFolder } from '../../base/files.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import { isPhotoName } from '../../data/images/image-names.ts';
import { findVectorFiles, openVectorSources } from '../../data/vectors/sources/formats.ts';
import type { SourceOptions } from '../../data/vectors/sources/source.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { isParquet } from '../../formats/tables/parquet.ts';
import { looksBinary } from '../../formats/text/decode.ts';
import type { ItemChoice } from './given-items.ts';

/** Undefined for vectors, and for what is nothing known, so that the reader of vectors says why. */
export async function modalityAt(
  path: string,
  choice: ItemChoice & SourceOptions,
  context: Context,
): Promise<Modality | undefined> {
  const asked = choice.modality ?? (choice.textField === undefined ? undefined : 'text');
  if (asked || (!isFile(path) && !isFolder(path))) return asked;
  if (isFile(path) && isPhotoName(path)) return 'image';
  if (isFolder(path) && (await import('../../data/text/text-db.ts')).isTextDb(path)) return 'text';
  // Some binary files are read whole when they are opened.
  if (isFile(path) && findVectorFiles(path).length > 0 && looksBinary(readHead(path)) && !isParquet(path))
    return undefined;
  try {
    await openVectorSources([path], { ...choice, mixModels: true });
    return undefined;
  } catch (error) {
    if (!['unknown-format', 'missing-field'].includes(toBoxwoodError(error).code)) return undefined;
  }
  return (await import('./given-items.ts')).modalityOfItems(path, choice, context);
}
