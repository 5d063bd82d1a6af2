// What a scan learns about each feature. A tally is plain data, so that threads can send theirs to be merged.
import { numberToJson } from '../../formats/arrays/array-values.ts';
import { photoType } from '../../formats/bytes/photo-type.ts';
import { asText, listName } from '../../formats/tfrecord/examples.ts';
import { KIND, recordsAddon, type NumberSummary, type ParsedColumn } from '../../native/records.ts';
import { VARIABLE, type FeatureType } from './schema.ts';

/** Values are counted one by one only while a feature has no more than these, as labels and categories do. */
const MAX_DISTINCT = 32;
const MAX_CATEGORY_BYTES = 100;
const TYPES: FeatureType[] = ['bytes', 'float32', 'int64'];

interface Counts {
  minLength: number;
  maxLength: number;
  values: number;
  nonFinite: number;
  isPhoto: boolean;
}

export interface Tally extends Counts {
  /** Records with the feature, by `KIND`. */
  records: number[];
  /** Of the numbers; of the sizes, for bytes. */
  summary?: NumberSummary;
  /** Undefined once there are too many. */
  distinct?: Map<string, number>;
}

export type Tallies = Map<string, Tally>;

export function addColumn(tallies: Tallies, column: ParsedColumn, bytes: Buffer): void {
  const name = column.isList ? listName(column.name) : column.name;
  const { rows, counts, kinds, spans, floats, ints } = column;
  const tally: Tally = {
    records: [0, 0, 0, 0, 0],
    minLength: Infinity,
    maxLength: 0,
    values: 0,
    nonFinite: 0,
    isPhoto: false,
  };
  for (let entry = 0, length = 0; entry < rows.length; entry++) {
    length += counts[entry];
    if (rows[entry + 1] === rows[entry]) continue;
    tally.records[kinds[entry]]++;
    if (length > 0 || (kinds[entry] !== KIND.none && kinds[entry] !== KIND.noSteps)) {
      tally.minLength = Math.min(tally.minLength, length);
      tally.maxLength = Math.max(tally.maxLength, length);
    }
    tally.values += length;
    length = 0;
  }
  const sizes = new Float32Array(spans.length / 2).map((_, index) => spans[2 * index + 1] - spans[2 * index]);
  const numbers = floats.length > 0 ? floats : ints.length > 0 ? ints : sizes;
  tally.summary = recordsAddon().summary(numbers);
  tally.nonFinite = numbers.length - tally.summary.count;
  tally.isPhoto = spans.length > 0 && photoType(bytes.subarray(spans[0], spans[1])) !== undefined;
  const earlier = tallies.get(name);
  if (tally.maxLength <= 1 && (!earlier || earlier.distinct)) {
    tally.distinct =
      numbers === sizes ? distinctTexts(spans, bytes) : distinctOf(numbers.length, (index) => numbers[index], String);
  }
  mergeTally(tallies, name, tally);
}

function distinctTexts(spans: Uint32Array, bytes: Buffer): Map<string, number> | undefined {
  const raw = (index: number): string | undefined =>
    spans[2 * index + 1] - spans[2 * index] > MAX_CATEGORY_BYTES
      ? undefined
      : bytes.toString('latin1', spans[2 * index], spans[2 * index + 1]);
  return distinctOf(spans.length / 2, raw, (text) => asText(Buffer.from(text, 'latin1')));
}

function distinctOf<Value>(
  count: number,
  valueAt: (index: number) => Value | undefined,
  label: (value: Value) => string | undefined,
): Map<string, number> | undefined {
  const counts = new Map<Value, number>();
  for (let index = 0; index < count; index++) {
    const value = valueAt(index);
    if (value === undefined || counts.set(value, (counts.get(value) ?? 0) + 1).size > MAX_DISTINCT) return undefined;
  }
  const labelled = Array.from(counts, ([value, times]) => [label(value), times] as const);
  return labelled.every((pair): pair is [string, number] => pair[0] !== undefined) ? new Map(labelled) : undefined;
}

export function mergeTally(tallies: Tallies, name: string, added: Tally): void {
  const tally = tallies.get(name);
  if (!tally) return void tallies.set(name, added);
  added.records.forEach((count, kind) => (tally.records[kind] += count));
  tally.minLength = Math.min(tally.minLength, added.minLength);
  tally.maxLength = Math.max(tally.maxLength, added.maxLength);
  tally.values += added.values;
  tally.nonFinite += added.nonFinite;
  tally.isPhoto ||= added.isPhoto;
  if (!tally.summary?.count) tally.summary = added.summary;
  else if (added.summary?.count) tally.summary = mergeSummaries(tally.summary, added.summary);
  for (const [value, count] of added.distinct ?? [])
    tally.distinct?.set(value, (tally.distinct.get(value) ?? 0) + count);
  if (!added.distinct || (tally.distinct?.size ?? 0) > MAX_DISTINCT) tally.distinct = undefined;
}

function mergeSummaries(a: NumberSummary, b: NumberSummary): NumberSummary {
  const [count, gap] = [a.count + b.count, b.mean - a.mean];
  return {
    count,
    zeros: a.zeros + b.zeros,
    min: a.min < b.min ? a.min : b.min,
    max: a.max > b.max ? a.max : b.max,
    mean: a.mean + (gap * b.count) / count,
    squaredDeviations: a.squaredDeviations + b.squaredDeviations + (gap * gap * a.count * b.count) / count,
  };
}

export interface FeatureStats extends Counts {
  /** `none` if it never has a kind; `mixed` if records disagree. */
  dtype: FeatureType | 'none' | 'mixed';
  /** The number of values where every record that has it agrees, otherwise -1. */
  length: number;
  /** Records with values of some kind, even an empty list. The rest lack it, or have it without a kind. */
  present: number;
  missing: number;
  /** Of the finite values; for bytes, of their sizes. Integers past 2^53 are text. */
  min?: number | string;
  max?: number | string;
  mean?: number;
  std?: number;
  zeros?: number;
  /** Each value and how often it occurs, most frequent first, for a single-valued feature with few values. */
  distinct?: [value: string, count: number][];
}

export function statsOf(tally: Tally, recordCount: number): FeatureStats {
  const { records, summary, distinct, ...counts } = tally;
  const { maxLength } = counts;
  const types = TYPES.filter((type) => records[KIND[type]] > 0);
  const present = types.reduce((sum, type) => sum + records[KIND[type]], 0);
  const minLength = Math.min(tally.minLength, maxLength);
  const dtype = types.length > 1 ? 'mixed' : (types.at(0) ?? 'none');
  const length = minLength === maxLength && maxLength > 0 ? maxLength : VARIABLE;
  const stats: FeatureStats = { dtype, length, present, missing: recordCount - present, ...counts, minLength };
  if (!summary?.count || dtype === 'mixed') return stats;
  return {
    ...stats,
    min: numberToJson(summary.min),
    max: numberToJson(summary.max),
    mean: summary.mean,
    std: Math.sqrt(summary.squaredDeviations / summary.count),
    zeros: summary.zeros,
    distinct: distinct && [...distinct].sort(([a, first], [b, second]) => second - first || (a < b ? -1 : 1)),
  };
}
