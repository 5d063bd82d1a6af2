// The layouts with files for each image: an .npz, or an .npy with its _info.npy.
import { basename } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { isFile } from '../../../base/files.ts';
import { MAX_MEMBER_BYTES, readZipEntry, type ZipEntry } from '../../../formats/archives/zip.ts';
import { byteLengthOf, normalizedArray, parseDescr, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { decodeNpy, readNpyHeader } from '../../../formats/arrays/npy.ts';
import { decodeNpz, listNpz } from '../../../formats/arrays/npz.ts';
import { memorySource, type ByteSource } from '../../../formats/bytes/byte-source.ts';
import { withFile } from '../../../formats/bytes/file-source.ts';
import { decodeObjectNpy } from '../../../formats/python/pickle.ts';
import { asDict, regionsOfFields, SPELLINGS } from './named-fields.ts';
import type { ItemReader, ReadyRecord, Regions, SourceItem } from './source.ts';

/** A file on the disk or, with `bytes` or `zip`, in an archive. */
export interface FileRef {
  path: string;
  bytes?: Uint8Array;
  zip?: { path: string; entry: ZipEntry };
  /** Why an archive has no content for it. */
  problem?: string;
}

export interface ImageFile extends FileRef {
  format: 'npz' | 'npy';
  /** The _info.npy, where it is not beside the file on the disk. */
  info?: FileRef;
}

export interface FilesItem extends SourceItem {
  format: 'files';
  files: ImageFile[];
}

export const INFO_SUFFIX = /_info(?=\.npy(\.gz)?$)/i;
export const NO_BOXES =
  'this is a bare matrix with no boxes; a record needs them, and Pythia and MMF keep them in a _info.npy beside it';

export function infoPathOf(path: string): string {
  return path.replace(/(?=\.npy(\.gz)?$)/i, '_info');
}

export function filesItem(files: ImageFile[], through: number): FilesItem {
  const title = files[0].format === 'npz' ? 'npz' : 'npy with _info.npy (Pythia, MMF)';
  return { format: 'files', title, files, count: files.length, through };
}

export const readFiles: ItemReader<FilesItem> = ({ files }, visit) => {
  for (const file of files) {
    visit({
      name: basename(file.path).replace(/\.gz$/i, ''),
      place: { path: file.path },
      decode: () => (file.format === 'npz' ? withContent(file, decodeNpzImage) : decodeNpyPair(file)),
    });
  }
  return 0;
};

export function withContent<T>({ path, bytes, zip, problem }: FileRef, work: (source: ByteSource) => T): T {
  if (problem) throw new BoxwoodError('not-found', problem, { path });
  const unzipped = (source: ByteSource): T => work(/\.gz$/i.test(path) ? memorySource(gunzip(source)) : source);
  if (!zip) return bytes ? at({ path }, () => unzipped(memorySource(bytes))) : withFile(path, unzipped);
  return withFile(zip.path, (archive) => at({ path }, () => unzipped(memorySource(readZipEntry(archive, zip.entry)))));
}

function gunzip(source: ByteSource): Buffer {
  try {
    return gunzipSync(whole(source), { maxOutputLength: MAX_MEMBER_BYTES });
  } catch (cause) {
    throw new BoxwoodError('corrupt', `the gzip stream cannot be read: ${(cause as Error).message}`, {}, { cause });
  }
}

function whole(source: ByteSource): Buffer {
  if (source.size > MAX_MEMBER_BYTES)
    throw new BoxwoodError('limit-exceeded', "one image's file may take at most 1 GiB");
  return source.read(0, source.size);
}

/** Whether the arrays of an .npz are named like an image's, and not like a set of vectors. */
export function namesRegions(names: string[]): boolean {
  return names.some((name) => name === 'norm_bb' || SPELLINGS.boxes.includes(name));
}

const KNOWN_FIELDS = Object.values(SPELLINGS).flat();

function decodeNpzImage(source: ByteSource): Regions | ReadyRecord {
  const members = listNpz(source);
  if (members.has('norm_bb') || !namesRegions([...members.keys()]))
    return { record: decodeNpz(source, undefined, members) };
  const fields = new Map<unknown, unknown>([...members.keys()].map((name) => [name, undefined]));
  const read = <T>(field: string, decode: (bytes: Buffer) => T): T =>
    at({ field }, () => decode(readZipEntry(source, members.get(field) as ZipEntry)));
  for (const name of ['info', 'allow_pickle']) fields.delete(name);
  if (members.has('info'))
    for (const entry of read('info', (bytes) => asDict(decodeObjectNpy(bytes)))) fields.set(...entry);
  for (const name of KNOWN_FIELDS) if (name !== 'x' && members.has(name)) fields.set(name, read(name, decodeNpy));
  const boxes = SPELLINGS.boxes.map((name) => fields.get(name)).find(Boolean) as NdArray;
  if (members.has('x'))
    fields.set(
      'x',
      read('x', (bytes) => withRowPerBox(bytes, boxes.shape[0])),
    );
  return regionsOfFields(fields);
}

/** mcan-vqa has a column for each box. It saves them in Fortran order, and then nothing needs to move. */
function withRowPerBox(bytes: Buffer, boxCount: number): NdArray {
  const source = memorySource(bytes);
  const { descr, shape, fortranOrder, dataOffset } = readNpyHeader(source);
  if (shape.length !== 2 || shape[0] === boxCount || shape[1] !== boxCount) return decodeNpy(bytes);
  const data = source.read(dataOffset, byteLengthOf(parseDescr(descr).dtype, shape));
  return normalizedArray(descr, shape.toReversed(), data, !fortranOrder);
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
  const fields = withContent(info, (source) => asDict(decodeObjectNpy(whole(source))));
  return regionsOfFields(
    fields.set(
      'features',
      withContent(file, (source) => decodeNpy(whole(source))),
    ),
  );
}
