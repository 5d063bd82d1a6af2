// What the filter panel counts: a field, or the tags, the box labels or the lengths of texts. The window imports this.
import type { FieldType } from '../../../data/datasets/field-values.ts';
import { foldName, quoteName } from '../../../data/datasets/schema.ts';

export type Facet = { of: 'field'; name: string; type: FieldType } | { of: 'tags' | 'boxes' | 'length' };

export type FacetValue = string | number;

export interface Bin {
  /** Absent at an end that is open. */
  from?: number;
  /** The first value that it does not hold. */
  below?: number;
  /** In the whole dataset. */
  all: number;
  count: number;
}

/** Counts are of samples, under the filter that was given. */
export type FacetCounts = { total: number; missing: number; hasMissing: boolean } & (
  | { kind: 'histogram'; bins: Bin[]; min: number; max: number; isWhole: boolean }
  | { kind: 'values'; values: [value: FacetValue, count: number][]; others: number; distinct: number }
  /** Too many different values to list. */
  | { kind: 'free' }
);

/** Inside `json_each(…)` these name its own columns. */
const JSON_EACH_COLUMNS = ['key', 'value', 'type', 'atom', 'id', 'parent', 'fullkey', 'path', 'json', 'root'];

/** The key of its rule in a filter. */
export function keyOf(facet: Facet): string {
  return facet.of === 'field' ? `field:${facet.name}` : facet.of;
}

/** Whether a sample can have several of its values. */
export function isMultiple(facet: Facet): boolean {
  if (facet.of !== 'field') return facet.of !== 'length';
  return facet.type === 'json' && !JSON_EACH_COLUMNS.includes(foldName(facet.name));
}

/** For a field or the length: its value, in a filter. */
export function expressionOf(facet: Facet): string {
  return facet.of === 'field' ? quoteName(facet.name) : 'length(text)';
}
