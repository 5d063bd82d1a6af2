// The layouts with files for each image: an .npz, an .npy with its _info.npy, or any other container of arrays.
import { basename, parse } from 'node:path';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { isFile } from '../../../base/files.ts';
import { isZip, MAX_MEMBER_BYTES, readZipEntry, type ZipEntry } from '../../../formats/archives/zip.ts';
import { decodeNpy, isNpy } from '../../../formats/arrays/npy.ts';
import { decodeNpz, listNpz } from '../../../formats/arrays/npz.ts';
import { readContainer } from '../../../formats/bags/containers.ts';
import { npzBag } from '../../../formats/bags/numpy.ts';
import { memorySource, type ByteSource } from '../../../formats/bytes/byte-source.ts';
import { gunzip } from '../../../formats/bytes/gzip.ts';
import { withFile } from '../../../formats/bytes/file-source.ts';
import { decodeObjectNpy } from '../../../formats/python/pickle.ts';
import { isPhotoName } from '../image-names.ts';
import { regionsOfFields, spellingOf } from './named-fields.ts';
import type { FeatureFormat, ItemReader, PendingImage, ReadyRecord, Regions, SourceItem } from './source.ts';

/** A file on the disk or, with `bytes` or `zip`, in an archive. */
export interface FileRef {
  path: string;
  bytes?: Uint8Array;
  zip?: { path: string; entry: ZipEntry };
  /** Why an archive has no content for it. */
  problem?: string;
}

export interface ImageFile extends FileRef {
  format: string;
  /** The _info.npy, where it is not beside the file on the disk. */
  info?: FileRef;
}

export interface FilesItem extends SourceItem {
  files: ImageFile[];
}

export const INFO_SUFFIX = /_info(?=\.npy(\.gz)?$)/i;
export const NO_BOXES =
  'this is a bare matrix with no boxes; a record needs them, and Pythia and MMF keep them in a _info.npy beside it';

/** A folder may hold a million of these, so they are not opened. One that is not what it claims is a bad item. */
export function formatByName(name: string): 'npz' | 'npy' | 'photo' | undefined {
  const extension = /\.(np[zy])(\.gz)?$/i.exec(name)?.[1].toLowerCase() as 'npz' | 'npy' | undefined;
  return extension ?? (isPhotoName(name.replace(/\.gz$/i, '')) ? 'photo' : undefined);
}

/** For a file that cannot be opened. */
export function mayHoldFeatures(name: string): boolean {
  return /\.(np[zy]|tsv(\.\d+)?|h5|hdf5?|l?mdb|tar|tgz|zip)(\.gz)?$/i.test(name);
}

export function infoPathOf(path: string): string {
  return path.replace(/(?=\.npy(\.gz)?$)/i, '_info');
}

const TITLES: Record<string, string> = {
  npz: 'npz',
  npy: 'npy with _info.npy (Pythia, MMF)',
  dict: 'a dict of arrays for each image',
};

/** Its files may be of several formats, which all have the same reader. */
export function filesItem(files: ImageFile[], through: number): FilesItem {
  const [{ format }] = files;
  return { format, title: TITLES[format], files, count: files.length, through };
}

export const npzFormat: FeatureFormat<FilesItem> = {
  name: 'npz',
  matches: ({ path, head }) => isZip(head) && hasBoxes(path),
  holdsFeatures: hasBoxes,
  filesRead: ({ path }) => [path],
  reader: () => readFiles,
};

export const npyPairFormat: FeatureFormat<FilesItem> = {
  name: 'npy',
  matches: ({ head }) => isNpy(head),
  filesRead: ({ path }) => [path, infoPathOf(path)],
  reader: () => readFiles,
};

export const dictFormat: FeatureFormat<FilesItem> = {
  name: 'dict',
  matches: ({ holds }) => holds() === 'one image',
  filesRead: ({ path }) => [path],
  reader: () => readFiles,
};

const readFiles: ItemReader<FilesItem> = ({ files }, visit) => {
  for (const file of files) visit({ ...imageIn(file), ownsBuffers: true });
  return 0;
};

function imageIn(file: ImageFile): PendingImage {
  const { path, format } = file;
  if (format === 'dict') {
    const { name } = parse(path);
    const decode = (): Regions => withContent(file, (source) => regionsOfFields(readContainer(source)));
    return { name, place: { path, key: name }, decode };
  }
  return {
    name: basename(path).replace(/\.gz$/i, ''),
    place: { path },
    decode: () => (format === 'npz' ? withContent(file, decodeNpzImage) : decodeNpyPair(file)),
  };
}

/** One read of so little costs less than the several that an npz's parts take. */
const READ_WHOLE_BYTES = 64 << 10;

function withContent<T>({ path, bytes, zip, problem }: FileRef, work: (source: ByteSource) => T): T {
  if (problem) throw new BoxwoodError('not-found', problem, { path });
  const unzipped = (source: ByteSource): T =>
    work(/\.gz$/i.test(path) ? memorySource(gunzip(whole(source), MAX_MEMBER_BYTES)) : source);
  if (!zip && bytes) return at({ path }, () => unzipped(memorySource(bytes)));
  if (!zip) return withFile(path, (file) => unzipped(file.size <= READ_WHOLE_BYTES ? memorySource(whole(file)) : file));
  return withFile(zip.path, (archive) => at({ path }, () => unzipped(memorySource(readZipEntry(archive, zip.entry)))));
}

export function whole(source: ByteSource): Buffer {
  if (source.size > MAX_MEMBER_BYTES)
    throw new BoxwoodError('limit-exceeded', "one image's file may take at most 1 GiB");
  return source.read(0, source.size);
}

function hasBoxes(path: string): boolean {
  return withContent({ path }, (source) => spellingOf([...listNpz(source).keys()], 'boxes') !== undefined);
}

function decodeNpzImage(source: ByteSource): Regions | ReadyRecord {
  const members = listNpz(source);
  const isReady = members.has('norm_bb') || !spellingOf([...members.keys()], 'boxes');
  return isReady ? { record: decodeNpz(source, undefined, members) } : regionsOfFields(npzBag(source));
}

function decodeNpyPair(file: ImageFile): Regions {
  if (INFO_SUFFIX.test(file.path)) {
    throw new BoxwoodError(
      'missing-field',
      `its features, ${basename(file.path).replace(INFO_SUFFIX, '')}, are missing`,
    );
  }
  const info = file.info ?? { path: infoPathOf(file.path) };
  if (!file.info && !isFile(info.path)) throw new BoxwoodError('missing-field', NO_BOXES);
  const fields = withContent(info, (source) => decodeObjectNpy(whole(source)));
  if (!(fields instanceof Map))
    throw new BoxwoodError('unknown-format', 'a pickled dict is expected here', { path: info.path });
  const features = withContent(file, (source) => decodeNpy(whole(source)));
  return regionsOfFields(new Map<unknown, unknown>(fields).set('features', features));
}
