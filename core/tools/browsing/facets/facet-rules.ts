// Turns what is chosen in the filter panel into a filter. Whatever a user typed stays text. The window imports this.
import { quoteText } from '../../../data/datasets/schema.ts';
import { expressionOf, isMultiple, type Facet, type FacetValue } from './facet.ts';

export interface FacetChoice {
  from?: number;
  to?: number;
  /** In place of `to`, for a range that ends just before it. */
  below?: number;
  values?: FacetValue[];
  contains?: string;
  /** Samples without a value. */
  missing?: boolean;
  /** Samples with any value. */
  present?: boolean;
  /** By default a sample must fit any of the above. */
  match?: 'all' | 'none';
}

export interface RuleText {
  label: string;
  sql: string;
}

const TITLES = { tags: 'Tags', boxes: 'Box labels', length: 'Text length' };
const COUNT_TITLES = new Map(Object.entries({ photo_count: 'Photos', text_count: 'Texts', box_count: 'Boxes' }));

export function titleOf(facet: Facet): string {
  if (facet.of !== 'field') return TITLES[facet.of];
  return COUNT_TITLES.get(facet.name)?.concat(' per sample') ?? facet.name;
}

export function valueLabel(facet: Facet, value: FacetValue): string {
  if (facet.of === 'field' && facet.type === 'boolean') return String(value === 1);
  return String(value).trim() === '' ? JSON.stringify(value) : String(value);
}

/** Undefined if nothing is chosen. */
export function facetRule(facet: Facet, choice: FacetChoice): RuleText | undefined {
  const { values = [], contains, missing, present, match } = choice;
  const labels = values.map((value) => valueLabel(facet, value));
  const parts: (RuleText | false | undefined)[] = [
    rangeOf(expressionOf(facet), choice),
    values.length > 0 && {
      label: labels.join(match === 'all' ? ' and ' : ', '),
      sql: valuesSql(facet, values, match === 'all'),
    },
    Boolean(contains) && { label: `contains “${contains}”`, sql: containsSql(expressionOf(facet), contains ?? '') },
    present && { label: 'any value', sql: presenceSql(facet, true) },
    missing && { label: 'no value', sql: presenceSql(facet, false) },
  ];
  const chosen = parts.filter((part) => typeof part === 'object');
  if (chosen.length === 0) return undefined;
  const any = chosen.map(({ sql }) => sql).join(' OR ');
  return {
    label: `${titleOf(facet)}: ${match === 'none' ? 'not ' : ''}${chosen.map(({ label }) => label).join(', ')}`,
    // NOT would also drop the samples that have no value.
    sql: match === 'none' ? `(${any}) IS NOT TRUE` : any,
  };
}

/** A word is taken for the start of one while it is being typed, if it has at least `shortestPrefix` letters. */
export function searchRule(typed: string, hasTexts: boolean, shortestPrefix = 1): RuleText | undefined {
  const wanted = typed.replaceAll('\0', '').trim();
  if (!wanted) return undefined;
  const label = `“${wanted}”`;
  if (!hasTexts) return { label, sql: containsSql('id', wanted) };
  if (!/[\p{L}\p{N}]/u.test(wanted)) return { label, sql: containsSql('text', wanted) };
  const unfinished = /[\p{L}\p{N}\p{M}]*$/u.exec(typed)?.[0] ?? '';
  return { label, sql: `has_words(${quoteText(unfinished.length >= shortestPrefix ? `${wanted}*` : wanted)})` };
}

function rangeOf(column: string, { from, to, below }: FacetChoice): RuleText | undefined {
  if (from !== undefined && from === to) return { label: String(from), sql: `${column} = ${from}` };
  const limits = [
    ['>=', from],
    ['<=', to],
    ['<', below],
  ].filter(([, limit]) => limit !== undefined);
  if (limits.length === 0) return undefined;
  const sql = limits.map((limit) => `${column} ${limit.join(' ')}`).join(' AND ');
  const end = below === undefined ? to : `under ${below}`;
  if (from === undefined) return { label: below === undefined ? `up to ${to}` : `under ${below}`, sql };
  return { label: end === undefined ? `${from} or more` : `${from} to ${end}`, sql };
}

function valuesSql(facet: Facet, values: FacetValue[], needsAll: boolean): string {
  const column = expressionOf(facet);
  const literals = values.map((value) => (typeof value === 'string' ? quoteText(value) : String(value)));
  if (!isMultiple(facet))
    return values.length > 1 ? `${column} IN (${literals.join(', ')})` : `${column} = ${literals[0]}`;
  const has = (literal: string): string => {
    if (facet.of === 'field') return `${literal} IN (SELECT json_each.value FROM json_each(${column}))`;
    return `has_${facet.of === 'tags' ? 'tag' : 'box'}(${literal})`;
  };
  return literals.map(has).join(needsAll ? ' AND ' : ' OR ');
}

function containsSql(column: string, part: string): string {
  const pattern = part.replaceAll('\0', '').replace(/[\\%_]/g, '\\$&');
  return `${column} LIKE ${quoteText(`%${pattern}%`)}${pattern.includes('\\') ? " ESCAPE '\\'" : ''}`;
}

export function presenceSql(facet: Facet, isPresent: boolean): string {
  if (facet.of === 'tags') return `_row ${isPresent ? '' : 'NOT '}IN (SELECT sample FROM tags)`;
  if (facet.of === 'boxes') return `box_count ${isPresent ? '>' : '='} 0`;
  if (isMultiple(facet)) return `coalesce(${expressionOf(facet)}, '[]') ${isPresent ? '<>' : '='} '[]'`;
  return `${expressionOf(facet)} IS ${isPresent ? 'NOT ' : ''}NULL`;
}
