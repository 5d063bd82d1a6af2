// Sources inside an archive. Files for each image and self-contained TSVs stream; the rest is left in the spool.
import { toBoxwoodError } from '../../../base/errors.ts';
import { tarHead } from '../../../formats/archives/tar.ts';
import { isZip, MAX_MEMBER_BYTES } from '../../../formats/archives/zip.ts';
import { isHdf5 } from '../../../formats/bags/hdf5.ts';
import { memorySource } from '../../../formats/bytes/byte-source.ts';
import { withFile } from '../../../formats/bytes/file-source.ts';
import { isTorch } from '../../../formats/python/torch.ts';
import { gunzipped, isGzip } from '../../../formats/bytes/gzip.ts';
import { isLmdbHead } from '../../../storage/lmdb/lmdb-reader.ts';
import { withHead } from '../../../formats/bytes/open.ts';
import { archiveMembers, isLoneGzip } from './archive-members.ts';
import { whatItHolds } from './array-sets.ts';
import {
  filesItem,
  formatByName,
  INFO_SUFFIX,
  infoPathOf,
  mayHoldFeatures,
  whole,
  type FileRef,
  type ImageFile,
} from './image-files.ts';
import { idTableOf, tsvSideFiles } from './side-files.ts';
import { IMAGES_PER_ITEM, type FeatureFormat, type Pass, type SourceItem } from './source.ts';
import { dialectOf, TSV_HEAD_BYTES } from './tsv-layouts.ts';
import { needsSideFiles, streamedTsvItems } from './tsv.ts';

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
  items: ({ path }, pass) => archiveItems(path, pass),
};

async function* archiveItems(archive: string, pass: Pass): AsyncGenerator<SourceItem> {
  const { spool, signal, encoding } = pass;
  const isLone = isLoneGzip(archive);
  const waiting = new Map<string, FileRef>();
  let waitingBytes = 0;
  const files: ImageFile[] = [];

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

  let sawInfo = false;
  let hasStreamed = false;
  let share = 0;
  for await (const { name, entry, content, through } of archiveMembers(archive)) {
    signal.throwIfAborted();
    const path = isLone ? archive : `${archive}/${name}`;
    const format = formatByName(name);
    if (HIDDEN.test(name) || format === 'photo') continue;
    try {
      if (typeof content === 'string') {
        if (mayHoldFeatures(name)) files.push({ format: 'npz', path, problem: content });
      } else if (format) {
        const file = entry ? { path, zip: { path: archive, entry } } : { path, bytes: await inMemory(content) };
        if (format === 'npz') files.push({ format, ...file });
        else await pairUp(name, file);
        sawInfo ||= INFO_SUFFIX.test(name);
      } else {
        const [start, stored] = await withHead(content, TSV_HEAD_BYTES);
        const [head, chunks] = isGzip(start) ? await withHead(gunzipped(stored), TSV_HEAD_BYTES) : [start, stored];
        const plainName = isGzip(start) ? name.replace(/\.gz$/i, '') : name;
        const dialect = dialectOf(head);
        if (dialect && (isLone || !needsSideFiles(dialect))) {
          hasStreamed = true;
          yield* streamedTsvItems({ format: 'tsv', path }, dialect, chunks, through, encoding);
        } else if (dialect || isHdf5(head) || DATABASE_PART.test(plainName) || CONTAINER.test(plainName)) {
          await spool.add(archive, plainName, chunks, signal);
        }
      }
    } catch (error) {
      throw toBoxwoodError(error, { path });
    }
    share = through();
    hasStreamed ||= files.length > 0;
    if (files.length === IMAGES_PER_ITEM) yield filesItem(files.splice(0), share);
  }
  // An .npy without its _info.npy is a bad item if the archive has such pairs, and otherwise no image at all.
  if (sawInfo) for (const file of waiting.values()) files.push({ format: 'npy', ...file });
  if (files.length > 0) yield filesItem(files, share);
  yield* pass.unpackedItems(archive, !hasStreamed && files.length === 0);
}

async function inMemory(content: AsyncIterable<Buffer>): Promise<Buffer> {
  const [bytes] = await withHead(content, MAX_MEMBER_BYTES + 1);
  return whole(memorySource(bytes));
}

async function archiveHoldsFeatures(path: string): Promise<boolean> {
  let looks = MEMBERS_TRIED;
  for await (const { name, content } of archiveMembers(path)) {
    if (formatByName(name) === 'npz' || INFO_SUFFIX.test(name) || /\.(h5|hdf5)$|\.lmdb\/|imgid2idx/i.test(name))
      return true;
    const headOf = async (length: number): Promise<Buffer> =>
      typeof content === 'string' ? Buffer.alloc(0) : (await withHead(content, length))[0];
    if (CONTAINER.test(name)) {
      const head = await headOf(LARGEST_PROBED_MEMBER);
      if (isLmdbHead(head) || (whatItHolds(memorySource(head)) ?? 'other') !== 'other') return true;
    } else if (!formatByName(name) && (/\.tsv/i.test(name) || looks === MEMBERS_TRIED)) {
      if (dialectOf(await headOf(TSV_HEAD_BYTES))) return true;
    }
    if (--looks === 0) break;
  }
  return false;
}
