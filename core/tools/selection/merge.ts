import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError, type ErrorCode } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { counted, someOf } from '../../base/wording.ts';
import { sharedDetector } from '../../data/images/detector-file.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { requireField } from '../../data/images/record.ts';
import { describeRule } from '../../data/images/variants.ts';
import type { TextDb } from '../../data/text/text-db.ts';
import type { VariantChoice } from '../../data/variant-choice.ts';
import type { OutputChoice } from '../../storage/atomic-output.ts';
import { REFS_FILE } from '../checking/check-texts.ts';
import { vocabularyDifferences } from '../checking/diff.ts';
import { commonKind } from '../inspection/database-kind.ts';
import { imagesAt, keysOf, withDatabases, type Database } from './collection.ts';
import { ANSWER_FILES, writeSelection, type Part, type Written } from './write-selection.ts';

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
    const dbs = sources.map(open);
    const [first, ...others] = dbs.filter((db) => keysOf(db).length > 0);
    if (!first) throw new BoxwoodError('empty-input', 'every DB is empty', { path: sources[0] });
    for (const other of others) {
      if (first instanceof ImageDb) requireSameLayout(first, other as ImageDb);
      else requireSameVocabulary(first, other as TextDb);
    }
    const owners = new Map<string, Database>();
    const parts = [first, ...others].map((db) => unclaimedRows(db, owners, keepFirst));
    const written = await writeSelection(parts, { out, force, selection: { keepFirst } }, context);
    return { ...written, duplicates: dbs.reduce((sum, db) => sum + keysOf(db).length, 0) - written.count };
  });
}

function unclaimedRows(db: Database, owners: Map<string, Database>, keepFirst: boolean): Part {
  const keys = keysOf(db);
  const clashes = keys.filter((key) => owners.has(key));
  if (clashes.length > 0 && !keepFirst) {
    const earlier = [...new Set(clashes.map((key) => owners.get(key)?.path))].join(' and ');
    const reason = `it shares ${counted(clashes.length, 'key')} with ${earlier}: ${someOf(clashes)}`;
    const hint = '--keep-first takes each from the first DB that has it. "boxwood diff" tells whether they differ.';
    throw new BoxwoodError('duplicate-key', reason, { path: db.path }, { hint });
  }
  const rows = [...keys.keys()].filter((row) => !owners.has(keys[row]));
  for (const row of rows) owners.set(keys[row], db);
  return { db, rows };
}

function requireSame<Db extends Database>(first: Db, other: Db, code: ErrorCode, traitOf: (db: Db) => string): void {
  const [expected, found] = [traitOf(first), traitOf(other)];
  if (found === expected) return;
  throw new BoxwoodError(code, `it holds ${found}, but ${first.path} holds ${expected}`, { path: other.path });
}

function requireSameLayout(first: ImageDb, other: ImageDb): void {
  const dimOf = (db: ImageDb): number => {
    const [key] = db.keys();
    return at({ path: db.path, key }, () => requireField(db.readStored(key, ['features']), 'features').shape[1]);
  };
  sharedDetector([first.path, other.path]);
  requireSame(first, other, 'dimension-mismatch', (db) => `${dimOf(db)} features a box`);
  requireSame(first, other, 'bad-value', (db) => describeRule(db.location.stored.rule));
}

function requireSameVocabulary(first: TextDb, other: TextDb): void {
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
  requireSame(first, other, 'bad-value', (db) =>
    isFile(join(db.path, REFS_FILE))
      ? 'referring expressions'
      : `texts with ${counted(imagesAt(db, 0).length, 'image')}`,
  );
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
