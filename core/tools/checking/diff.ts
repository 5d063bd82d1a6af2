import type { Context } from '../../base/context.ts';
import { batchesOf, mapInWorkers } from '../../base/threads/pool.ts';
import { counted } from '../../base/wording.ts';
import { locateImageDb, type ImageDbLocation } from '../../data/images/locate.ts';
import { readNbbFile } from '../../data/images/nbb-file.ts';
import type { TextMeta } from '../../data/text/meta.ts';
import { isTextDb, withTextDb } from '../../data/text/text-db.ts';
import type { VariantChoice } from '../../data/variant-choice.ts';
import { commonKind, type DatabaseKind } from '../inspection/database-kind.ts';
import { compareRecords, type Change } from './compare-records.ts';
import { KEYS_KEPT } from './problems.ts';
import { KEYS_PER_BATCH, keySetOf } from './scan-records.ts';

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
  const unit = kind === 'image-db' ? 'image' : 'text';
  const locations = kind === 'image-db' ? given.map((path) => locateImageDb(path, options)) : undefined;
  const paths = locations?.map(({ stored }) => stored.folder) ?? given;
  const [inA, inB] = paths.map((path) => keySetOf(path, unit));
  const [added, removed, shared] = [inB.difference(inA), inA.difference(inB), inA.intersection(inB)];

  const changed: string[] = [];
  const changes: Change[] = [];
  const batches = batchesOf(shared, KEYS_PER_BATCH[unit]);
  const pool = { threads: options.threads, signal: context.signal };
  let done = 0;
  for await (const batch of mapInWorkers(compareRecords, { kind, paths }, batches, pool)) {
    changed.push(...batch.map(({ key }) => key));
    changes.push(...batch.slice(0, CHANGES_KEPT - changes.length));
    done = Math.min(shared.size, done + KEYS_PER_BATCH[unit]);
    context.progress({ stage: 'Comparing', done, total: shared.size, unit: `${unit}s` });
  }
  const first = (keys: Iterable<string>): string[] => [...Iterator.from(keys).take(KEYS_KEPT)];
  return {
    kind,
    a: paths[0],
    b: paths[1],
    equal: added.size + removed.size + changed.length === 0,
    added: added.size,
    removed: removed.size,
    changed: changed.length,
    unchanged: shared.size - changed.length,
    keys: { added: first(added), removed: first(removed), changed: first(changed) },
    changes,
    notes: locations ? nbbNotes(locations) : textNotes(paths),
  };
}

/** The fields of meta.json that tell one vocabulary from another, where the two differ. */
export function vocabularyDifferences(a: TextMeta, b: TextMeta): string[] {
  return ['UNK', 'CLS', 'SEP', 'MASK', 'v_range'].flatMap((name) => {
    const [first, second] = [JSON.stringify(a[name]), JSON.stringify(b[name])];
    return first && second && first !== second ? [`${name} is ${first} and ${second}`] : [];
  });
}

function differingValues(a: Map<string, number>, b: Map<string, number>): number {
  return a.entries().reduce((count, [key, value]) => count + Number((b.get(key) ?? value) !== value), 0);
}

function nbbNotes([a, b]: ImageDbLocation[]): string[] {
  const count = a.nbbFile && b.nbbFile ? differingValues(readNbbFile(a.nbbFile), readNbbFile(b.nbbFile)) : 0;
  return count > 0 ? [`The nbb files differ on ${counted(count, 'image')}`] : [];
}

function textNotes(paths: string[]): string[] {
  if (!paths.every(isTextDb)) return [];
  const [a, b] = paths.map((path) =>
    withTextDb(path, ({ meta, ids, lengths }) => ({
      meta,
      lengths: new Map(ids.map((id, index) => [id, lengths[index]])),
    })),
  );
  const notes = vocabularyDifferences(a.meta, b.meta).map((difference) => `In meta.json, ${difference}`);
  const count = differingValues(a.lengths, b.lengths);
  if (count > 0) notes.push(`id2len.json differs on the length of ${counted(count, 'text')}`);
  const sharedInB = b.lengths.keys().filter((id) => a.lengths.has(id));
  if (a.lengths.keys().some((id) => b.lengths.has(id) && id !== sharedInB.next().value)) {
    notes.push('id2len.json lists the texts in another order');
  }
  return notes;
}
