import { describeRule, parseVariantName } from '../../core/data/images/variants.ts';
import { amountOf } from '../../core/workbench/listing.ts';
import type { CatalogItem } from '../../core/workbench/model.ts';

/** What tells an item from others of its name: `Text DB, 1,000 texts`. */
export function detailsOf(item: CatalogItem): string {
  const { title, variant } = item;
  const rule = parseVariantName(variant ?? '');
  return [title, amountOf(item), rule && describeRule(rule.rule), rule?.compressed && 'compressed']
    .filter(Boolean)
    .join(', ');
}

/** A list of ids that the window has written for a selection. */
export function isKeptSelection(path: unknown): boolean {
  return /\/selections\/[\da-f]{12}\.txt$/.test(String(path));
}
