import { join } from 'node:path';
import { closing, closingAll } from '../../base/closing.ts';
import { Column, RowMap } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { at } from '../../base/errors.ts';
import { mapInWorkers } from '../../base/threads/pool.ts';
import { counted } from '../../base/wording.ts';
import { locateImageDb, type ImageDbLocation } from '../../data/images/locate.ts';
import type { TextMeta } from '../../data/text/meta.ts';
import { LENGTHS_FILE, readSidePieces } from '../../data/text/side-files.ts';
import { isTextDb, withTextDb } from '../../data/text/text-db.ts';
import { lengthsOf } from '../../data/text/text-listing.ts';
import type { VariantChoice } from '../../data/variant-choice.ts';
import { KeyTable } from '../../formats/text/key-table.ts';
import { commonKind, type DatabaseKind } from '../inspection/database-kind.ts';
import { readCounts } from './check-images.ts';
import { compareRecords, type Change } from './compare-records.ts';
import { KEYS_KEPT } from './problems.ts';
import { KEYS_PER_BATCH, keyPieces } from './scan-records.ts';

const CHANGES_KEPT = 1000;

export interface DiffOptions extends VariantChoice {
  a: string;
  b: string;
  threads?: number;
}

export interface DiffResult {
  kind: DatabaseKind;
  /** The two LMDBs. */
  a: string;
  b: string;
  /** The records are the same. */
  equal: boolean;
  /** Only in `b`. */
  added: number;
  removed: number;
  changed: number;
  unchanged: number;
  /** The first `KEYS_KEPT` of each. */
  keys: { added: string[]; removed: string[]; changed: string[] };
  /** The first `CHANGES_KEPT`. */
  changes: Change[];
  /** How the side files differ. */
  notes: string[];
}

export async function diffDatabases(options: DiffOptions, context: Context): Promise<DiffResult> {
  const given = [options.a, options.b];
  const kind = commonKind(given);
  const locations = kind === 'image-db' ? given.map((path) => locateImageDb(path, options)) : undefined;
  const paths = locations?.map(({ stored }) => stored.folder) ?? given;
  const found = await compareAll(kind, paths, options.threads, context);
  const notes = await closing(new KeyTable(), (keys) =>
    locations ? nbbNotes(locations, keys, context) : textNotes(paths, keys, context),
  );
  return { kind, a: paths[0], b: paths[1], equal: found.added + found.removed + found.changed === 0, ...found, notes };
}

type Differences = Omit<DiffResult, 'kind' | 'a' | 'b' | 'equal' | 'notes'>;

function compareAll(
  kind: DatabaseKind,
  paths: string[],
  threads: number | undefined,
  context: Context,
): Promise<Differences> {
  const unit = kind === 'image-db' ? 'image' : 'text';
  return closingAll(async (own) => {
    const keys = own(new KeyTable());
    const [inA, inB] = [own(new RowMap()), own(new RowMap())];
    for (const [side, held] of [inA, inB].entries()) {
      for await (const piece of keyPieces(paths[side], unit, context))
        keys.addAll(piece).forEach((row) => held.set(row));
    }
    const first: DiffResult['keys'] = { added: [], removed: [], changed: [] };
    const note = (list: string[], row: number): unknown => list.length < KEYS_KEPT && list.push(keys.at(row));
    const shared = own(new Column());
    await inA.each(context, (row) => (inB.has(row) ? shared.push(row) : note(first.removed, row)));
    await inB.each(context, (row) => inA.has(row) || note(first.added, row));

    function* batches(): Generator<string[]> {
      for (let from = 0; from < shared.length; from += KEYS_PER_BATCH[unit]) {
        const length = Math.min(KEYS_PER_BATCH[unit], shared.length - from);
        yield Array.from({ length }, (_, place) => keys.at(shared.get(from + place)));
      }
    }
    const changes: Change[] = [];
    let [done, changed] = [0, 0];
    for await (const batch of mapInWorkers(compareRecords, { kind, paths }, batches(), {
      threads,
      signal: context.signal,
    })) {
      changed += batch.length;
      first.changed.push(...batch.slice(0, KEYS_KEPT - first.changed.length).map(({ key }) => key));
      changes.push(...batch.slice(0, CHANGES_KEPT - changes.length));
      done = Math.min(shared.length, done + KEYS_PER_BATCH[unit]);
      context.progress({ stage: 'Comparing', done, total: shared.length, unit: `${unit}s` });
    }
    const [added, removed] = [inB.size - shared.length, inA.size - shared.length];
    return { added, removed, changed, unchanged: shared.length - changed, keys: first, changes };
  });
}

/** The fields of meta.json that tell one vocabulary from another, where the two differ. */
export function vocabularyDifferences(a: TextMeta, b: TextMeta): string[] {
  return ['UNK', 'CLS', 'SEP', 'MASK', 'v_range'].flatMap((name) => {
    const [first, second] = [JSON.stringify(a[name]), JSON.stringify(b[name])];
    return first && second && first !== second ? [`${name} is ${first} and ${second}`] : [];
  });
}

async function differingValues(a: RowMap, b: RowMap, context: Context): Promise<number> {
  let count = 0;
  await a.each(context, (row, value) => (count += Number((b.get(row) ?? value) !== value)));
  return count;
}

async function nbbNotes([a, b]: ImageDbLocation[], keys: KeyTable, context: Context): Promise<string[]> {
  if (!a.nbbFile || !b.nbbFile) return [];
  const count = await differingValues(
    await readCounts(a.nbbFile, keys, context),
    await readCounts(b.nbbFile, keys, context),
    context,
  );
  return count > 0 ? [`The nbb files differ on ${counted(count, 'image')}`] : [];
}

async function textNotes(paths: string[], ids: KeyTable, context: Context): Promise<string[]> {
  if (!paths.every(isTextDb)) return [];
  const [first, second] = paths.map((path) => withTextDb(path, ({ meta }) => meta));
  const notes = vocabularyDifferences(first, second).map((difference) => `In meta.json, ${difference}`);
  const [a, b] = [await readLengths(paths[0], ids, context), await readLengths(paths[1], ids, context)];
  const count = await differingValues(a, b, context);
  if (count > 0) notes.push(`id2len.json differs on the length of ${counted(count, 'text')}`);
  // The table numbered the texts in the order of `a`.
  let [last, falls] = [-1, 0];
  await b.each(context, (row) => {
    if (!a.has(row)) return;
    if (row < last) falls++;
    last = row;
  });
  if (falls > 0) notes.push('id2len.json lists the texts in another order');
  return notes;
}

async function readLengths(folder: string, ids: KeyTable, context: Context): Promise<RowMap> {
  const [path, lengths] = [join(folder, LENGTHS_FILE), new RowMap()];
  for await (const piece of readSidePieces(folder, LENGTHS_FILE, context)) {
    const [rows, numbers] = [ids.addAll(at({ path }, () => piece.names())), lengthsOf(piece, path)];
    rows.forEach((row, index) => lengths.set(row, numbers[index]));
  }
  return lengths;
}
