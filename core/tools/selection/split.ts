import { writeFileSync } from 'node:fs';
import { join, parse, relative } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { inSteps, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { checkedFractions, dealGroups } from '../../data/datasets/split-groups.ts';
import type { VariantChoice } from '../../data/variant-choice.ts';
import { rowRange } from '../../formats/text/key-table.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { groupByImage, keyTableOf, nounOf, placesByKey, withDatabases, type Database } from './collection.ts';
import { KeyLookup } from './named-rows.ts';
import { writeSelection, type Written } from './write-selection.ts';

const SPLIT_FILE = 'split.json';
const FORMAT_VERSION = 1;
const USUAL_NAMES = ['train', 'val', 'test'];
const REST = 'rest';

export interface SplitOptions extends VariantChoice {
  source: string;
  out: string;
  fractions?: number[];
  parts?: number;
  lists?: string[];
  names?: string[];
  seed: number;
  skipBad: boolean;
  force: boolean;
}

export interface SplitResult {
  kind: Written['kind'];
  /** The folder that holds the parts. */
  path: string;
  count: number;
  parts: (Written & { name: string })[];
  skipped: SkippedItem[];
}

export function splitDatabase(options: SplitOptions, context: Context): Promise<SplitResult> {
  const { source, out, lists = [], seed } = options;
  const { weights, names } = planSplit(options);
  return withDatabases(options, async (open) => {
    const db = open(source);
    const badItems = new BadItems(options.skipBad);
    const { count } = await keyTableOf(db, context);
    const partOfRow = await (lists.length > 0
      ? listedParts(db, lists, badItems, context)
      : randomParts(db, weights, seed, context));
    // Only the last can be empty, which is for what no list names.
    const { places, ends } = await placesByKey(partOfRow, names.length + 1, context);
    const chosen = Array.from(ends, (end, part) => places.subarray(part > 0 ? ends[part - 1] : 0, end)).filter(
      ({ length }) => length > 0,
    );
    const split = { ...options, source: db.path, names };
    const parts = await writeSplit(split, chosen, context, async (rows, { folder, name, selection }) => {
      const target = join(folder, nounOf(db) === 'text' ? `${name}.db` : name);
      const written = await writeSelection([{ db, rows }], { out: target, force: false, selection }, context);
      return { ...written, path: join(out, relative(folder, written.path)) };
    });
    return { kind: parts[0].kind, path: out, count, parts, skipped: badItems.skipped };
  });
}

/** There are no weights where lists give the parts. */
export function planSplit(options: SplitOptions): { weights: number[]; names: string[] } {
  const { fractions, parts, lists } = options;
  if ([fractions, parts, lists].filter(Boolean).length !== 1) {
    throw new BoxwoodError('usage', 'Give one of --fractions, --parts and --lists');
  }
  const weights = fractions ? checkedFractions(fractions) : new Array<number>(parts ?? 0).fill(1);
  return { weights, names: partNames(options, weights.length + (lists?.length ?? 0)) };
}

/** `writePart` writes into the staged `folder`, and says where the part will be. */
export function writeSplit<Rows>(
  { source, out, force, fractions, parts, lists, seed, names }: SplitOptions & { names: string[] },
  chosen: Rows[],
  context: Context,
  writePart: (
    rows: Rows,
    part: { folder: string; name: string; selection: Record<string, unknown> },
  ) => Promise<Written>,
): Promise<SplitResult['parts']> {
  const output = { path: out, force, sources: [source, ...(lists ?? [])], folder: LAYOUTS.split };
  return writeOutput(output, context, async ({ path: folder }) => {
    const written: SplitResult['parts'] = [];
    for (const [position, rows] of chosen.entries()) {
      const name = names.at(position) ?? REST;
      const selection = { part: name, fractions, parts, lists, seed };
      written.push({ name, ...(await writePart(rows, { folder, name, selection })) });
    }
    const sizes = Object.fromEntries(written.map(({ name, count }) => [name, count]));
    const summary = { formatVersion: FORMAT_VERSION, source, sizes };
    writeFileSync(join(folder, SPLIT_FILE), `${JSON.stringify(summary, null, 2)}\n`);
    return written;
  });
}

function partNames({ names, lists, fractions }: SplitOptions, count: number): string[] {
  const usual = (part: number): string => (fractions && count <= 3 ? USUAL_NAMES[part] : `part${part}`);
  const chosen =
    names ?? lists?.map((path) => parse(path).name) ?? Array.from({ length: count }, (_, part) => usual(part));
  if (chosen.length !== count) throw new BoxwoodError('usage', `--names needs ${count} names (got ${chosen.length})`);
  const taken = new Set(lists ? [REST, SPLIT_FILE] : [SPLIT_FILE]);
  for (const name of chosen) {
    if (/^\.|[/\0]/.test(name) || taken.has(name.toLowerCase())) {
      throw new BoxwoodError(
        'usage',
        `${JSON.stringify(name)} cannot name a part; give --names that are distinct folder names`,
      );
    }
    taken.add(name.toLowerCase());
  }
  return chosen;
}

/** The part of each row. */
async function randomParts(db: Database, weights: number[], seed: number, context: Context): Promise<Uint32Array> {
  const { of, sizes } = await groupByImage(db, rowRange(0, (await keyTableOf(db, context)).count), context);
  if (sizes.length < weights.length) {
    const reason = `${weights.length} parts need as many separate images, and it has ${sizes.length}`;
    throw new BoxwoodError('empty-input', reason, { path: db.path });
  }
  const dealt = await dealGroups(sizes, weights, seed, context);
  // Both arrays have served, and are large, so they take the parts.
  const partOfGroup = sizes;
  for (const [part, groups] of dealt.entries()) {
    await inSteps(groups.length, context, (from, to) => {
      for (let place = from; place < to; place++) partOfGroup[groups[place]] = part;
    });
  }
  await inSteps(of.length, context, (from, to) => {
    for (let row = from; row < to; row++) of[row] = partOfGroup[of[row]];
  });
  return of;
}

/** A part for each list, and one more for what no list names. */
async function listedParts(db: Database, lists: string[], badItems: BadItems, context: Context): Promise<Uint32Array> {
  const [finder, keys, rest] = [new KeyLookup(db), await keyTableOf(db, context), lists.length];
  const partOfRow = new Uint32Array(keys.count).fill(rest);
  for (const [part, path] of lists.entries()) {
    let named = 0;
    let clash: number | undefined;
    await finder.require(path, badItems, context, (row) => {
      named++;
      if (partOfRow[row] >= part) partOfRow[row] = part;
      else clash ??= row;
    });
    badItems.requireSome(named, 'id', { path });
    if (clash === undefined) continue;
    throw new BoxwoodError('duplicate-key', `${lists[partOfRow[clash]]} names it too`, { path, key: keys.at(clash) });
  }
  const { of, sizes } = await groupByImage(db, rowRange(0, keys.count), context);
  const CUT = -2;
  const partOfGroup = new Int32Array(sizes.length).fill(-1);
  let cut = 0;
  await inSteps(keys.count, context, (from, to) => {
    for (let row = from; row < to; row++) {
      const earlier = partOfGroup[of[row]];
      if (earlier === CUT || earlier === partOfRow[row]) continue;
      partOfGroup[of[row]] = earlier < 0 ? partOfRow[row] : (cut++, CUT);
    }
  });
  if (cut > 0) context.warn(`The lists put the texts of ${counted(cut, 'image')} in more than one part`);
  return partOfRow;
}
