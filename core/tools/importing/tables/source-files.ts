// The tables among the sources. Several formats look at each, so a file is opened once, and a folder is listed once.
import { dirname, join, relative, sep } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { isFolder, isWithin } from '../../../base/files.ts';
import { NEVER_SKIPPED } from '../../../base/bad-items.ts';
import { counted, formatCount } from '../../../base/wording.ts';
import { isPhotoName, sharedDepth } from '../../../data/images/image-names.ts';
import { NOTES } from '../../../data/text/describe-annotations.ts';
import { openAnnotations } from '../../../data/text/sources/formats.ts';
import type { AnnotationFile } from '../../../data/text/sources/source.ts';
import { isZip } from '../../../formats/archives/zip.ts';
import { readHead } from '../../../formats/bytes/file-source.ts';
import { isParquet } from '../../../formats/tables/parquet.ts';
import { isNote, openFileTree, stemOf } from '../file-tree.ts';
import type { Intake, SourceFlags } from '../format.ts';
import { splitsNamedBy } from '../splits.ts';

const TABLE_NAME = /\.(jsonl?|ndjson|[ct]sv|parquet|txt|token|p)(\.gz)?$/i;
const SIDE_FILE = /^(dataset_infos?|dataset_dict|state|\d+_stats)\.json$/;
const HUB_SHARD = /(?:^|\/)(\w+(?:\.\w+)*)-\d{5}-of-\d{5}[^/]*$/;
/** A folder with more has a file for each photo. */
const MOST_TABLES_IN_A_FOLDER = 64;

export interface FolderListing {
  /** The files that may be tables. */
  tables: string[];
  photoCount: number;
  /** Whether photos have text files of their own. */
  hasCaptionFiles: boolean;
}

/** The flags are one object for as long as a command runs. */
const remembered = new WeakMap<SourceFlags, Map<string, unknown>>();

function once<T>(flags: SourceFlags, key: string, make: () => T): T {
  const known = remembered.get(flags) ?? new Map<string, unknown>();
  remembered.set(flags, known);
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as T;
}

export function listFolder(path: string, flags: SourceFlags): FolderListing {
  return once(flags, `listing ${path}`, () => {
    const listing: FolderListing = { tables: [], photoCount: 0, hasCaptionFiles: false };
    for (const { folder, files } of openFileTree(path).folders()) {
      const photos = files.filter(isPhotoName);
      const owners = new Set(photos.flatMap((name) => [name, stemOf(name)]));
      const isOwned = (name: string): boolean => owners.has(stemOf(name));
      const tables = files.filter(
        (name) =>
          TABLE_NAME.test(name) && !isOwned(name) && !isNote(name) && !NOTES.test(name) && !SIDE_FILE.test(name),
      );
      const areMany = tables.length > MOST_TABLES_IN_A_FOLDER;
      for (const name of tables) {
        if (!areMany || /^metadata\.|\.(parquet|jsonl)$/.test(name)) listing.tables.push(join(path, folder, name));
      }
      listing.photoCount += photos.length;
      listing.hasCaptionFiles ||= files.some((name) => name.endsWith('.txt') && isOwned(name));
    }
    return listing;
  });
}

/** Parquet's footer is quick to read again, and there may be thousands. */
export function openSourceFile(path: string, flags: SourceFlags, context: Context): Promise<AnnotationFile> {
  const open = (): Promise<AnnotationFile> => openAnnotations(path, flags, context);
  return isParquet(path) ? open() : once(flags, `table ${path}`, open);
}

/** Undefined if the file is at fault. `explainRefusal` says how, where no format takes it. */
export async function ifReadable<T>(
  read: () => Promise<T>,
  onFault?: (fault: BoxwoodError) => void,
): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof BoxwoodError) || (error.code !== 'usage' && NEVER_SKIPPED.includes(error.code))) throw error;
    onFault?.(error);
    return undefined;
  }
}

/** The file itself, or those in a folder. A folder that is given along with a file in it is only that file's photos. */
export function tablesAt(path: string, flags: SourceFlags, among: readonly string[] = []): string[] {
  if (!isFolder(path)) return isPhotoName(path) || isZip(readHead(path)) ? [] : [path];
  return among.some((other) => other !== path && isWithin(path, other)) ? [] : listFolder(path, flags).tables;
}

/** By the Hub's names for shards, or else by words such as `train` in the paths. */
export function splitsOfFiles(files: readonly string[]): (string | undefined)[] {
  const hub = files.map((path) => HUB_SHARD.exec(path)?.[1]);
  if (hub.every(Boolean)) return hub;
  const depth = sharedDepth(files.map((path) => dirname(path).split(sep)));
  return splitsNamedBy(files.map((path) => path.split(sep).slice(depth).join('/'))) ?? [];
}

/** Runs the reading of some of the folders' tables, and says what else those hold. */
export async function accountForRest(
  paths: readonly string[],
  used: readonly string[],
  { flags, leftOut, photoReport, context }: Intake,
  read: () => Promise<void>,
): Promise<void> {
  const [foundBefore, taken] = [photoReport.foundCount, new Set(used)];
  await read();
  let photoCount = 0;
  for (const folder of paths.filter(isFolder)) {
    const listing = listFolder(folder, flags);
    photoCount += listing.photoCount;
    for (const path of listing.tables) if (!taken.has(path)) leftOut.add('of another kind', relative(folder, path));
  }
  const found = photoReport.foundCount - foundBefore;
  if (photoCount > found) {
    context.warn(
      `The folder holds ${counted(photoCount, 'photo')}, and the samples have only ${formatCount(found)} of them.`,
    );
  }
}
