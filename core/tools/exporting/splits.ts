// Which samples go into which split.
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { decodeValue, plainValue, type Cell } from '../../data/datasets/field-values.ts';
import { findField, type Field } from '../../data/datasets/fields.ts';
import { unknownField } from '../../data/datasets/filter/unknown-field.ts';
import { quoteName } from '../../data/datasets/schema.ts';
import { checkedFractions, sampleGroups, splitRows } from '../../data/datasets/split-groups.ts';
import { classesOf } from './record-layout.ts';

const USUAL_NAMES = ['train', 'validation', 'test'];
const WITHOUT_VALUE = 'rest';
const MOST_SPLITS = 100;
/** `all` means every split to `datasets`. The others name files of the export. */
const TAKEN_NAMES = ['all', 'boxwood', 'sizes'];

export interface SplitFlags {
  fractions?: number[];
  names?: string[];
  splitBy?: string;
  seed: number;
}

export interface Split {
  name: string;
  rows: Uint32Array;
}

export interface Splitting {
  splits: Split[];
  /** For the card and as warnings. */
  notes: string[];
}

/** Checks the flags now, and returns what splits the rows once they are known. */
export function splitter(
  dataset: Dataset,
  flags: SplitFlags,
): (rows: Uint32Array, context: Context) => Promise<Splitting> {
  const { fractions, splitBy, seed } = flags;
  if (splitBy !== undefined) {
    if (fractions ?? flags.names)
      throw new BoxwoodError('usage', '--split-by goes with neither --fractions nor --names');
    const field = findField(dataset.fields, splitBy);
    if (!field) throw unknownField(splitBy, dataset.fields, dataset.folder);
    return (rows, context) => splitByField(dataset, rows, field, context);
  }
  const weights = fractions ? checkedFractions(fractions) : [1];
  const names = flags.names ?? weights.map((_, part) => (weights.length <= 3 ? USUAL_NAMES[part] : `part${part}`));
  if (names.length !== weights.length) {
    throw new BoxwoodError('usage', `--names needs ${counted(weights.length, 'name')} (got ${names.length})`);
  }
  const wrong = unfitName(names);
  if (wrong !== undefined) {
    const rule = `each is different, has only letters, digits and _, and is none of ${TAKEN_NAMES.join(', ')}`;
    throw new BoxwoodError('usage', `--names: ${JSON.stringify(wrong)} cannot name a split; ${rule}`);
  }
  return async (rows, context) => {
    const parts = fractions ? await splitRows(dataset, rows, { weights, seed }, context) : [rows];
    return { splits: parts.map((part, index) => ({ name: names[index], rows: part })), notes: [] };
  };
}

function unfitName(names: readonly string[]): string | undefined {
  const folded = [...TAKEN_NAMES, ...names.map((name) => name.toLowerCase())];
  return names.find(
    (name, index) => !/^(?!__)\w{1,100}$/.test(name) || folded.indexOf(name.toLowerCase()) < TAKEN_NAMES.length + index,
  );
}

async function splitByField(dataset: Dataset, rows: Uint32Array, field: Field, context: Context): Promise<Splitting> {
  const refuse = (reason: string): never => {
    throw new BoxwoodError('bad-value', `--split-by: ${reason}`, { path: dataset.folder, field: field.name });
  };
  const classes = classesOf(dataset, field);
  const sql = `SELECT ${quoteName(field.name)} FROM ${field.storedIn} WHERE _row = ?`;
  const cellAt = dataset.db.prepare<[number], Cell>(sql).pluck().safeIntegers();
  const parts = new Map<unknown, number>();
  const partOfRow = new Uint8Array(dataset.count);
  for (const [done, row] of rows.entries()) {
    if (done % 4096 === 0) await checkpoint(context);
    const value = plainValue(decodeValue(cellAt.get(row) ?? null, field.type));
    if (typeof value === 'object' && value !== null) refuse('a list or a dict cannot name a split');
    if (!parts.has(value)) parts.set(value, parts.size);
    if (parts.size > MOST_SPLITS) refuse(`it has more than ${MOST_SPLITS} values, and each would be a split`);
    partOfRow[row] = parts.get(value) ?? 0;
  }
  const values = [...parts.keys()] as (string | number | boolean | null)[];
  const names = values.map((value) =>
    value === null || value === '' ? WITHOUT_VALUE : (classes?.[value as number] ?? String(value)).replace(/\W+/g, '_'),
  );
  const wrong = unfitName(names);
  if (wrong !== undefined) {
    const value = JSON.stringify(values[names.lastIndexOf(wrong)]);
    refuse(`the value ${value} would give the split "${wrong}", a name that is taken or that "datasets" refuses`);
  }
  const splits = names.map((name, part) => ({ name, rows: rows.filter((row) => partOfRow[row] === part) }));
  const cut = countCutGroups(await sampleGroups(dataset, context), splits);
  const note = `The field "${field.name}" puts ${counted(cut, 'group')} of duplicates, or of samples that share a photo, into more than one split.`;
  return { splits, notes: cut > 0 ? [note] : [] };
}

function countCutGroups(groups: Uint32Array, splits: readonly Split[]): number {
  const CUT = MOST_SPLITS + 1;
  const owners = new Uint8Array(groups.length);
  for (const [part, { rows }] of splits.entries()) {
    for (const row of rows) owners[groups[row]] = [0, part + 1].includes(owners[groups[row]]) ? part + 1 : CUT;
  }
  return owners.reduce((count, owner) => count + Number(owner === CUT), 0);
}
