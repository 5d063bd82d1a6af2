// The photos to extract from. Only their names are kept; where each lies is looked up when its block needs it.
import { basename, dirname } from 'node:path';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder, requireExisting } from '../../base/files.ts';
import { counted } from '../../base/wording.ts';
import { linkToContainer } from '../../data/datasets/containers.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { MemberReader } from '../../data/datasets/member-reader.ts';
import type { Container, Member } from '../../data/datasets/sample.ts';
import { isBareId, isPhotoName } from '../../data/images/image-names.ts';
import { photoPrefixOf, photoReference } from '../../data/text/sources/dataset.ts';
import { isZip } from '../../formats/archives/zip.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { photoFormat } from '../../formats/photos/photo-header.ts';
import { photosIn } from '../blocks/photo-items.ts';
import { openFileTree } from '../importing/file-tree.ts';

export interface PhotoSource {
  /** The folder, zip or dataset in which the names count. */
  path: string;
  /** Each once, in the order in which they are quickest to read. */
  names: string[];
  /** Those that a filter left out. They get no key, but no other photo may take theirs. */
  others: string[];
  containers: Container[];
  /** The caller closes it. */
  reader: MemberReader;
  memberOf(name: string): Member;
  /** With as much of its path as tells it from a photo of another source. */
  fullName(name: string): string;
  /** Whether several different photos have the name. */
  isRepeated?(name: string): boolean;
  /** The set in which a name that is only a number counts, if the source says. */
  setOf?(name: string): string | undefined;
}

/** A folder, a zip or one photo. */
export function photosAt(source: string): PhotoSource {
  requireExisting(source);
  const head = isFolder(source) ? undefined : readHead(source);
  const isLone = head !== undefined && !isZip(head);
  if (isLone && !isPhotoName(source) && !photoFormat(head)) {
    const hint = 'Of shards, Parquet or annotations, first make a dataset with "boxwood dataset create".';
    const reason = 'this is not a photo, a folder or zip of photos, or a dataset';
    throw new BoxwoodError('unknown-format', reason, { path: source }, { hint });
  }
  const tree = openFileTree(isLone ? dirname(source) : source);
  const { kind, path } = tree;
  const containers = [{ number: 0, kind, link: linkToContainer(path, kind, path) }];
  return {
    path,
    names: isLone ? [basename(source)] : photosIn(tree),
    others: [],
    containers,
    reader: new MemberReader(path, containers),
    memberOf: (name) => ({ name, container: 0, ...(kind === 'zip' ? tree.locate(name) : {}) }),
    fullName: (name) => (kind === 'zip' ? name : `${basename(path)}/${name}`),
  };
}

export async function photosOfSamples(dataset: Dataset, rows: Uint32Array, context: Context): Promise<PhotoSource> {
  const chosen = new Set<string>();
  let done = 0;
  let photoless = 0;
  for (const samples of dataset.batches(rows)) {
    for (const { photos } of samples) for (const { name } of photos) chosen.add(name);
    photoless += samples.filter(({ photos }) => photos.length === 0).length;
    context.progress({ stage: 'Listing photos', done: (done += samples.length), total: rows.length, unit: 'samples' });
    await checkpoint(context);
  }
  if (photoless > 0 && chosen.size > 0)
    context.warn(`The image DB has nothing of ${counted(photoless, 'sample')} without a photo`);
  const prefix = photoPrefixOf(dataset);
  return {
    path: dataset.folder,
    names: [...chosen],
    others: rows.length < dataset.count ? dataset.photoNames().filter((name) => !chosen.has(name)) : [],
    isRepeated: (name) => dataset.photosCalled(name).length > 1,
    containers: dataset.containers,
    reader: dataset.memberReader(),
    memberOf: (name) => dataset.photosCalled(name)[0],
    fullName: (name) => name,
    setOf: (name) => (isBareId(name) && photoReference(name, prefix).prefix) || undefined,
  };
}
