// Leaving records out of a package. The DBs on disk stay as they are: trimmed copies are packed in their place.
import { join, posix, relative } from 'node:path';
import type { Context } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import { counted, formatCount, someOf } from '../base/wording.ts';
import { isImageDb, locateImageDb } from '../images/locate.ts';
import { inspectPath } from '../inspection/inspect.ts';
import { imagesAt, keysOf, nounOf, withDatabases, type Database } from '../selection/collection.ts';
import { readIdList, RowFinder } from '../selection/named-rows.ts';
import { writeSelection } from '../selection/write-selection.ts';
import { isLmdbFolder } from '../storage/lmdb-reader.ts';
import { filesUnder, type Contents, type PackedDataset } from './contents.ts';

export interface Exclusions {
  /** Files of ids. */
  exclude?: string[];
  /** The DB that each of them is for. Without it, every list is for every DB. */
  excludeFrom?: string[];
}

export interface Trim {
  dataset: PackedDataset;
  kept: number[];
  /** For the card. */
  fact: [string, string];
}

/** Texts go with their images, since a text whose image is missing stops the trainer. */
export async function planTrims({ datasets }: Contents, options: Exclusions, context: Context): Promise<Trim[]> {
  const { exclude = [], excludeFrom } = options;
  if (excludeFrom && excludeFrom.length !== exclude.length) {
    throw new BoxwoodError('usage', '--exclude-from takes one DB for each list of --exclude');
  }
  if (exclude.length === 0) return [];
  const ofKind = (kind: string): PackedDataset[] => datasets.filter(({ description }) => description?.kind === kind);
  const [images, texts] = [ofKind('image-db'), ofKind('text-db')];
  return withDatabases({}, async (open) => {
    const members = [...images, ...texts].map((dataset) => ({
      dataset,
      db: open(dataset.source),
      out: new Set<number>(),
    }));
    for (const [index, file] of exclude.entries()) {
      const from = excludeFrom?.[index];
      const targets = members.filter(({ dataset }) => !from || familyOf(dataset.source) === familyOf(from));
      if (targets.length === 0) {
        throw new BoxwoodError('not-found', 'the package holds no such DB to leave records out of', {
          path: from ?? file,
        });
      }
      await markRows(file, targets, context);
    }
    const imageDbs = members.slice(0, images.length);
    const keys = (leftOut: boolean): Set<string> =>
      new Set(imageDbs.flatMap(({ db, out }) => keysOf(db).filter((_, row) => out.has(row) === leftOut)));
    const gone = keys(true).difference(keys(false));
    for (const { db, out } of gone.size > 0 ? members.slice(images.length) : []) {
      keysOf(db).forEach((_, row) => imagesAt(db, row).some((key) => gone.has(key)) && out.add(row));
    }
    const trims = members.filter(({ out }) => out.size > 0).map(trimOf);
    for (const { path } of trims.length > 0 ? [...ofKind('index'), ...ofKind('plan')] : []) {
      context.warn(`${path} is packed as it is, and may still name records that are left out`);
    }
    return trims;
  });
}

/** Writes the trimmed copies into `scratch`, and points `contents` at them. */
export async function applyTrims(contents: Contents, trims: Trim[], scratch: string, context: Context): Promise<void> {
  for (const [index, { dataset, kept, fact }] of trims.entries()) {
    const out = join(scratch, `trimmed-${index}`);
    const { path } = await withDatabases({}, (open) =>
      writeSelection(
        [{ db: open(dataset.source), rows: kept }],
        { out, force: false, selection: { export: true } },
        context,
      ),
    );
    for (const name of contents.files.keys()) if (name.startsWith(`${dataset.path}/`)) contents.files.delete(name);
    // An image DB's nbb file lies beside its variant.
    const top = path === out ? dataset.path : posix.dirname(dataset.path);
    for (const file of filesUnder(out)) contents.files.set(posix.join(top, relative(out, file)), file);
    const description = await inspectPath(path, {}, context);
    dataset.description = { ...description, facts: [...description.facts, fact] };
  }
}

interface Member {
  dataset: PackedDataset;
  db: Database;
  /** The rows that are left out. */
  out: Set<number>;
}

async function markRows(file: string, targets: Member[], context: Context): Promise<void> {
  const { ids } = await readIdList(file);
  const unknown = new Set(ids);
  for (const { db, out } of targets) {
    const finder = new RowFinder(db);
    for (const id of ids) {
      for (const row of finder.rowsOf(id)) {
        out.add(row);
        unknown.delete(id);
      }
    }
  }
  if (unknown.size > 0) context.warn(`No DB has ${counted(unknown.size, 'id')} to leave out: ${someOf([...unknown])}`);
}

function trimOf({ dataset, db, out }: Member): Trim {
  const kept = keysOf(db).flatMap((_, row) => (out.has(row) ? [] : row));
  if (kept.length === 0) throw new BoxwoodError('empty-input', `every ${nounOf(db)} is left out`, { path: db.path });
  return { dataset, kept, fact: ['Left out', `${formatCount(out.size)} of ${counted(db.count, nounOf(db))}`] };
}

/** The variants of an image DB can share an nbb file, so they lose the same images. */
function familyOf(path: string): string {
  return isLmdbFolder(path) && isImageDb(path) ? locateImageDb(path).root : path;
}
