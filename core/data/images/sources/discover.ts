// Which files a SOURCE argument stands for.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { isFile, isFolder, requireExisting, visibleEntries } from '../../../base/files.ts';
import { someOf } from '../../../base/wording.ts';
import { tarHead } from '../../../formats/archives/tar.ts';
import { isZip, listZip } from '../../../formats/archives/zip.ts';
import { isHdf5 } from '../../../formats/arrays/hdf5.ts';
import { isNpy } from '../../../formats/arrays/npy.ts';
import { readHead, withFile } from '../../../formats/bytes/file-source.ts';
import { isGzip } from '../../../formats/bytes/gzip.ts';
import { whyUnknown } from '../../../formats/bytes/why-unknown.ts';
import { isLmdbFolder, LMDB_DATA_FILE } from '../../../storage/lmdb/lmdb-reader.ts';
import { isPhotoName } from '../image-names.ts';
import { isImageDb } from '../locate.ts';
import { INFO_SUFFIX, infoPathOf, namesRegions, NO_BOXES } from './image-files.ts';
import { isMmfLmdb } from './lmdb.ts';
import { tsvSideFiles } from './side-files.ts';
import type { SourceFile } from './source.ts';
import { dialectOfFile } from './tsv-layouts.ts';
import { NO_FEATURES } from './tsv.ts';

export interface Discovery {
  /** An image DB among them may still be a folder of variants. */
  files: SourceFile[];
  /** The folders that hold photos. */
  photos: Set<string>;
  /** Links to nothing, other than those that are among `files` by their names. */
  dangling: string[];
  /** Why something that looks like features cannot be used. */
  refusal?: BoxwoodError;
}

export interface SearchLimits {
  /** Levels of folders below the one that is named. */
  depth: number;
  /** How many files may be opened to tell their format. */
  looks: number;
}

const FULL_SEARCH: SearchLimits = { depth: 4, looks: Infinity };

/** A folder may hold a million of these, so they are not opened. One that is not what it claims is a bad item. */
export function formatByName(name: string): 'npz' | 'npy' | 'photo' | undefined {
  const extension = /\.(np[zy])(\.gz)?$/i.exec(name)?.[1].toLowerCase() as 'npz' | 'npy' | undefined;
  return extension ?? (isPhotoName(name.replace(/\.gz$/i, '')) ? 'photo' : undefined);
}

/** For a file that cannot be opened. */
export function mayHoldFeatures(name: string): boolean {
  return /\.(np[zy]|tsv(\.\d+)?|h5|hdf5?|l?mdb|tar|tgz|zip)(\.gz)?$/i.test(name);
}

/** Finding nothing is an error that says why. */
export function requireSources(path: string): Discovery {
  requireExisting(path);
  const found = discover(path);
  if (found.files.length > 0) return found;
  if (found.refusal) throw found.refusal;
  if (!isFolder(path))
    throw new BoxwoodError('unknown-format', whyUnknown(path).replace('that Boxwood knows', 'of region features'), {
      path,
    });
  const names = visibleEntries(path);
  const holds = names.length > 0 ? `it holds ${someOf(names)}` : 'it is empty';
  throw new BoxwoodError('empty-input', `there are no region features in this folder; ${holds}`, { path });
}

