import { LEFT_OUT_TAG, NOT_LEFT_OUT } from '../../core/data/datasets/left-out.ts';
import { quoteText } from '../../core/data/datasets/schema.ts';
import { query } from '../state/bridge.ts';
import { whereOf, type FilterRule } from '../state/scope.svelte.ts';
import { tags } from './tags.svelte.ts';

export function hasTag(tag: string): string {
  return `has_tag(${quoteText(tag)})`;
}

/** What every export of a dataset from the window must add to its filter. Undefined while no sample is left out. */
export async function leftOutRule(dataset: string): Promise<(FilterRule & { count: number }) | undefined> {
  await tags.load(dataset);
  const count = new Map((await query('lookup set tags', { path: dataset })).tags).get(LEFT_OUT_TAG);
  return count ? { key: 'left-out', label: 'not left out', sql: NOT_LEFT_OUT, count } : undefined;
}

/** The `where` of an export: what the filter keeps, without the samples that are left out. */
export async function withoutLeftOut(dataset: string, where: string | undefined): Promise<string | undefined> {
  const rule = await leftOutRule(dataset);
  if (!rule || where === rule.sql) return where;
  return whereOf([...(where ? [{ key: '', label: '', sql: where }] : []), rule]);
}
