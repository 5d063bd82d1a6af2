// Turns a filter into SQL over a dataset's tables.
import { someOf } from '../../../base/wording.ts';
import type { Dataset } from '../dataset.ts';
import type { FieldType } from '../field-values.ts';
import { findField, type Field } from '../fields.ts';
import { BUILT_IN_COLUMNS, foldName, quoteText, type FieldTable } from '../schema.ts';
import { refuseSlips } from './slips.ts';
import { filterError, keywordOf, splitAtAnds, tokenize, type Token } from './tokens.ts';

/** One of the conditions that a filter joins with AND. */
export interface Rule {
  /** As it was typed. */
  text: string;
  sql: string;
  tables: Set<FieldTable>;
  /** If the rule is only a search for words: the query for the index, which is the quicker way to its samples. */
  words?: string;
}

const ALL_TEXT = '(SELECT group_concat(text, char(10)) FROM texts WHERE texts.sample = _row)';

/** Names that a filter can use like fields, unless the source has a field that is called so. */
export const DERIVED_FIELDS: Record<string, string> = {
  text: ALL_TEXT,
  photo: '(SELECT name FROM photos WHERE photos.sample = _row AND photos.position = 0)',
};

/** The index takes a run of these for one word, since they are written without spaces. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** Functions of ours, which each take one text in quotes. */
const MACROS: Record<string, (argument: string, dataset: Dataset) => Pick<Rule, 'sql' | 'words'>> = {
  HAS_TAG: (tag, dataset) => {
    requireKnown('tag', tag, dataset.rows<[string]>('SELECT tag FROM tag_names').flat());
    return { sql: `(_row IN (SELECT sample FROM tags WHERE tag = ${quoteText(tag)}))` };
  },
  HAS_BOX: (label, dataset) => {
    requireKnown('box label', label, dataset.rows<[string]>('SELECT DISTINCT label FROM boxes').flat());
    return { sql: `(_row IN (SELECT sample FROM boxes WHERE label = ${quoteText(label)}))` };
  },
  HAS_WORDS: wordSearch,
};

export function rulesOf(filter: string, dataset: Dataset): Rule[] {
  const { fields } = dataset;
  const tokens = tokenize(filter);
  refuseSlips(tokens, (token) => typeOf(token, fields));
  return splitAtAnds(tokens).map((part) => {
    const last = part[part.length - 1];
    return { text: filter.slice(part[0].start, last.start + last.source.length), ...translate(part, fields, dataset) };
  });
}

function isNameLike({ kind }: Token): boolean {
  return kind === 'word' || kind === 'name';
}

function typeOf(token: Token, fields: readonly Field[]): FieldType | undefined {
  if (!isNameLike(token)) return undefined;
  const name = foldName(token.value);
  const field = findField(fields, name);
  if (field) return field.type;
  if (name === 'id' || Object.hasOwn(DERIVED_FIELDS, name)) return 'text';
  return BUILT_IN_COLUMNS.includes(name) ? 'integer' : undefined;
}

function translate(tokens: readonly Token[], fields: readonly Field[], dataset: Dataset): Omit<Rule, 'text'> {
  const pieces: string[] = [];
  const tables = new Set<FieldTable>();
  let words: string | undefined;
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index];
    const keyword = keywordOf(token);
    const isCall = keywordOf(tokens[index + 1]) === '(';
    if (isCall && Object.hasOwn(MACROS, keyword)) {
      if (tokens[index + 2]?.kind !== 'text' || keywordOf(tokens[index + 3]) !== ')') {
        throw filterError(`${token.source} takes one text in single quotes, as in ${token.source}('dog')`);
      }
      const macro = MACROS[keyword](tokens[index + 2].value, dataset);
      pieces.push(macro.sql);
      if (tokens.length === 4) words = macro.words;
      index += 3;
      continue;
    }
    const name = isNameLike(token) ? foldName(token.value) : '';
    const field = name ? findField(fields, name) : undefined;
    if (field) tables.add(field.storedIn);
    else if (BUILT_IN_COLUMNS.includes(name)) tables.add('short_fields');
    const isDerived =
      !field && Object.hasOwn(DERIVED_FIELDS, name) && !['.', 'AS'].includes(keywordOf(tokens[index - 1]));
    // SQL would round 300 / 200 down to 1.
    pieces.push(isDerived ? DERIVED_FIELDS[name] : keyword === '/' ? '* 1.0 /' : token.source);
  }
  return { sql: pieces.join(' '), tables, words };
}

/** A misspelt name under NOT would keep everything. */
function requireKnown(noun: string, name: string, known: string[]): void {
  if (known.includes(name)) return;
  const others = known.length > 0 ? `it has ${someOf(known, 100)}` : 'it has none';
  throw filterError(`the dataset has no ${noun} ${quoteText(name)}; ${others}`);
}

/** All the words, in any order and case. `dog*` is any word that starts so. */
function wordSearch(query: string): Pick<Rule, 'sql' | 'words'> {
  const terms: string[] = query.normalize().match(/[\p{L}\p{N}\p{M}]+\*?/gu) ?? [];
  if (terms.length === 0) throw filterError(`has_words(${quoteText(query)}) names no word`, "Write text LIKE '%…%'.");
  // The index also ends a word at a mark, such as a vowel sign of Devanagari.
  const isIndexed = (term: string): boolean => !UNSPACED.test(term) && !/\p{M}/u.test(term);
  const indexed = terms.filter(isIndexed).map((term) => term.replace(/^[^*]+/, '"$&"'));
  const conditions = terms
    .filter((term) => !isIndexed(term))
    .map((term) => `coalesce(${ALL_TEXT}, '') LIKE ${quoteText(`%${term.replace('*', '')}%`)}`);
  const words = conditions.length === 0 ? indexed.join(' ') : undefined;
  if (indexed.length > 0) conditions.unshift(`_row IN (${wordQuery(indexed.join(' '))})`);
  return { sql: `(${conditions.join(' AND ')})`, words };
}

export function wordQuery(words: string): string {
  return `SELECT rowid AS _row FROM words WHERE words MATCH ${quoteText(words)}`;
}
