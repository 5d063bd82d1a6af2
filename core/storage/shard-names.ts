// What the names of numbered files, such as part-00003.npy, tell about the set that they belong to.
import { basename, dirname, join } from 'node:path';

const OF_TOTAL = /^(.*-)(\d{1,6})(-of-(\d{1,6})(?!\d).*)$/;
/** The last number before the extensions, which may hold digits of their own. */
const NUMBERED = /^(.*?)(\d+)(\D*(?:\.[a-z][a-z\d]*)*)$/i;

interface ShardName {
  before: string;
  digits: string;
  after: string;
  total?: number;
}

function parse(path: string): ShardName | undefined {
  const [, before, digits, after, total] = OF_TOTAL.exec(basename(path)) ?? NUMBERED.exec(basename(path)) ?? [];
  if (!digits) return undefined;
  return { before: join(dirname(path), '/') + before, digits, after, total: total ? Number(total) : undefined };
}

/** Equal for the files of one folder whose names differ only in their numbers. */
export function familyOf(path: string): string {
  return join(dirname(path), basename(path).replace(/\d+/g, '0'));
}

function setsOf(files: readonly string[]): ShardName[][] {
  const names = files.flatMap((file) => parse(file) ?? []);
  return [...Map.groupBy(names, ({ before, after }) => `${before}\0${after}`).values()];
}

/**
 * The files that a name such as `train-00001-of-00004` promises, and the holes in a count from 0 or 1. Numbers with
 * more holes than files are ids or offsets, and no count.
 */
export function missingShards(files: readonly string[]): string[] {
  return setsOf(files).flatMap((set) => {
    const [{ before, after, total }] = set;
    const present = new Set(set.map(({ digits }) => Number(digits)));
    const sorted = [...present].sort((a, b) => a - b);
    const lowest = sorted[0];
    const highest = sorted[sorted.length - 1];
    if (total === undefined && (lowest > 1 || highest - lowest >= 2 * present.size)) return [];
    const first = total === undefined ? lowest : Number(lowest > 0 && highest === total);
    const width = set.reduce((least, { digits }) => Math.min(least, digits.length), Infinity);
    return Array.from({ length: total ?? highest - lowest + 1 }, (_, index) => first + index)
      .filter((number) => !present.has(number))
      .map((number) => before + String(number).padStart(width, '0') + after);
  });
}

/** The first neighbours such as 10 and 2, which is how numbers without leading zeros sort. */
export function outOfNumericOrder(files: readonly string[]): [string, string] | undefined {
  if (files.length < 2) return undefined;
  const { compare } = new Intl.Collator('en', { numeric: true });
  for (const family of Map.groupBy(files, familyOf).values()) {
    const late = family.findIndex((file, index) => index > 0 && compare(family[index - 1], file) > 0);
    if (late > 0) return [family[late - 1], family[late]];
  }
  return undefined;
}