export function discover(path: string, limits: SearchLimits = FULL_SEARCH): Discovery {
  const found: Discovery = { files: [], photos: new Set(), dangling: [] };
  const seen = new Set<string>();
  let { looks } = limits;

  const addFile = (file: string, isAmongPairs: boolean, has: (path: string) => boolean): void => {
    const format = formatByName(file) ?? (looks-- > 0 ? formatByContent(file) : undefined);
    if (format === 'photo') found.photos.add(dirname(file));
    else if (format === 'labels') found.refusal ??= new BoxwoodError('missing-field', NO_FEATURES, { path: file });
    else if (format === 'npy' && !isAmongPairs)
      found.refusal ??= new BoxwoodError('missing-field', NO_BOXES, { path: file });
    else if (format === 'npy' && INFO_SUFFIX.test(file) && has(file.replace(INFO_SUFFIX, ''))) return;
    else if (format) found.files.push({ format, path: file });
  };

  const addFolder = (folder: string, depth: number): void => {
    const real = realpathSync(folder);
    if (seen.has(real)) return;
    seen.add(real);
    if (isLmdbFolder(folder)) {
      const format = isImageDb(folder) ? 'image-db' : isMmfLmdb(folder) ? 'mmf-lmdb' : undefined;
      if (format) found.files.push({ format, path: folder });
      return;
    }
    const entries = at({ path: folder }, () => readdirSync(folder, { withFileTypes: true }))
      .filter(({ name }) => !name.startsWith('.') && name !== '__MACOSX' && name !== 'lost+found')
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const infos = entries.some(({ name }) => INFO_SUFFIX.test(name)) && new Set(entries.map(({ name }) => name));
    const holdsVariants = entries.some(({ name }) => /^(all|feat_)/.test(name)) && isImageDb(folder);
    if (holdsVariants) found.files.push({ format: 'image-db', path: folder });
    for (const entry of entries) {
      const child = `${folder}/${entry.name}`;
      const isLink = entry.isSymbolicLink();
      if (entry.isFile() || (isLink && (formatByName(child) ?? isFile(child)))) {
        addFile(child, Boolean(infos), (mate) => infos && infos.has(basename(mate)));
      } else if (
        depth > 0 &&
        (entry.isDirectory() || (isLink && isFolder(child))) &&
        !(holdsVariants && isLmdbFolder(child))
      ) {
        addFolder(child, depth - 1);
      } else if (isLink && !existsSync(child)) found.dangling.push(child);
    }
  };

  if (isFolder(path)) addFolder(path, limits.depth);
  else if (basename(path) === LMDB_DATA_FILE) addFolder(dirname(path), 0);
  else if (INFO_SUFFIX.test(path)) addFile(path.replace(INFO_SUFFIX, ''), true, isFile);
  else addFile(path, formatByName(path) === 'npy' && isFile(infoPathOf(path)), isFile);
  return { ...found, files: withoutCopies(found.files) };
}

function formatByContent(path: string): SourceFile['format'] | 'labels' | undefined {
  const head = readHead(path);
  if (isHdf5(head)) return 'hdf5';
  if (isNpy(head)) return 'npy';
  if (isZip(head)) {
    const arrays = withFile(path, listZip).map(({ name }) => name.replace(/\.npy$/, ''));
    return namesRegions(arrays) ? 'npz' : 'archive';
  }
  if (isGzip(head) || tarHead(path)) return 'archive';
  const layout = dialectOfFile(path)?.layout;
  return layout === 'labels' ? layout : layout && layout !== 'sizes' ? 'tsv' : undefined;
}

/**
 * People keep the archive that they unpacked, and the image DB that they built, beside the features. So those count
 * only where there is nothing else. VinVL's predictions repeat its features, and only label them.
 */
function withoutCopies(files: SourceFile[]): SourceFile[] {
  const labels = new Set(
    files
      .filter(({ format, path }) => format === 'tsv' && dialectOfFile(path)?.layout === 'oscar')
      .map((file) => tsvSideFiles(file).labels),
  );
  const loose = files.filter(({ format, path }) => format !== 'archive' && format !== 'image-db' && !labels.has(path));
  // A gzipped shard is no copy unless it has been unpacked.
  const isShard = ({ format, path }: SourceFile): boolean =>
    format === 'archive' && /\.tsv[^/]*\.gz$/i.test(path) && !isFile(path.slice(0, -3));
  if (loose.length > 0) return [...loose, ...files.filter(isShard)];
  const databases = files.filter(({ format }) => format === 'image-db');
  return databases.length > 0 ? databases : files;
}
