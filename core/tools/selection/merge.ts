import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { closing } from '../../base/closing.ts';
import { inSteps, type Context } from '../../base/context.ts';
import { at, BoxwoodError, type ErrorCode } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { counted, someOf } from '../../base/wording.ts';
import { sharedDetector } from '../../data/images/detector-file.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { requireField } from '../../data/images/record.ts';
import { describeRule } from '../../data/images/variants.ts';
import type { TextDb } from '../../data/text/text-db.ts';
import type { VariantChoice } from '../../data/variant-choice.ts';
import { KeyTable } from '../../formats/text/key-table.ts';
import type { OutputChoice } from '../../storage/atomic-output.ts';
import { REFS_FILE } from '../checking/check-texts.ts';
import { vocabularyDifferences } from '../checking/diff.ts';
import { commonKind } from '../inspection/database-kind.ts';
import { imagesOfRows, keyTableOf, withDatabases, type Database } from './collection.ts';
import { ANSWER_FILES, writeSelection, type Part, type Written } from './write-selection.ts';

const EXAMPLES = 5;

export interface MergeOptions extends VariantChoice, OutputChoice {
  sources: string[];
  keepFirst: boolean;
}

export interface MergeResult extends Written {
  /** Items that were left out because an earlier DB has their key. */
  duplicates: number;
}

export function mergeDatabases(options: MergeOptions, context: Context): Promise<MergeResult> {
  const { sources, out, force, keepFirst } = options;
  commonKind(sources);
  return withDatabases(options, async (open) => {
    const filled: Database[] = [];
    let total = 0;
    for (const db of sources.map(open)) {
      const { count } = await keyTableOf(db, context);
      if (count > 0) filled.push(db);
      total += count;
    }
    const [first, ...others] = filled;
    if (!first) throw new BoxwoodError('empty-input', 'every DB is empty', { path: sources[0] });
    for (const other of others) {
      if (first instanceof ImageDb) await requireSameLayout(first, other as ImageDb, context);
      else await requireSameVocabulary(first, other as TextDb, context);
    }
    const parts = await closing(new KeyTable(), (claimed) => unclaimedRows(filled, claimed, keepFirst, context));
    const written = await writeSelection(parts, { out, force, selection: { keepFirst } }, context);
    return { ...written, duplicates: total - written.count };
  });
}

/** Each DB's rows whose keys no earlier DB has. */
async function unclaimedRows(
  dbs: Database[],
  claimed: KeyTable,
  keepFirst: boolean,
  context: Context,
): Promise<Part[]> {
  const parts: Part[] = [];
  /** Where the keys of each earlier DB end in `claimed`. */
  const ends: number[] = [];
  for (const db of dbs) {
    const keys = await keyTableOf(db, context);
    const [rows, earlierEnd] = [new Uint32Array(keys.count), claimed.count];
    const [examples, owners] = [[] as string[], new Set<string>()];
    let kept = 0;
    await inSteps(keys.count, context, (from, to) => {
      const claims = claimed.addAll(keys.pack(from, to));
      for (let row = from; row < to; row++) {
        const claim = claims[row - from];
        if (claim >= earlierEnd) rows[kept++] = row;
        else if (!keepFirst) {
          if (examples.length < EXAMPLES) examples.push(keys.at(row));
          owners.add(dbs[ends.findIndex((end) => claim < end)].path);
        }
      }
    });
    if (owners.size > 0) {
      const clashes = keys.count - kept;
      const reason = `it shares ${counted(clashes, 'key')} with ${[...owners].join(' and ')}: ${someOf(examples, EXAMPLES, clashes)}`;
      const hint = '--keep-first takes each from the first DB that has it. "boxwood diff" tells whether they differ.';
      throw new BoxwoodError('duplicate-key', reason, { path: db.path }, { hint });
    }
    parts.push({ db, rows: rows.subarray(0, kept) });
    ends.push(claimed.count);
  }
  return parts;
}

function requireSame<Db extends Database>(first: Db, other: Db, code: ErrorCode, traitOf: (db: Db) => string): void {
  const [expected, found] = [traitOf(first), traitOf(other)];
  if (found === expected) return;
  throw new BoxwoodError(code, `it holds ${found}, but ${first.path} holds ${expected}`, { path: other.path });
}

async function requireSameLayout(first: ImageDb, other: ImageDb, context: Context): Promise<void> {
  const [firstKeys, otherKeys] = [await keyTableOf(first, context), await keyTableOf(other, context)];
  const dimOf = (db: ImageDb): number => {
    const key = (db === first ? firstKeys : otherKeys).at(0);
    return at({ path: db.path, key }, () => requireField(db.readStored(key, ['features']), 'features').shape[1]);
  };
  sharedDetector([first.path, other.path]);
  requireSame(first, other, 'dimension-mismatch', (db) => `${dimOf(db)} features a box`);
  requireSame(first, other, 'bad-value', (db) => describeRule(db.location.stored.rule));
}

async function requireSameVocabulary(first: TextDb, other: TextDb, context: Context): Promise<void> {
  const place = { path: other.path };
  const differences = vocabularyDifferences(other.meta, first.meta);
  if (differences.length > 0) {
    const hint = 'Build both with the same tokenizer.';
    throw new BoxwoodError(
      'bad-value',
      `its vocabulary is not that of ${first.path}: ${differences.join('; ')}`,
      place,
      { hint },
    );
  }
  const kindOf = async (db: TextDb): Promise<string> =>
    isFile(join(db.path, REFS_FILE))
      ? 'referring expressions'
      : `texts with ${counted((await imagesOfRows(db, context)).numbersAt(0).length, 'image')}`;
  const [expected, found] = [await kindOf(first), await kindOf(other)];
  requireSame(first, other, 'bad-value', (db) => (db === first ? expected : found));
  for (const name of ANSWER_FILES) {
    const tables = [first, other].map(({ path }) => join(path, name));
    if (tables.every(isFile) && !readFileSync(tables[0]).equals(readFileSync(tables[1]))) {
      throw new BoxwoodError(
        'bad-value',
        `its ${name} is not that of ${first.path}, so its labels mean other answers`,
        place,
      );
    }
  }
}
