import { writeFileSync } from 'node:fs';
import { join, parse, relative } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { checkedFractions } from '../../data/datasets/split-groups.ts';
import type { VariantChoice } from '../../data/variant-choice.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { groupByImage, keysOf, nounOf, withDatabases, type Database } from './collection.ts';
import { dealRows } from './draw.ts';
import { readIdList } from './id-list.ts';
import { RowFinder } from './named-rows.ts';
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
    const chosen = lists.length > 0 ? await listedRows(db, lists, badItems, context) : randomRows(db, weights, seed);
    const split = { ...options, source: db.path, names };
    const parts = await writeSplit(split, chosen, context, async (rows, { folder, name, selection }) => {
      const target = join(folder, nounOf(db) === 'text' ? `${name}.db` : name);
      const part = { db, rows: rows.sort((a, b) => a - b) };
      const written = await writeSelection([part], { out: target, force: false, selection }, context);
      return { ...written, path: join(out, relative(folder, written.path)) };
    });
    return { kind: parts[0].kind, path: out, count: keysOf(db).length, parts, skipped: badItems.skipped };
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

function randomRows(db: Database, weights: number[], seed: number): number[][] {
  const groups = groupByImage(db, [...keysOf(db).keys()]);
  if (groups.length >= weights.length) return dealRows(groups, weights, seed);
  const reason = `${weights.length} parts need as many separate images, and it has ${groups.length}`;
  throw new BoxwoodError('empty-input', reason, { path: db.path });
}

/** A part for each list, and one more for what no list names. */
async function listedRows(db: Database, lists: string[], badItems: BadItems, context: Context): Promise<number[][]> {
  const [finder, keys] = [new RowFinder(db), keysOf(db)];
  const owners = new Map<number, string>();
  const parts: number[][] = [];
  for (const path of lists) {
    const rows = [...finder.require(await readIdList(path, context.encoding), badItems)];
    badItems.requireSome(rows.length, 'id', { path });
    for (const row of rows) {
      if (owners.has(row))
        throw new BoxwoodError('duplicate-key', `${owners.get(row)} names it too`, { path, key: keys[row] });
      owners.set(row, path);
    }
    parts.push(rows);
  }
  const all = [...keys.keys()];
  const cut = groupByImage(db, all).filter((group) => group.some((row) => owners.get(row) !== owners.get(group[0])));
  if (cut.length > 0) context.warn(`The lists put the texts of ${counted(cut.length, 'image')} in more than one part`);
  const rest = all.filter((row) => !owners.has(row));
  return rest.length > 0 ? [...parts, rest] : parts;
}
