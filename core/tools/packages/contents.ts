// Which files go into a package, and under which names.
import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, relative } from 'node:path';
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFolder, isWithin, realPath, requireExisting, visibleEntries } from '../../base/files.ts';
import { isImageDb, listVariants, locateImageDb } from '../../data/images/locate.ts';
import type { Description } from '../../data/kind.ts';
import { addedFolderOf, LOADER_FILE } from '../../storage/layouts.ts';
import { isLmdbFolder, LMDB_LOCK_FILE } from '../../storage/lmdb/lmdb-reader.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { databasesUnder } from '../inspection/database-kind.ts';
import { inspectPath } from '../inspection/inspect.ts';
import { KINDS_BUT_SAMPLES } from '../inspection/kinds.ts';
import { CARD_FILE, MANIFEST_FILE, SUMS_FILE } from '../manifests/manifest.ts';

export interface PackedItem {
  /** Inside the package. */
  path: string;
  /** On disk. */
  source: string;
  description?: Description;
}

export interface Contents {
  datasets: PackedItem[];
  /** From the path inside the package to the file on disk. */
  files: Map<string, string>;
}

export async function planContents(paths: string[], context: Context): Promise<Contents> {
  const contents: Contents = { datasets: [], files: new Map() };
  const names = new Map<string, string>();
  for (const source of new Set(paths.flatMap(pathsAt))) {
    // A variant keeps its place in its image folder, where the loader looks for it and its nbb file.
    const location = isLmdbFolder(source) && isImageDb(source) ? locateImageDb(source) : undefined;
    const top = location?.root ?? source;
    const name = names.get(top) ?? freeName(top, new Set(names.values()));
    names.set(top, name);
    const inPackage = (path: string): string => posix.join(name, relative(top, path));
    // A whole image folder also brings nbb files that have no variant of their own, and serve `all`.
    const beside = location && paths.includes(top) ? filesUnder(top) : location?.nbbFile ? [location.nbbFile] : [];
    for (const file of [...filesUnder(source), ...beside]) {
      contents.files.set(inPackage(file), file);
    }
    const description = await describe(source, context);
    // A folder such as `txt_db` is packed as it is, and stands for the DBs in it.
    const inside = description || !isFolder(source) ? [] : databasesUnder(source);
    if (inside.length === 0) contents.datasets.push({ path: inPackage(source), source, description });
    for (const db of inside) {
      contents.datasets.push({ path: inPackage(db), source: db, description: await describe(db, context) });
    }
  }
  return contents;
}

/** Such a package gets the Python loader. */
export function holdsDbs({ datasets }: Contents): boolean {
  return datasets.some(({ description }) => description?.kind === 'text-db' || description?.kind === 'image-db');
}

function pathsAt(path: string): string[] {
  requireExisting(path);
  if (isFolder(path) && visibleEntries(path).length === 0) {
    throw new BoxwoodError('empty-input', 'the folder is empty', { path });
  }
  if (isFolder(addedFolderOf(path)) && readsAdded(path)) return [path, addedFolderOf(path)];
  return !isLmdbFolder(path) && isImageDb(path) ? listVariants(path).map(({ folder }) => folder) : [path];
}

/** The user did not make that folder, and would not think of packing it. */
function readsAdded(index: string): boolean {
  const sources = isFolder(index) ? resolveProvenance(index)?.sources : undefined;
  return sources?.some((source) => isWithin(realPath(addedFolderOf(index)), realPath(source))) ?? false;
}

/** `img_db/coco` and `txt_db/coco` cannot both be `coco`. */
function freeName(path: string, taken: Set<string>): string {
  const isFree = (name: string): boolean =>
    !taken.has(name) && ![MANIFEST_FILE, CARD_FILE, SUMS_FILE, LOADER_FILE].includes(name);
  if (isFree(basename(path))) return basename(path);
  const qualified = `${basename(dirname(path))}-${basename(path)}`;
  let name = qualified;
  for (let attempt = 2; !isFree(name); attempt++) name = `${attempt}-${qualified}`;
  return name;
}

/** Links are followed. `above` are the real folders that lead here. */
export function* filesUnder(path: string, above: string[] = []): Generator<string> {
  const stats = at({ path }, () => statSync(path));
  if (stats.isFile()) return yield path;
  if (!stats.isDirectory()) throw new BoxwoodError('unsupported-format', 'a pipe or device cannot be packed', { path });
  const real = realpathSync(path);
  if (above.includes(real)) throw new BoxwoodError('bad-value', 'this link leads to a folder that holds it', { path });
  for (const name of visibleEntries(path)) {
    if (name !== LMDB_LOCK_FILE) yield* filesUnder(join(path, name), [...above, real]);
  }
}

/** Anything may be packed, such as a licence. Data of a known kind that is damaged may not. */
async function describe(path: string, context: Context): Promise<Description | undefined> {
  try {
    return await inspectPath(path, { among: KINDS_BUT_SAMPLES }, context);
  } catch (error) {
    if (error instanceof BoxwoodError && error.code === 'unknown-format') return undefined;
    throw error;
  }
}
