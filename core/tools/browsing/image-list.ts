// An image DB as a list of images or of regions, narrowed by a filter.
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import type { ImageDb } from '../../data/images/image-db.ts';
import { DETECTOR_FILE } from '../../storage/layouts.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { readDetector } from '../../data/images/detector-file.ts';
import { CLASS_FIELDS, classesOf, findClassNames, readClassNames } from './box-labels.ts';
import { keptRecords, type Within } from './db-samples.ts';
import { allMatches, filteredPage, isWithinSpan, recordMemo, type Sieve, type Span } from './filtered-page.ts';
import { cardReader, type ImageCard, type ImageSource } from './image-cards.ts';
import { imageDbs } from './open-databases.ts';
import { pageOf, type Page, type PageRange } from './page.ts';

export interface ImageFilter {
  /** Part of a key, in any case. */
  key?: string;
  /** A class that at least one box has. */
  label?: number;
  boxes?: Span;
  ids?: string[];
  within?: Within;
}

/** An image, or with `row` one of its regions. The nbb rule may count a row that is not stored. */
export interface ImageTile extends ImageCard {
  row?: number;
}

export interface ClassList {
  file?: string;
  names: string[];
  /** The classes among a sample of the images, commonest first. Empty if the DB stores none. */
  common: number[];
}

const CLASS_SAMPLE = 200;

const boxCountAt = recordMemo((db: ImageDb, index) => db.nbb(db.keys()[index]), 0);
const classesAt = recordMemo((db: ImageDb, index) => classesOf(db.read(db.keys()[index], CLASS_FIELDS)) ?? [], []);

function rowsOfClass(db: ImageDb, index: number, label: number): number[] {
  return classesAt(db, index).flatMap((each, row) => (each === label ? row : []));
}

function imageSieve(path: string, filter: ImageFilter, regions: boolean): Sieve {
  const db = imageDbs.get(path);
  const keys = db.keys();
  const kept =
    filter.within && keptRecords({ owner: db, path, count: keys.length, idAt: (at) => keys[at] }, filter.within);
  return {
    owner: db,
    filter: [filter, regions, kept?.name],
    count: keys.length,
    measure: (index) => boxCountAt(db, index),
    prepare() {
      const { boxes, label } = filter;
      const [part, ids] = [filter.key?.toLowerCase(), filter.ids && new Set(filter.ids)];
      return (index) => {
        if (ids?.has(keys[index]) === false || (part && !keys[index].toLowerCase().includes(part))) return 0;
        if (kept?.has(index) === false || !isWithinSpan(boxCountAt(db, index), boxes)) return 0;
        if (label === undefined) return regions ? boxCountAt(db, index) : 1;
        return regions ? rowsOfClass(db, index, label).length : Number(classesAt(db, index).includes(label));
      };
    },
  };
}

export function imagePage(
  source: ImageSource,
  filter: ImageFilter,
  regions: boolean,
  range: PageRange,
): Page<ImageTile> {
  const db = imageDbs.get(source.path);
  const [keys, cardOf] = [db.keys(), cardReader(source)];
  if (!regions && Object.values(filter).every((value) => value === undefined)) {
    return pageOf(keys.length, range, (index) => cardOf(keys[index]));
  }
  let card: ImageCard | undefined;
  return filteredPage(imageSieve(source.path, filter, regions), range, (index, entry) => {
    if (card?.key !== keys[index]) card = cardOf(keys[index]);
    if (!regions) return card;
    return { ...card, row: filter.label === undefined ? entry : rowsOfClass(db, index, filter.label)[entry] };
  });
}

export async function matchingKeys(path: string, filter: ImageFilter, context: Context): Promise<string[]> {
  const matches = await allMatches(() => imageSieve(path, filter, false), context);
  const keys = imageDbs.get(path).keys();
  return matches.map((index) => keys[index]);
}

/** Without `attached`, the names are the detector's, or those of a vocabulary beside the DB or its features. */
export async function listClasses(path: string, attached: string | undefined): Promise<ClassList> {
  const db = imageDbs.get(path);
  const counts = new Map<number, number>();
  const stride = Math.ceil(db.keys().length / CLASS_SAMPLE);
  for (let index = 0; index < db.keys().length; index += stride) {
    for (const id of classesAt(db, index)) counts.set(id, (counts.get(id) ?? 0) + 1);
  }
  const common = [...counts].sort((a, b) => b[1] - a[1]).map(([id]) => id);
  const recorded = attached === undefined ? readDetector(db.path)?.classes : undefined;
  if (recorded) return { file: join(db.path, DETECTOR_FILE), names: recorded, common };
  const sources = resolveProvenance(db.path)?.sources.slice(0, 1) ?? [];
  const file = attached ?? findClassNames([db.location.root, ...sources]);
  return { file, names: file ? await readClassNames(file) : [], common };
}
