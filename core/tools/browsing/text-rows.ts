// A text DB as a table, narrowed by a filter.
import type { Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import type { TextDb, TextRecord } from '../../data/text/text-db.ts';
import { allMatches, filteredPage, isWithinSpan, recordMemo, type Sieve, type Span } from './filtered-page.ts';
import { textDbs } from './open-databases.ts';
import { pageOf, type Page, type PageRange } from './page.ts';
import { searchTerms } from './search-terms.ts';

export interface Token {
  id: number;
  /** The id in digits, where neither the record nor a vocabulary on this machine spells it. */
  piece: string;
  unknown: boolean;
}

export interface TextRow {
  id: string;
  /** Without CLS and SEP. */
  tokenCount: number;
  text: string;
  /** The first `MOST_TOKENS_SHOWN`. */
  tokens: Token[];
  unknownCount: number;
  /** The keys of its images. */
  images: string[];
  /** A bad record spoils its own row only. */
  error?: string;
}

export interface TextFilter {
  /** Words that must all occur, in any case, in the text, its id or its images' keys. Quotes hold a phrase together. */
  search?: string;
  length?: Span;
  /** Only texts with an unknown token. */
  unknown?: boolean;
  ids?: string[];
}

const MOST_TOKENS_SHOWN = 512;

/** A record's text, or its token ids where the text cannot be had. */
export function displayText(db: TextDb, id: string, record = db.read(id)): string {
  return db.textOf(record) ?? `[${record.input_ids.join(', ')}]`;
}

function tokensOf(db: TextDb, record: TextRecord): Token[] {
  const stored = Object.entries(record).find(([name]) => name.startsWith('toked_'))?.[1];
  const pieces = Array.isArray(stored) && stored.length === record.input_ids.length ? stored : undefined;
  return record.input_ids.slice(0, MOST_TOKENS_SHOWN).map((id, place) => ({
    id,
    piece: String(pieces?.[place] ?? db.textOf({ input_ids: [id] }) ?? id).replace(/^@@(?=.)/, ''),
    unknown: id === db.meta.UNK,
  }));
}

function textRow(db: TextDb, index: number): TextRow {
  const row = { id: db.listing.nameAt(index), tokenCount: db.lengths[index] };
  try {
    const record = db.read(row.id);
    return {
      ...row,
      text: displayText(db, row.id, record),
      tokens: tokensOf(db, record),
      unknownCount: record.input_ids.filter((id) => id === db.meta.UNK).length,
      images: record.img_fname === undefined ? db.imagesAt(index) : [record.img_fname].flat(),
    };
  } catch (error) {
    return { ...row, text: '', tokens: [], unknownCount: 0, images: [], error: toBoxwoodError(error).reason };
  }
}

/** Lines, so that no phrase runs from one field into the next. */
const searchableAt = recordMemo((db: TextDb, index) => {
  const id = db.listing.nameAt(index);
  const record = db.read(id);
  return [displayText(db, id, record), id, record.img_fname].join('\n').normalize().toLowerCase();
}, '');

const hasUnknownAt = recordMemo(
  (db: TextDb, index) => db.read(db.listing.nameAt(index)).input_ids.includes(db.meta.UNK ?? -1),
  false,
);

function textSieve(path: string, filter: TextFilter): Sieve {
  const db = textDbs.get(path);
  const { lengths, listing } = db;
  return {
    owner: db,
    filter,
    count: db.count,
    measure: (index) => lengths[index],
    prepare() {
      const [terms, ids] = [searchTerms(filter.search ?? ''), filter.ids && new Set(filter.ids)];
      return (index) =>
        Number(
          isWithinSpan(lengths[index], filter.length) &&
            (!ids || ids.has(listing.nameAt(index))) &&
            terms.every((term) => searchableAt(db, index).includes(term)) &&
            (!filter.unknown || hasUnknownAt(db, index)),
        );
    },
  };
}

export function textPage(path: string, filter: TextFilter, range: PageRange): Page<TextRow> {
  const db = textDbs.get(path);
  const rowAt = (index: number): TextRow => textRow(db, index);
  return Object.values(filter).some(Boolean)
    ? filteredPage(textSieve(path, filter), range, rowAt)
    : pageOf(db.count, range, rowAt);
}

export async function matchingIds(path: string, filter: TextFilter, context: Context): Promise<string[]> {
  const matches = await allMatches(() => textSieve(path, filter), context);
  const { listing } = textDbs.get(path);
  return matches.map((index) => listing.nameAt(index));
}

export function textDetail(path: string, id: string): TextRow & { fields: [name: string, json: string][] } {
  const db = textDbs.get(path);
  const [record, index] = [db.read(id), db.listing.indexOf(id)];
  if (index < 0) throw new BoxwoodError('unknown-key', 'id2len.json does not list this text', { path, key: id });
  const spaced = (value: unknown): string =>
    Array.isArray(value) ? `[${value.map(spaced).join(', ')}]` : JSON.stringify(value);
  return { ...textRow(db, index), fields: Object.entries(record).map(([name, value]) => [name, spaced(value)]) };
}
