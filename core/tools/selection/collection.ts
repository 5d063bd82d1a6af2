// Either kind of DB as a list of items, which is all that choosing among them needs.
import { closingAll } from '../../base/closing.ts';
import { inSteps, type Context } from '../../base/context.ts';
import { DisjointSets } from '../../base/disjoint-sets.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { TextDb } from '../../data/text/text-db.ts';
import type { VariantChoice } from '../../data/variant-choice.ts';
import type { KeyTable } from '../../formats/text/key-table.ts';
import { commonKind } from '../inspection/database-kind.ts';
import { ImageTable, RowImages, ROWS_PER_STEP } from './row-images.ts';

export type Database = ImageDb | TextDb;

/** What has been read of each DB. Those that were opened together number their images alike. */
const loaded = new WeakMap<Database, { table: ImageTable; images?: Promise<RowImages> }>();

/** Opens DBs for the length of `work`. */
export function withDatabases<T>(
  choice: VariantChoice,
  work: (open: (path: string) => Database) => Promise<T>,
): Promise<T> {
  return closingAll((own) => {
    const table = own(new ImageTable());
    return work((path) => {
      const db = own(commonKind([path]) === 'text-db' ? new TextDb(path) : new ImageDb(path, choice));
      loaded.set(db, { table });
      return db;
    });
  });
}

function loadedOf(db: Database): NonNullable<ReturnType<typeof loaded.get>> {
  const state = loaded.get(db);
  if (!state) throw new Error('The DB was not opened by withDatabases');
  return state;
}

/** Text ids or image keys, in the order in which the trainer sees them. A row is a position in this list. */
export async function keyTableOf(db: Database, context: Context): Promise<KeyTable> {
  return db instanceof TextDb ? (await db.readListing(context)).ids : (await db.readListing(context, false)).keys;
}

/** The images that each row holds or uses. Records are read, where they must be, for `rows`, and for others on demand. */
export async function imagesOfRows(db: Database, context: Context, rows?: Uint32Array): Promise<RowImages> {
  const state = loadedOf(db);
  const images = await (state.images ??= RowImages.read(db, await keyTableOf(db, context), state.table, context));
  if (rows) await images.complete(context, rows);
  return images;
}

export function nounOf(db: Database): 'text' | 'image' {
  return db instanceof TextDb ? 'text' : 'image';
}

/** The rows below `count` that pass, in order. */
export async function rowsWhere(
  count: number,
  context: Context,
  passes: (row: number) => boolean,
): Promise<Uint32Array> {
  const rows = new Uint32Array(count);
  let kept = 0;
  await inSteps(
    count,
    context,
    (from, to) => {
      for (let row = from; row < to; row++) if (passes(row)) rows[kept++] = row;
    },
    ROWS_PER_STEP,
  );
  return rows.subarray(0, kept);
}

/** The places in `keys`, by their key and then in order. Those with key `k` end at `ends[k]`. */
export async function placesByKey(
  keys: Uint32Array,
  keyCount: number,
  context: Context,
): Promise<{ places: Uint32Array; ends: Uint32Array }> {
  const [places, ends] = [new Uint32Array(keys.length), new Uint32Array(keyCount)];
  await inSteps(keys.length, context, (from, to) => {
    for (let place = from; place < to; place++) ends[keys[place]]++;
  });
  for (let key = 0, start = 0; key < keyCount; key++) {
    const size = ends[key];
    ends[key] = start;
    start += size;
  }
  await inSteps(keys.length, context, (from, to) => {
    for (let place = from; place < to; place++) places[ends[keys[place]]++] = place;
  });
  return { places, ends };
}

export interface Groups {
  /** The group of each of the rows. Groups are numbered in the order of their first rows. */
  of: Uint32Array;
  sizes: Uint32Array;
}

/** Rows that share an image are in one group. NLVR2's texts have two images each, and so can chain. */
export async function groupByImage(db: Database, rows: Uint32Array, context: Context): Promise<Groups> {
  const images = await imagesOfRows(db, context, rows);
  const sets = new DisjointSets(rows.length);
  /** One more than the place of the first row that uses each image. */
  const firstUser = new Uint32Array(images.table.keys.count);
  let place = 0;
  const use = (image: number): void => {
    if (firstUser[image] === 0) firstUser[image] = place + 1;
    else sets.join(place, firstUser[image] - 1);
  };
  await inSteps(rows.length, context, (_, to) => {
    for (; place < to; place++) images.each(rows[place], use);
  });
  const [of, sizes] = [new Uint32Array(rows.length), new Uint32Array(rows.length)];
  let count = 0;
  await inSteps(rows.length, context, (from, to) => {
    for (let member = from; member < to; member++) {
      const first = sets.find(member);
      sizes[(of[member] = first === member ? count++ : of[first])]++;
    }
  });
  return { of, sizes: sizes.subarray(0, count) };
}
