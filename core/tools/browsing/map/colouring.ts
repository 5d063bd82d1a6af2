// Sorts a map's points into the entries of a legend. The window imports its types and limits.
import { counted, formatCount } from '../../../base/wording.ts';

export const CATEGORY_COLOURS = 10;
export const RAMP_STEPS = 8;
const LONGEST_LABEL = 80;

/** For a point that stands for several samples, which differ. */
export const SEVERAL = Symbol('several');
export type Value = string | number | null | typeof SEVERAL;

export interface LegendEntry {
  label: string;
  count: number;
  kind: 'category' | 'ramp' | 'other' | 'missing';
}

export interface Colouring {
  /** Each point's entry. */
  codes: Uint8Array;
  entries: LegendEntry[];
}

export interface ColouringWords {
  missing?: string;
  several?: string;
}

/** Numbers of many values go on a ramp, in steps of about equal counts. Anything else is a category. */
export function colouringOf(count: number, valueAt: (point: number) => Value, words: ColouringWords = {}): Colouring {
  const { missing = 'No value', several = 'Several values' } = words;
  const values = Array.from({ length: count }, (_, point) => valueAt(point));
  const present = values.filter((value) => value !== null && value !== SEVERAL);
  const isNumbers = present.every((value) => typeof value === 'number');
  const { entries, codeOf } = (isNumbers && ramp(Float64Array.from(present).sort())) || categories(present);
  const [ofSeveral, ofMissing] = [entries.length, entries.length + 1];
  entries.push({ label: several, count: 0, kind: 'other' }, { label: missing, count: 0, kind: 'missing' });
  const codes = new Uint8Array(count);
  values.forEach((value, point) => {
    codes[point] = value === null ? ofMissing : value === SEVERAL ? ofSeveral : codeOf(value);
    entries[codes[point]].count++;
  });
  return { codes, entries };
}

interface Scale {
  entries: LegendEntry[];
  codeOf(value: string | number): number;
}

function categories(values: (string | number)[]): Scale {
  const counts = new Map<string | number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, CATEGORY_COLOURS);
  const codes = new Map(commonest.map(([value], code) => [value, code]));
  const entries = commonest.map(([value]): LegendEntry => {
    return { label: String(value).slice(0, LONGEST_LABEL).trim() || '(empty)', count: 0, kind: 'category' };
  });
  entries.push({ label: counted(counts.size - codes.size, 'other'), count: 0, kind: 'other' });
  return { entries, codeOf: (value) => codes.get(value) ?? codes.size };
}

/** Undefined for a few whole numbers, which are likelier classes than amounts. */
function ramp(sorted: Float64Array): Scale | undefined {
  const distinct = sorted.filter((value, at) => value !== sorted[at - 1]);
  if (distinct.length <= CATEGORY_COLOURS && distinct.every(Number.isInteger)) return undefined;
  const steps: [low: number, high: number][] = [];
  for (let start = 0; start < sorted.length;) {
    let end = start + Math.ceil((sorted.length - start) / (RAMP_STEPS - steps.length));
    while (sorted[end] === sorted[end - 1]) end++;
    steps.push([sorted[start], sorted[end - 1]]);
    start = end;
  }
  const shown = (value: number): string =>
    Number.isInteger(value) ? formatCount(value) : String(Number(value.toPrecision(Math.abs(value) < 100 ? 3 : 6)));
  return {
    entries: steps.map((ends) => ({ label: [...new Set(ends.map(shown))].join(' to '), count: 0, kind: 'ramp' })),
    codeOf: (value) => steps.findIndex(([, high]) => (value as number) <= high),
  };
}
