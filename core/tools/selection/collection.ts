// Either kind of DB as a list of items, which is all that choosing among them needs.
import { closingAll } from '../../base/closing.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { TextDb } from '../../data/text/text-db.ts';
import type { VariantChoice } from '../../data/variant-choice.ts';
import { imagesOfRecord } from '../checking/examine-text.ts';
import { commonKind } from '../inspection/database-kind.ts';

export type Database = ImageDb | TextDb;

/** Opens DBs for the length of `work`. */
export function withDatabases<T>(
  choice: VariantChoice,
  work: (open: (path: string) => Database) => Promise<T>,
): Promise<T> {
  return closingAll((own) =>
    work((path) => own(commonKind([path]) === 'text-db' ? new TextDb(path) : new ImageDb(path, choice))),
  );
}

/** Text ids or image keys, in the order in which the trainer sees them. A row is a position in this list. */
export function keysOf(db: Database): string[] {
  return db instanceof TextDb ? db.ids : db.keys();
}

export function nounOf(db: Database): 'text' | 'image' {
  return db instanceof TextDb ? 'text' : 'image';
}

export function imagesAt(db: Database, row: number): string[] {
  if (!(db instanceof TextDb)) return [db.keys()[row]];
  const named = db.imagesAt(row);
  return named.length > 0 ? named : [imagesOfRecord(db.read(db.ids[row])) ?? []].flat();
}

/** The images that a DB holds or uses. */
export function imagesOf(db: Database): Set<string> {
  return new Set(keysOf(db).flatMap((_, row) => imagesAt(db, row)));
}

/** Rows that share an image are in one group. NLVR2's texts have two images each, and so can chain. */
export function groupByImage(db: Database, rows: number[]): number[][] {
  const parents = rows.map((_, position) => position);
  const rootOf = (position: number): number => {
    while (parents[position] !== position) position = parents[position] = parents[parents[position]];
    return position;
  };
  const firstUser = new Map<string, number>();
  rows.forEach((row, position) => {
    for (const key of imagesAt(db, row)) {
      const earlier = firstUser.get(key);
      if (earlier === undefined) firstUser.set(key, position);
      else parents[rootOf(position)] = rootOf(earlier);
    }
  });
  return [...Map.groupBy(rows, (_, position) => rootOf(position)).values()];
}
