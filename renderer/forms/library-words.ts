import { counted } from '../../core/base/wording.ts';
import { describeRule, parseVariantName } from '../../core/data/images/variants.ts';
import type { CatalogItem } from '../../core/workbench/model.ts';

const NOUNS: Record<string, [string, string?] | undefined> = {
  dataset: ['sample'],
  'image-db': ['image'],
  features: ['image'],
  'text-db': ['text'],
  vectors: ['vector'],
  index: ['vector'],
  plan: ['batch', 'batches'],
};

/** What tells an item from others of its name: `Text DB, 1,000 texts`. */
export function detailsOf({ kind, title, count, variant }: CatalogItem): string {
  const noun = NOUNS[kind];
  const rule = parseVariantName(variant ?? '');
  return [title, noun && counted(count, ...noun), rule && describeRule(rule.rule), rule?.compressed && 'compressed']
    .filter(Boolean)
    .join(', ');
}

/** A list of ids that the window has written for a selection. */
export function isKeptSelection(path: unknown): boolean {
  return /\/selections\/[\da-f]{12}\.txt$/.test(String(path));
}
