import { archiveFormat } from './archive.ts';
import { setFormat } from './array-sets.ts';
import { dictFormat, npyPairFormat, npzFormat } from './image-files.ts';
import { imageDbFormat, lmdbFormat } from './lmdb.ts';
import type { FeatureFormat, SourceFile } from './source.ts';
import { tsvFormat } from './tsv.ts';

/** The first that matches a file wins. */
export const FEATURE_FORMATS = [
  imageDbFormat,
  lmdbFormat,
  setFormat,
  npzFormat,
  dictFormat,
  npyPairFormat,
  archiveFormat,
  tsvFormat,
] as FeatureFormat[];

export function formatOf({ format }: { format: string }): FeatureFormat {
  return FEATURE_FORMATS.find(({ name }) => name === format) as FeatureFormat;
}

/** Every file whose content a pass over this source depends on. */
export function filesRead(file: SourceFile): string[] {
  return formatOf(file)
    .filesRead(file)
    .filter((path) => path !== undefined);
}
