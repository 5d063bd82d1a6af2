// Writes the copy of a dataset that is packed, with links that lead to places in the package.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Context } from '../../base/context.ts';
import { counted } from '../../base/wording.ts';
import { addAttachment, hasFilter, imageKeysOf, type Attachment } from '../../data/datasets/attachments.ts';
import { readBackLinks, writeBackLinks } from '../../data/datasets/back-links.ts';
import { followContainer, linkToContainer, requireContainer } from '../../data/datasets/containers.ts';
import { copySamples } from '../../data/datasets/copy-samples.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { fingerprintOf } from '../../storage/fingerprint.ts';
import { DATASET_FILE, PROVENANCE_FILE } from '../../storage/layouts.ts';
import type { Link } from '../../storage/links.ts';
import type { Provenance } from '../../storage/provenance.ts';
import { hiddenBeside } from '../../storage/staging.ts';
import type { Contents } from './contents.ts';
import { gatherPhotos } from './dataset-photos.ts';
import type { PackedDataset } from './datasets.ts';

export interface DatasetCopy {
  /** Inside the package. */
  path: string;
  /** On disk. */
  folder: string;
  /** Of one that a filter made another dataset. */
  fingerprint?: string;
}

/** Writes it into `folder`, and points `contents` at it. */
export function stageDataset(
  contents: Contents,
  packed: PackedDataset,
  inPackage: (path: string) => string | undefined,
  folder: string,
  context: Context,
): Promise<DatasetCopy> {
  const { item, rows, leftOut } = packed;
  mkdirSync(folder);
  return withDataset(item.source, 'read', async (original) => {
    const checksum = await copySamples(original, rows, folder, context);
    await withDataset(folder, 'write', async (copy) => {
      const photosIn = (path: string): string | undefined => (leftOut ? undefined : inPackage(path));
      await packPhotos({ original, copy, contents, path: item.path }, photosIn, context);
      for (const attachment of packed.attachments) {
        const target = inPackage(attachment.path);
        if (target !== undefined) packAttachment({ original, copy, contents, path: item.path }, attachment, target);
      }
    });
    contents.files.set(posix.join(item.path, DATASET_FILE), join(folder, DATASET_FILE));
    const provenanceFile = posix.join(item.path, PROVENANCE_FILE);
    if (!leftOut || !contents.files.has(provenanceFile)) return { path: item.path, folder };
    const provenance = readPlainJsonFile(join(item.source, PROVENANCE_FILE)) as Provenance;
    const options = { ...provenance.options, checksum };
    writeFileSync(join(folder, PROVENANCE_FILE), JSON.stringify({ ...provenance, options }));
    contents.files.set(provenanceFile, join(folder, PROVENANCE_FILE));
    return { path: item.path, folder, fingerprint: fingerprintOf(folder) };
  });
}

interface Copying {
  original: Dataset;
  copy: Dataset;
  contents: Contents;
  /** The dataset's, inside the package. */
  path: string;
}

/** Folders and shards that are in the package anyway are linked to, and not packed twice. */
async function packPhotos(
  { original, copy, contents: { files }, path }: Copying,
  inPackage: (path: string) => string | undefined,
  context: Context,
): Promise<void> {
  const staying = new Map<number, string>();
  for (const container of original.containers) {
    const packed = inPackage(followContainer(original.folder, container).path);
    if (packed === undefined) continue;
    requireContainer(original.folder, container);
    staying.set(container.number, posix.relative(path, packed) || '.');
  }
  const reader = original.memberReader();
  const gathering = {
    reader,
    staying: new Set(staying.keys()),
    pathOf: (tar: number) => join(copy.folder, `${tar}.tar`),
  };
  const { tars, missing } = await gatherPhotos(copy, gathering, context).finally(() => reader.close());
  if (missing > 0) context.warn(`${path} names ${counted(missing, 'photo')} for which there is no file to pack.`);

  const { db } = copy;
  db.prepare('UPDATE containers SET relative = NULL').run();
  const relink = db.prepare('UPDATE containers SET relative = ? WHERE number = ?');
  for (const [number, relative] of staying) relink.run(relative, number);
  db.prepare('DELETE FROM containers WHERE relative IS NULL').run();
  let turn = 0;
  for (const tar of tars) {
    let name: string;
    do name = `photos-${String(turn++).padStart(5, '0')}.tar`;
    while (files.has(posix.join(path, name)));
    files.set(posix.join(path, name), tar.path);
    const { fingerprint } = linkToContainer(copy.folder, 'tar', tar.path);
    const insert = db.prepare("INSERT INTO containers VALUES (?, 'tar', ?, ?, ?)");
    insert.run(tar.number, join(original.folder, name), name, fingerprint);
  }
}

/** `target` is its path in the package. */
function packAttachment({ original, copy, contents, path }: Copying, attachment: Attachment, target: string): void {
  const { db } = copy;
  addAttachment(copy, { ...attachment, keys: imageKeysOf(original.db, attachment) });
  const number = copy.value<number>('SELECT max(number) FROM attachments');
  db.prepare('UPDATE attachments SET relative = ? WHERE number = ?').run(posix.relative(path, target), number);
  // A filter's digests hold only while the rows keep their numbers, and then the filter is kept too.
  if (hasFilter(attachment)) {
    const sql = 'UPDATE attachments SET rows_digest = ?, photos_digest = ? WHERE number = ?';
    db.prepare(sql).run(attachment.rowsDigest, attachment.photosDigest, number);
  }
  if (!existsSync(hiddenBeside(attachment.path, 'datasets'))) return;
  const backLink = hiddenBeside(target, 'datasets');
  const earlier = contents.files.get(backLink);
  const links = earlier ? readBackLinks(earlier) : [];
  const file = join(copy.folder, `link-${number}.json`);
  const link: Link = { path: original.folder, relative: posix.relative(posix.dirname(target), path) };
  writeBackLinks(file, [...links, link]);
  contents.files.set(backLink, file);
}

/** Packing compacts DBs and rewrites plans. `fingerprints` are theirs as packed, by their paths in the package. */
export function refreshAttachments(
  { path, folder }: DatasetCopy,
  fingerprints: Map<string, string | undefined>,
): Promise<void> {
  return withDataset(folder, 'write', ({ db }) => {
    const update = db.prepare('UPDATE attachments SET fingerprint = ? WHERE relative = ?');
    for (const [target, fingerprint] of fingerprints) update.run(fingerprint, posix.relative(path, target));
  });
}
