import type { DatasetDescription } from '../../../../core/data/datasets/describe.ts';
import { isNumeric } from '../../../../core/data/datasets/field-values.ts';
import type { Facet } from '../../../../core/tools/browsing/facets/facet.ts';

/**
 * What people filter by most comes first: tags, labels, what Boxwood measured, and then the source's own fields.
 * Among those, numbers and categories come before URLs and keys.
 */
export function facetsOf({ fields, count, photoCount, textCount, boxCount }: DatasetDescription): Facet[] {
  const named = (isSource: boolean): Facet[] =>
    fields
      .filter(({ origin, type }) => (origin === 'source') === isSource && type !== 'empty')
      .map(({ name, type }): Facet => ({ of: 'field', name, type }))
      .sort((a, b) => Number(startsOpen(b)) - Number(startsOpen(a)));
  const totals = { photo_count: photoCount, text_count: textCount, box_count: boxCount };
  return [
    { of: 'tags' },
    ...(boxCount > 0 ? [{ of: 'boxes' } as const] : []),
    ...named(false),
    ...named(true),
    ...(textCount > 0 ? [{ of: 'length' } as const] : []),
    ...Object.entries(totals)
      .filter(([name, total]) => total > 0 && (total !== count || name === 'box_count'))
      .map(([name]): Facet => ({ of: 'field', name, type: 'integer' })),
    { of: 'field', name: 'id', type: 'text' },
  ];
}

/** Those that are sure to have something to draw. */
export function startsOpen(facet: Facet): boolean {
  if (facet.of !== 'field') return true;
  const isCategory = /^(problem|split|status|format)$|label|class|categor|lang/i.test(facet.name);
  return isNumeric(facet.type) || facet.type === 'boolean' || isCategory;
}
