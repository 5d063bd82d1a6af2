// A text DB as a table, narrowed by a filter.
import type { Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { plainSample } from '../../data/datasets/plain-sample.ts';
import type { TextDb, TextRecord } from '../../data/text/text-db.ts';
import { fromSamplesOf, keptRecords, type Within } from './db-samples.ts';
import { allMatches, filteredPage, isWithinSpan, recordMemo, type Sieve, type Span } from './filtered-page.ts';
import { imageDbs, photosIn, textDbs } from './open-databases.ts';
import { pageOf, type Page, type PageRange } from './page.ts';
import { readableValue } from './readable-value.ts';
import { searchTerms } from './search-terms.ts';

export interface Token {
  id: number;
  /** The id in digits, where neither the record nor a vocabulary on this machine spells it. */
  piece: string;
  unknown: boolean;
}

export interface TextRow {
  id: string;
  /** Without CLS and SEP, as id2len.json lists it, which is what samplers go by. */
  tokenCount: number;
  /** What the record really holds. */
  storedCount: number;
  text: string;
  /** The first `MOST_TOKENS_SHOWN`. */
  tokens: Token[];
  unknownCount: number;
  /** The keys of its images. */
  images: string[];
  sample?: { id: string; hasPhoto: boolean };
  /** Of its first image, where it has no sample. */
  photo?: string;
  /** The values of the chosen columns. */
  cells: string[];
  /** A bad record spoils its own row only. */
  error?: string;
}

/** A text DB, and where its pictures are. */
export interface TextSource {
  path: string;
  dataset?: string;
  images?: { path: string; photos?: string };
  /** Fields of the record, and of its sample. */
  columns?: { record: string[]; sample: string[] };
}

export interface TextFilter {
  /** Words that must all occur, in any case, in the text, its id or its images' keys. Quotes hold a phrase together. */
  search?: string;
  length?: Span;
  /** Only texts with an unknown token. */
  unknown?: boolean;
  ids?: string[];
  within?: Within;
}

const MOST_TOKENS_SHOWN = 512;
const LONGEST_CELL = 200;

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

function textRow(db: TextDb, index: number, source: TextSource): TextRow {
  const { path, dataset, images, columns } = source;
  const id = db.listing.nameAt(index);
  const sample = fromSamplesOf(dataset, { owner: db, path }, id, (open, rows) => plainSample(open.samples(rows)[0]));
  const row = {
    id,
    tokenCount: db.lengths[index],
    sample: sample && { id: sample.id, hasPhoto: sample.photos.length > 0 },
  };
  try {
    const record = db.read(id);
    const keys = record.img_fname === undefined ? db.imagesAt(index) : [record.img_fname].flat();
    const values = [
      ...(columns?.record ?? []).map((name) => (record as Record<string, unknown>)[name]),
      ...(columns?.sample ?? []).map((name) => sample?.fields[name]),
    ];
    return {
      ...row,
      text: displayText(db, id, record),
      tokens: tokensOf(db, record),
      storedCount: record.input_ids.length,
      unknownCount: record.input_ids.filter((token) => token === db.meta.UNK).length,
      images: keys,
      photo: sample || !images || keys.length === 0 ? undefined : photoOf(keys[0], images),
      cells: values.map((value) => readableValue(value).slice(0, LONGEST_CELL)),
    };
  } catch (error) {
    const nothing = { text: '', tokens: [], storedCount: row.tokenCount, unknownCount: 0, images: [], cells: [] };
    return { ...row, ...nothing, error: toBoxwoodError(error).reason };
  }
}

function photoOf(key: string, { path, photos }: NonNullable<TextSource['images']>): string | undefined {
  try {
    return photosIn(photos)?.find(key, imageDbs.get(path));
  } catch {
    return undefined; // An image DB that has moved or broken must not hide the texts.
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
  const listed = { owner: db, path, count: db.count, idAt: (index: number) => listing.nameAt(index) };
  const kept = filter.within && keptRecords(listed, filter.within);
  return {
    owner: db,
    filter: [filter, kept?.name],
    count: db.count,
    measure: (index) => lengths[index],
    prepare() {
      const [terms, ids] = [searchTerms(filter.search ?? ''), filter.ids && new Set(filter.ids)];
      return (index) =>
        Number(
          isWithinSpan(lengths[index], filter.length) &&
            (!ids || ids.has(listing.nameAt(index))) &&
            (!kept || kept.has(index)) &&
            terms.every((term) => searchableAt(db, index).includes(term)) &&
            (!filter.unknown || hasUnknownAt(db, index)),
        );
    },
  };
}

export function textPage(source: TextSource, filter: TextFilter, range: PageRange): Page<TextRow> {
  const db = textDbs.get(source.path);
  const rowAt = (index: number): TextRow => textRow(db, index, source);
  return Object.values(filter).some(Boolean)
    ? filteredPage(textSieve(source.path, filter), range, rowAt)
    : pageOf(db.count, range, rowAt);
}

export async function matchingIds(path: string, filter: TextFilter, context: Context): Promise<string[]> {
  const matches = await allMatches(() => textSieve(path, filter), context);
  const { listing } = textDbs.get(path);
  return matches.map((index) => listing.nameAt(index));
}

export async function matchingCount(path: string, filter: TextFilter, context: Context): Promise<number> {
  return (await allMatches(() => textSieve(path, filter), context)).length;
}

export interface TextDetail extends TextRow {
  /** The record as it is stored. */
  fields: [name: string, json: string][];
  /** What it holds besides its text and tokens, such as answers. */
  readable: [name: string, value: string][];
}

export function textDetail(source: TextSource, id: string): TextDetail {
  const { path } = source;
  const db = textDbs.get(path);
  const [record, index] = [db.read(id), db.listing.indexOf(id)];
  if (index < 0) throw new BoxwoodError('unknown-key', 'id2len.json does not list this text', { path, key: id });
  const spaced = (value: unknown): string =>
    Array.isArray(value) ? `[${value.map(spaced).join(', ')}]` : JSON.stringify(value);
  const row = textRow(db, index, source);
  const entries = Object.entries(record);
  return {
    ...row,
    fields: entries.map(([name, value]) => [name, spaced(value)]),
    readable: entries
      .filter(([name, value]) => !isTokens(name) && value !== row.text)
      .map(([name, value]) => [name, readableValue(value)]),
  };
}

function isTokens(field: string): boolean {
  return field === 'input_ids' || field.startsWith('toked_');
}
