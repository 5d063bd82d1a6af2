// Which files a SOURCE argument stands for.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, extname } from 'node:path';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { contentsNote, isFile, isFolder, requireExisting } from '../../../base/files.ts';
import { containerOf } from '../../../formats/bags/containers.ts';
import { fileAt, readHead, withFile } from '../../../formats/bytes/file-source.ts';
import { whyUnknown } from '../../../formats/bytes/why-unknown.ts';
import { isLmdb, isLmdbFolder, LMDB_DATA_FILE, withLmdb } from '../../../storage/lmdb/lmdb-reader.ts';
import { isImageDb } from '../locate.ts';
import { setFormat, whatItHolds } from './array-sets.ts';
import { FEATURE_FORMATS } from './formats.ts';
import { dictFormat, formatByName, INFO_SUFFIX, infoPathOf, NO_BOXES } from './image-files.ts';
import { isFeatureLmdb } from './lmdb.ts';
import { tsvSideFiles } from './side-files.ts';
import type { Candidate, SourceFile } from './source.ts';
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

/** Finding nothing is an error that says why. */
export function requireSources(path: string): Discovery {
  requireExisting(path);
  const found = discover(path);
  if (found.files.length > 0) return found;
  if (found.refusal) throw found.refusal;
  // Reading it says what it holds instead.
  if (isFile(path) && withFile(path, containerOf)) return { ...found, files: [{ format: setFormat.name, path }] };
  if (isLmdb(path)) {
    withLmdb(path, (lmdb) => lmdb.refuseNamedDatabases());
    throw new BoxwoodError('empty-input', 'the records of this LMDB hold no region features with boxes', { path });
  }
  if (!isFolder(path))
    throw new BoxwoodError('unknown-format', whyUnknown(path).replace('that Boxwood knows', 'of region features'), {
      path,
    });
  const holds = contentsNote(path) || '; it is empty';
  throw new BoxwoodError('empty-input', `there are no region features in this folder${holds}`, { path });
}

export function discover(path: string, limits: SearchLimits = FULL_SEARCH): Discovery {
  const found: Discovery = { files: [], photos: new Set(), dangling: [] };
  const seen = new Set<string>();
  let { looks } = limits;

  // Files of one extension in one folder are taken to be alike, so that few are opened and no damaged one is passed over.
  const siblings = new Map<string, string>();
  const files: (Partial<SourceFile> & { path: string; isSound?: boolean })[] = [];

  const addFile = (file: string, isAmongPairs: boolean): void => {
    const named = formatByName(file);
    if (named === 'photo') return void found.photos.add(dirname(file));
    if (named === 'npy' && isAmongPairs) return void files.push({ format: named, path: file });
    const known = siblings.get(familyOf(file));
    if (known && known !== setFormat.name) return void files.push({ format: known, path: file });
    const candidate = looks-- > 0 ? candidateAt(file) : undefined;
    const format = named
      ? formatOfNamed(named, candidate)
      : candidate && FEATURE_FORMATS.find((one) => one.matches?.(candidate))?.name;
    if (format === 'npy' && !isAmongPairs)
      found.refusal ??= new BoxwoodError('missing-field', NO_BOXES, { path: file });
    else files.push({ format, path: file, isSound: !format && (!candidate || candidate.holds() === 'other') });
    if (extname(file) && (format === setFormat.name || format === dictFormat.name || (format === 'npz' && !known)))
      siblings.set(familyOf(file), format);
    if (!format && candidate && dialectOfFile(file)?.layout === 'labels')
      found.refusal ??= new BoxwoodError('missing-field', NO_FEATURES, { path: file });
  };

  const addFolder = (folder: string, depth: number): void => {
    const real = realpathSync(folder);
    if (seen.has(real)) return;
    seen.add(real);
    if (isLmdbFolder(folder)) {
      const format = isImageDb(folder) ? 'image-db' : isFeatureLmdb(folder) ? 'lmdb' : undefined;
      if (format) files.push({ format, path: folder });
      return;
    }
    const entries = at({ path: folder }, () => readdirSync(folder, { withFileTypes: true }))
      .filter(({ name }) => !name.startsWith('.') && name !== '__MACOSX' && name !== 'lost+found')
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const infos = entries.some(({ name }) => INFO_SUFFIX.test(name)) && new Set(entries.map(({ name }) => name));
    const holdsVariants = entries.some(({ name }) => /^(all|feat_)/.test(name)) && isImageDb(folder);
    if (holdsVariants) files.push({ format: 'image-db', path: folder });
    for (const entry of entries) {
      const child = `${folder}/${entry.name}`;
      const isLink = entry.isSymbolicLink();
      if (entry.isFile() || (isLink && (formatByName(child) ?? isFile(child)))) {
        const isMate = infos && INFO_SUFFIX.test(entry.name) && infos.has(entry.name.replace(INFO_SUFFIX, ''));
        if (!isMate) addFile(child, Boolean(infos));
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
  else if (INFO_SUFFIX.test(path)) addFile(path.replace(INFO_SUFFIX, ''), true);
  else addFile(path, formatByName(path) === 'npy' && isFile(infoPathOf(path)));
  for (const { path: file, format: told, isSound } of files) {
    const format = told ?? siblings.get(familyOf(file));
    if (format && !(isSound && format === setFormat.name)) found.files.push({ format, path: file });
  }
  return { ...found, files: withoutCopies(found.files) };
}

function familyOf(path: string): string {
  return `${dirname(path)}/*${extname(path)}`;
}

function candidateAt(path: string): Candidate {
  let verdict: { holds: ReturnType<Candidate['holds']> } | undefined;
  let head: Buffer | undefined;
  return {
    path,
    get head(): Buffer {
      return (head ??= readHead(path));
    },
    holds: () => (verdict ??= { holds: whatItHolds(fileAt(path), path) }).holds,
  };
}

/** An .npz or an .npy is what its name says, unless it proves to be a set or a saved dict. */
function formatOfNamed(named: string, candidate: Candidate | undefined): string {
  const holds = candidate && isFile(candidate.path) ? candidate.holds() : undefined;
  return holds === 'images' ? setFormat.name : holds === 'one image' && named === 'npy' ? dictFormat.name : named;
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
