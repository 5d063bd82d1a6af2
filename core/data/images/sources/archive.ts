// Sources inside an archive. Files for each image and self-contained TSVs stream; the rest is left in the spool.
import { buffer } from 'node:stream/consumers';
import { BoxwoodError, toBoxwoodError } from '../../../base/errors.ts';
import { tarHead } from '../../../formats/archives/tar.ts';
import { isZip, MAX_MEMBER_BYTES } from '../../../formats/archives/zip.ts';
import { isHdf5 } from '../../../formats/bags/hdf5.ts';
import { memorySource } from '../../../formats/bytes/byte-source.ts';
import { withFile } from '../../../formats/bytes/file-source.ts';
import { isTorch } from '../../../formats/python/torch.ts';
import { gunzipped, isGzip } from '../../../formats/bytes/gzip.ts';
import { isLmdbHead } from '../../../storage/lmdb/lmdb-reader.ts';
import { withHead } from '../../../formats/bytes/open.ts';
import { archiveMembers, isLoneGzip, passOver } from './archive-members.ts';
import { whatItHolds } from './array-sets.ts';
import {
  filesItem,
  formatByName,
  INFO_SUFFIX,
  infoPathOf,
  mayHoldFeatures,
  type FileRef,
  type FilesItem,
  type ImageFile,
} from './image-files.ts';
import { idTableOf, tsvSideFiles } from './side-files.ts';
import { IMAGES_PER_ITEM, type FeatureFormat, type Pass } from './source.ts';
import type { ArchiveMember } from './tar-files.ts';
import { dialectOf, TSV_HEAD_BYTES } from './tsv-layouts.ts';
import { needsSideFiles, streamedTsvItems, type TsvItem } from './tsv.ts';

/** In a tar, the two files of an image may lie far apart. Those that wait beyond this go to the spool. */
const MAX_WAITING_BYTES = 128 << 20;
const DATABASE_PART = /(^|\/)(data\.mdb|nbb_[^/]+\.json)$|imgid2idx\.pkl$/;
const HIDDEN = /(^|\/)(\.[^./]|__MACOSX\/)/;
const CONTAINER = /\.(pt|pth|pkl|pickle|safetensors|msgpack|lmdb)$/i;
const MEMBERS_TRIED = 100;
const LARGEST_PROBED_MEMBER = 64 << 20;

export const archiveFormat: FeatureFormat = {
  name: 'archive',
  matches: ({ path, head }) => (isZip(head) ? !withFile(path, isTorch) : isGzip(head) || Boolean(tarHead(path))),
  holdsFeatures: archiveHoldsFeatures,
  filesRead: (file) => [file.path, ...Object.values(tsvSideFiles(file)), idTableOf(file)],
  mayBeUntyped: true,
  async *items({ path }, pass) {
    let hasStreamed = false;
    for await (const item of archiveItems(path, pass)) {
      hasStreamed = true;
      yield item;
    }
    yield* pass.unpackedItems(path, !hasStreamed);
  },
};

async function* archiveItems(archive: string, { spool, signal, encoding }: Pass): AsyncGenerator<FilesItem | TsvItem> {
  const isLone = isLoneGzip(archive);
  const waiting = new Map<string, FileRef>();
  let waitingBytes = 0;
  let files: ImageFile[] = [];

  async function pairUp(name: string, file: FileRef): Promise<void> {
    const isInfo = INFO_SUFFIX.test(name);
    const mateName = isInfo ? name.replace(INFO_SUFFIX, '') : infoPathOf(name);
    const mate = waiting.get(mateName);
    if (mate) {
      waiting.delete(mateName);
      waitingBytes -= mate.bytes?.length ?? 0;
      files.push({ format: 'npy', ...(isInfo ? mate : file), info: isInfo ? file : mate });
    } else if (file.bytes && (waitingBytes > MAX_WAITING_BYTES || spool.folderOf(archive))) {
      await spool.add(archive, name, [file.bytes], signal);
    } else {
      waiting.set(name, file);
      waitingBytes += file.bytes?.length ?? 0;
    }
  }

  async function* otherItems(member: ArchiveMember, path: string): AsyncGenerator<TsvItem> {
    let [head, chunks] = await withHead(member.chunks(), TSV_HEAD_BYTES);
    let { name } = member;
    if (isGzip(head)) {
      [head, chunks] = await withHead(gunzipped(chunks), TSV_HEAD_BYTES);
      name = name.replace(/\.gz$/i, '');
    }
    const dialect = dialectOf(head);
    if (dialect && (isLone || !needsSideFiles(dialect))) {
      yield* streamedTsvItems({ format: 'tsv', path }, dialect, chunks, member.through, encoding);
    } else if (dialect || isHdf5(head) || DATABASE_PART.test(name) || CONTAINER.test(name)) {
      await spool.add(archive, name, chunks, signal);
    } else {
      await passOver(chunks, () => !member.isInTar || signal.aborted);
    }
  }

  let sawInfo = false;
  let through = 0;
  for await (const member of archiveMembers(archive)) {
    signal.throwIfAborted();
    const { name, entry } = member;
    const path = isLone ? archive : `${archive}/${name}`;
    const format = formatByName(name);
    if (HIDDEN.test(name) || format === 'photo') continue;
    try {
      if (member.problem) {
        if (mayHoldFeatures(name)) files.push({ format: 'npz', path, problem: member.problem });
      } else if (!format) yield* otherItems(member, path);
      else {
        const file: FileRef = entry
          ? { path, zip: { path: archive, entry } }
          : { path, bytes: await buffer(limited(member.chunks())) };
        if (format === 'npz') files.push({ format, ...file });
        else await pairUp(name, file);
        sawInfo ||= INFO_SUFFIX.test(name);
      }
    } catch (error) {
      throw toBoxwoodError(error, { path });
    }
    through = member.through();
    if (files.length < IMAGES_PER_ITEM) continue;
    yield filesItem(files, through);
    files = [];
  }
  // An .npy without its _info.npy is a bad item if the archive has such pairs, and otherwise no image at all.
  if (sawInfo) for (const file of waiting.values()) files.push({ format: 'npy', ...file });
  if (files.length > 0) yield filesItem(files, through);
}

async function* limited(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > MAX_MEMBER_BYTES)
      throw new BoxwoodError('limit-exceeded', "one image's file may take at most 1 GiB");
    yield chunk;
  }
}

async function archiveHoldsFeatures(path: string): Promise<boolean> {
  let looks = MEMBERS_TRIED;
  for await (const member of archiveMembers(path)) {
    const { name } = member;
    if (formatByName(name) === 'npz' || INFO_SUFFIX.test(name) || /\.(h5|hdf5)$|\.lmdb\/|imgid2idx/i.test(name))
      return true;
    if (CONTAINER.test(name)) {
      const [head, chunks] = await withHead(member.chunks(), LARGEST_PROBED_MEMBER);
      const holds = whatItHolds(memorySource(head));
      const isFeatures = isLmdbHead(head) || holds === 'one image' || holds === 'images';
      await passOver(chunks, () => isFeatures || !member.isInTar);
      if (isFeatures) return true;
    } else if (!formatByName(name) && (/\.tsv/i.test(name) || looks === MEMBERS_TRIED)) {
      const [head, chunks] = await withHead(member.chunks(), TSV_HEAD_BYTES);
      const isFeatures = dialectOf(head) !== undefined;
      await passOver(chunks, () => isFeatures || !member.isInTar);
      if (isFeatures) return true;
    }
    if (--looks === 0) break;
  }
  return false;
}
