// One .npz for each image, as UNITER's extractor writes them. The file's name is the key.
import { basename } from 'node:path';
import { decodeNpz } from '../../formats/npz.ts';
import { isZip } from '../../formats/zip.ts';
import { readHead, withFile } from '../../storage/files.ts';
import type { DecodedImage, FeatureFormat, SourceItem } from './source.ts';

export const npzFormat: FeatureFormat = {
  name: 'npz',
  // A file that claims to be one is a bad item if it is not, rather than a stray file to pass over.
  matches: (path: string): boolean => /\.npz$/i.test(path) || isZip(readHead(path)),
  items: (path: string): SourceItem[] => [{ format: 'npz', place: { path } }],
  decode: ({ place }: SourceItem): DecodedImage => ({
    key: basename(place.path),
    record: withFile(place.path, decodeNpz),
  }),
};
